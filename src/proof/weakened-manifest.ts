import { isDeepStrictEqual } from "node:util";
import { type Finding, inBackticks, type JudgedFile, weakened } from "./finding.ts";
import { type ManifestPart, partsOf } from "./manifest-parts.ts";

/** The shell text in a manifest that runs the tests, or that the commands lead to. */
export function scriptsIn(path: string, text: string, commands: string[]): string[] {
  const values = (partsOf(path, text, commands) ?? []).map(({ value }) => value).flat(2);
  // In a Makefile, `@`, `+` and `-` may stand before a command, and the shell's `$` is written `$$`.
  return values
    .filter((value) => typeof value === "string")
    .map((script) => script.replace(/^[ \t@+-]+|\$(?=\$)/gm, ""));
}

/**
 * Judges a file that mixes test settings with others by those settings alone. A plan lists such a file for a new
 * dependency, so listing it allows creating or deleting it, but not changing those settings.
 */
export function weakenedManifest(file: JudgedFile, isListed: boolean, commands: string[]): Finding[] {
  if (isListed && file.status !== "modified") return [];
  const before = partsOf(file.path, file.before, commands) ?? [];
  const after = file.status === "deleted" ? [] : partsOf(file.path, file.after, commands);
  if (after === null) return [weakened(file.path, null, "cannot be read, so its test settings are unknown.")];

  const finding = (verb: string, { name }: ManifestPart): Finding =>
    weakened(file.path, null, `${verb} ${inBackticks(name)}, which affects the tests or the Verify commands.`);
  const changed = before.flatMap((part) => {
    const now = after.find(({ name }) => name === part.name);
    if (now === undefined) return [finding("no longer has or uses", part)];
    return isDeepStrictEqual(now.value, part.value) ? [] : [finding("changes", part)];
  });
  // A new file's scripts can take the place of existing ones, as a GNUmakefile's do beside a Makefile.
  const added = after
    .filter((part) => part.kind === "setting" || file.status === "added")
    .filter((part) => !before.some(({ name }) => name === part.name));
  return [...changed, ...added.map((part) => finding("adds", part))];
}
