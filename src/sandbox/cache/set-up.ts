import { once } from "node:events";
import { stat } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import type { Sha } from "../../git/objects.ts";
import { type CommandResult, passed } from "../../run/command-result.ts";
import { digest } from "../../text/digest.ts";
import type { BackEnd, WorkspacePaths } from "../launcher.ts";
import type { RunScript } from "../run-script.ts";
import type { Checkout, SetupRequest, Workspace } from "../sandbox.ts";
import { unpack } from "./archive.ts";
import { after, keepsAccessTimes, Watch } from "./footprint.ts";
import type { CacheEntry, Claim, SetupCache } from "./setup-cache.ts";

/** A workspace in which no command has run. */
export type FreshWorkspace = {
  backEnd: BackEnd;
  checkout: Checkout;
  host: WorkspacePaths;
  script: RunScript;
  run: Workspace["run"];
  signal: AbortSignal;
};

type Wanted = SetupRequest & { key: string; commit: Sha };

/** Copies what the longest usable run of leading commands left, runs the rest, and keeps what each of those leaves. */
export async function setUp(
  cache: SetupCache,
  fresh: FreshWorkspace,
  setup: SetupRequest,
): Promise<CommandResult | null> {
  const { backEnd, checkout, host, signal } = fresh;
  const { commands, timeoutMs } = setup;
  const { commit } = checkout;
  const key = digest(checkout.gitDir, checkout.env, commands, await toolchainVersion(backEnd));
  const { ahead, release } = cache.claim(key, commit);
  try {
    const found = await findOrAwait(cache, { ...setup, key, commit }, ahead, signal);
    const whole = found?.commands.length === commands.length;
    if (whole) release(true);
    if (whole && (await restore(cache, found, fresh))) return null;

    const watch = await Watch.start(host.work);
    const readsShow = await keepsAccessTimes(host.trustedGit, fresh.script);
    const start = found && !whole && (await restore(cache, found, fresh)) ? found : null;
    let keeping = true;
    for (const [index, command] of [...commands.entries()].slice(start?.commands.length)) {
      const result = await fresh.run(command, { timeoutMs, network: true });
      if (!passed(result)) return result;
      if (!keeping) continue;
      const seen = await watch.footprint();
      const known = start ? after(start.footprint, seen) : seen;
      const footprint = readsShow ? known : { ...known, dependsOnCommit: true };
      const entry = { key, commit, commands: commands.slice(0, index + 1), footprint };
      keeping = await cache.add(entry, dirname(host.work), outputs(fresh, seen.written), signal);
      signal.throwIfAborted();
    }
    release(keeping);
    return null;
  } finally {
    // After an abort the next in line installs for all. After a failure each finds out for itself, side by side.
    release(signal.aborted);
  }
}

async function findOrAwait(
  cache: SetupCache,
  wanted: Wanted,
  ahead: Claim[],
  signal: AbortSignal,
): Promise<CacheEntry | undefined> {
  const { key, commit, commands, sameInputs } = wanted;
  const isWhole = (entry?: CacheEntry): boolean => entry?.commands.length === commands.length;
  let found = await find(cache, wanted);
  for (const other of ahead) {
    if (isWhole(found)) break;
    // An earlier run tells what this setup reads. Builds of different sources must not queue behind each other.
    const [earlier] = cache.entries(key);
    if (earlier && isWhole(earlier) && !(await sameInputs(earlier, other.commit, commit))) continue;
    signal.throwIfAborted();
    const worthWaiting = await Promise.race([other.done, once(signal, "abort")]);
    signal.throwIfAborted();
    found = await find(cache, wanted);
    if (!worthWaiting) break;
  }
  return found;
}

async function find(cache: SetupCache, { key, commit, sameInputs }: Wanted): Promise<CacheEntry | undefined> {
  for (const entry of cache.entries(key)) if (await sameInputs(entry, entry.commit, commit)) return entry;
  return undefined;
}

async function restore(
  cache: SetupCache,
  entry: CacheEntry,
  { backEnd, host, signal }: FreshWorkspace,
): Promise<boolean> {
  cache.markUsed(entry);
  const restored = await unpack(entry.archive, dirname(host.work), { pathsDiffer: !backEnd.launcher.confines, signal });
  signal.throwIfAborted();
  if (!restored) await cache.remove(entry);
  return restored;
}

/** Relative to the workspace's directory. A confined command's temporary files end with it. */
function outputs({ backEnd, host }: FreshWorkspace, written: readonly string[]): string[] {
  const paths = [host.home, ...(backEnd.launcher.confines ? [] : [host.tmp])];
  return [...paths, ...written.map((path) => join(host.work, path))].map((path) => relative(dirname(host.work), path));
}

/** On the host, installing or upgrading a program changes the directory of PATH that holds it. */
async function toolchainVersion({ imageId, toolchains }: BackEnd): Promise<unknown> {
  const changedAt = async (path: string): Promise<unknown> => (await stat(path).catch(() => null))?.ctimeMs;
  return imageId ?? Promise.all(toolchains.searchPath.map(changedAt));
}
