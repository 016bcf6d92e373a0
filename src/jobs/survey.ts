import { posix } from "node:path";
import ignore from "ignore";
import { readTextFiles } from "../git/files.ts";
import { isGlob, matcherFor } from "../plan/planned-files.ts";
import type { SurveyJob } from "../run/job.ts";
import type { Surveyed } from "../run/result.ts";
import { sandboxFor } from "./checkout.ts";
import type { JobContext } from "./context.ts";

/** GitHub uses the first of these that exists. */
const codeOwnersPaths = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

/** Who owns the planned files, and which of them the app cannot change. It reads git objects, and needs no sandbox. */
export async function survey(job: SurveyJob, context: JobContext): Promise<Surveyed> {
  const { clone, settings } = context;
  await clone.fetch(job.commit);
  const files = clone.files(job.commit);
  const existing = await files.list("");
  const planned = job.files.flatMap((file) => (isGlob(file.path) ? existing.filter(matcherFor(file)) : file.path));
  const paths = [...new Set(planned)];

  const [codeowners = ""] = Object.values(await readTextFiles(files, codeOwnersPaths));
  const lacks: Surveyed["lacks"] = (await clone.unsupported(job.commit, existing)).length > 0 ? ["lfs"] : [];
  const ignoreFiles = existing.filter((path) => posix.basename(path) === ".gitignore");
  const created = paths.filter((path) => !existing.includes(path));
  return {
    kind: "surveyed",
    owners: ownersOf(codeowners, paths),
    ownerGroups: ownerGroupsOf(codeowners, paths),
    unsupported: await clone.unsupported(job.commit, paths),
    ignored: ignoredAmong(created, await clone.texts(job.commit, ignoreFiles)),
    lacks,
    ignoresImage: settings.image !== null && !sandboxFor(context)?.usesImage,
  };
}

/** The deepest `.gitignore` that says anything of a path decides. */
export function ignoredAmong(paths: string[], ignoreFiles: Record<string, string>): Surveyed["ignored"] {
  const deepestFirst = Object.entries(ignoreFiles).sort(([a], [b]) => b.length - a.length);
  return paths.flatMap((path) => {
    const verdicts = deepestFirst.flatMap(([file, text]) => {
      const folder = file.slice(0, -".gitignore".length);
      if (!path.startsWith(folder)) return [];
      const { ignored, unignored, rule } = ignore({ ignorecase: false }).add(text).test(path.slice(folder.length));
      return ignored || unignored ? [{ ignored, path, pattern: rule?.pattern ?? "", file }] : [];
    });
    return verdicts.slice(0, 1).flatMap(({ ignored, ...found }) => (ignored ? found : []));
  });
}

/** Who owns any of `paths`, each once. Teams are slugs without their organisation; e-mail addresses are left out. */
export function ownersOf(codeowners: string, paths: string[]): { users: string[]; teams: string[] } {
  const handles = handlesByPath(codeowners, paths).flat();
  const distinct = [...new Map(handles.map((handle) => [handle.toLowerCase(), handle])).values()];
  return {
    users: distinct.filter((handle) => !handle.includes("/")),
    teams: distinct.filter((handle) => handle.includes("/")).map((handle) => handle.replace(/^.*\//, "")),
  };
}

/** The owners of each owned path, in lower case, and each such group once. */
export function ownerGroupsOf(codeowners: string, paths: string[]): string[][] {
  const groups = handlesByPath(codeowners, paths).map((handles) => handles.join(" ").toLowerCase());
  return [...new Set(groups)].filter((group) => group !== "").map((group) => group.split(" "));
}

function handlesByPath(codeowners: string, paths: string[]): string[][] {
  const rules = codeowners.split(/\r\n|[\r\n]/).flatMap(parseRule);
  return paths
    .map((path) => rules.findLast((rule) => rule.matches(path))?.owners ?? [])
    .map((owners) => owners.filter((owner) => owner.startsWith("@")).map((owner) => owner.slice(1)));
}

const isOwner = (word: string): boolean => /^@[\w-]+(?:\/[\w.-]+)?$|^[^@]+@[^@]+$/.test(word);

/** GitHub skips a line that it cannot read, so an earlier rule applies. */
function parseRule(line: string): { matches(path: string): boolean; owners: string[] }[] {
  const [pattern, ...owners] = line.replace(/(?:^|\s)#.*/, "").match(/(?:\\.|\S)+/g) ?? [];
  if (pattern === undefined || /^!|^\\#|(?<!\\)\[.*\]/.test(pattern) || !owners.every(isOwner)) return [];
  const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(pattern);
  // In a .gitignore, `docs/*` matches the folders in docs and so all below them. Here it stops at docs' own files.
  if (pattern.endsWith("/*")) matcher.add(`!${pattern}/`);
  return [{ matches: (path) => path !== "" && matcher.ignores(path), owners }];
}
