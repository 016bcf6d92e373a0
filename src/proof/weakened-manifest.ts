import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Finding } from "./finding.ts";
import { inBackticks, type JudgedFile, weakened } from "./judged-file.ts";
import { gradleParts, pomParts } from "./manifests/java.ts";
import { packageJsonParts, packageManagerParts, viteParts } from "./manifests/javascript.ts";
import { makefileParts } from "./manifests/makefile.ts";
import type { ManifestPart, PartReader } from "./manifests/part.ts";
import { cargoParts, pyprojectParts, setupCfgParts } from "./manifests/python-and-rust.ts";

const readers: [name: RegExp, read: PartReader][] = [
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

function readerOf(path: string): PartReader | undefined {
  const read = readers.find(([name]) => name.test(posix.basename(path)))?.[1];
  return read && ((text, commands) => read(text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n"), commands));
}

/** The shell text in a manifest that runs the tests, or that the commands lead to. */
export function scriptsIn(path: string, text: string, commands: string[]): string[] {
  const values = (readerOf(path)?.(text, commands) ?? []).map(({ value }) => value).flat(2);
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
  const read = readerOf(file.path);
  if (read === undefined || (isListed && file.status !== "modified")) return [];
  const partsOf = (text: string | null): ManifestPart[] | null => (text === null ? null : read(text, commands));
  const before = partsOf(file.before) ?? [];
  const after = file.status === "deleted" ? [] : partsOf(file.after);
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
