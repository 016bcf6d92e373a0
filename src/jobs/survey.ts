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
  const lacks: Surveyed["lacks"] = existing.includes(".gitmodules") ? ["submodule"] : [];
  if ((await clone.unsupported(job.commit, existing)).length > 0) lacks.push("lfs");
  return {
    kind: "surveyed",
    owners: ownersOf(codeowners, paths),
    unsupported: await clone.unsupported(job.commit, paths),
    lacks,
    ignoresImage: settings.image !== null && !sandboxFor(context)?.usesImage,
  };
}

/** Who owns any of `paths`, each once. Teams are slugs without their organisation; e-mail addresses are left out. */
export function ownersOf(codeowners: string, paths: string[]): { users: string[]; teams: string[] } {
  const rules = codeowners.split(/\r\n|[\r\n]/).flatMap(parseRule);
  const owners = paths.flatMap((path) => rules.findLast((rule) => rule.matches(path))?.owners ?? []);
  const handles = owners.filter((owner) => owner.startsWith("@")).map((owner) => owner.slice(1));
  const distinct = [...new Map(handles.map((handle) => [handle.toLowerCase(), handle])).values()];
  return {
    users: distinct.filter((handle) => !handle.includes("/")),
    teams: distinct.filter((handle) => handle.includes("/")).map((handle) => handle.replace(/^.*\//, "")),
  };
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
