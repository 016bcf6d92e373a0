import { posix } from "node:path";
import { LRUCache } from "lru-cache";
import type { Clone } from "../git/clones.ts";
import type { Sha } from "../git/objects.ts";
import { SUBMODULE_MODE } from "../git/objects.ts";
import { declaredInputs } from "../project/install-inputs.ts";
import { filesToRead, learnSetup, type Setup } from "../project/setup.ts";
import { isCiFile } from "../project/workflows.ts";
import type { InstallSource } from "../sandbox/sandbox.ts";
import { digest } from "../text/digest.ts";
import type { JobContext } from "./context.ts";

export type SetupContext = Pick<JobContext, "clone" | "settings" | "base" | "planSetup">;

/** The setup of a commit. CI's steps come from the base, and the approved plan's own commands come last. */
export async function setupOf({ clone, settings, base, planSetup = [] }: SetupContext, commit: Sha): Promise<Setup> {
  const trusted = base?.commit ?? commit;
  await clone.fetch(trusted);
  const pathsAt = async (at: Sha): Promise<string[]> => (await clone.entries(at)).map(({ path }) => path);
  const [paths, onBase] = await Promise.all([pathsAt(commit), pathsAt(trusted)]);
  const [ci, manifests] = await Promise.all([
    clone.texts(trusted, filesToRead(onBase.filter(isCiFile))),
    clone.texts(commit, filesToRead(paths.filter((path) => !isCiFile(path)))),
  ]);
  const setup = learnSetup({ paths, texts: { ...ci, ...manifests } }, settings);
  return { ...setup, build: [...setup.build, ...planSetup.map((command) => ({ command }))] };
}

export function commandsOf({ install, build }: Setup): string[] {
  return [...install, ...build].map(({ command }) => command);
}

const describesItself = new LRUCache<Sha, boolean>({ max: 1000 });

/** A clone has 50 commits, unless CI, the build or the code asks for more. */
export async function fetchHistoryIfAsked(clone: Clone, base: Sha, setup: Setup): Promise<void> {
  if (!setup.wantsHistory && !describesItself.has(base)) {
    const found = await clone.files(base).search(String.raw`\bgit\W{1,6}describe\b`, "", 1);
    describesItself.set(base, found.kind === "hits" && found.hits.length > 0);
  }
  if (setup.wantsHistory || describesItself.get(base)) await clone.fetchHistory(base);
}

/**
 * Where the install for `commit` is made: on the base if their inputs are identical, and otherwise on the commit that
 * last changed them. So an install never runs code that is not already part of each checkout that gets it.
 */
export async function installSource(context: SetupContext, commit: Sha, setup: Setup): Promise<InstallSource> {
  const { clone, settings } = context;
  const base = context.base?.commit ?? commit;
  const isDeclared = declaredInputs(setup.install.map(({ command }) => command));
  const isInput = ({ path, mode }: { path: string; mode: string }): boolean =>
    setup.inputs === "all"
      ? !(posix.dirname(path) === settings.planDir && path.endsWith(".md"))
      : isDeclared(path) || mode === SUBMODULE_MODE;
  const inputsAt = async (at: Sha): Promise<string> => digest((await clone.entries(at)).filter(isInput));

  const inputs = await inputsAt(commit);
  const changed = (await clone.changes(base, commit)).filter(isInput).map(({ path }) => path);
  if (changed.length === 0) return { key: inputs, commit: base, isBase: true };
  const last = await clone.lastChangeTo(commit, changed);
  const source = (await inputsAt(last)) === inputs ? last : commit;
  return { key: await clone.treeOf(source), commit: source, isBase: false };
}
