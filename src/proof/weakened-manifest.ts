import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Finding, inBackticks, type JudgedFile, weakened } from "./finding.ts";
import { gradleParts, pomParts } from "./manifests/java.ts";
import { packageJsonParts, packageManagerParts, viteParts } from "./manifests/javascript.ts";
import { makefileParts } from "./manifests/makefile.ts";
import type { ManifestPart } from "./manifests/part.ts";
import { cargoParts, pyprojectParts, setupCfgParts } from "./manifests/python-and-rust.ts";

/** A reader throws on text that is not in its format. */
const readers: [name: RegExp, read: (text: string, commands: string[]) => ManifestPart[]][] = [
  [/^package\.json$/, packageJsonParts],
  [/^(?:\.npmrc|\.yarnrc(?:\.yml)?|pnpm-workspace\.yaml)$/, packageManagerParts],
  [/^vite\.config\.\w+$/, viteParts],
  [/^pyproject\.toml$/, pyprojectParts],
  [/^setup\.cfg$/, setupCfgParts],
  [/^Cargo\.toml$/, cargoParts],
  [/^pom\.xml$/, pomParts],
  [/^build\.gradle(?:\.kts)?$/, gradleParts],
  [/^(?:[Mm]akefile|GNUmakefile|.+\.mk)$/, makefileParts],
];

/** None for a file that is no manifest, and null for a manifest that cannot be read. */
function partsOf(path: string, text: string | null, commands: string[]): ManifestPart[] | null {
  const read = readers.find(([name]) => name.test(posix.basename(path)))?.[1];
  if (read === undefined) return [];
  try {
    return text === null ? null : read(text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n"), commands);
  } catch {
    return null;
  }
}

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
