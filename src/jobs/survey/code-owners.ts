import ignore from "ignore";

/** GitHub uses the first of these that exists. */
export const codeOwnersPaths = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

type Rule = { matches: (path: string) => boolean; owners: string[] };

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

/** GitHub skips a line that it cannot read, so an earlier rule applies. */
function parseRule(line: string): Rule[] {
  const [pattern, ...owners] = line.replace(/(?:^|\s)#.*/, "").match(/(?:\\.|\S)+/g) ?? [];
  if (pattern === undefined || /^!|^\\#|(?<!\\)\[.*\]/.test(pattern) || !owners.every(isOwner)) return [];
  const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(pattern);
  // In a .gitignore, `docs/*` matches the folders in docs and so all below them. Here it stops at docs' own files.
  if (pattern.endsWith("/*")) matcher.add(`!${pattern}/`);
  return [{ matches: (path) => path !== "" && matcher.ignores(path), owners }];
}

function isOwner(word: string): boolean {
  return /^@[\w-]+(?:\/[\w.-]+)?$|^[^@]+@[^@]+$/.test(word);
}
