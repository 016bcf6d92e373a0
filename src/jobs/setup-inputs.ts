// A cached setup serves another commit only if no file that differs could have affected it. Reads and listings are
// observed. A test of a file's existence or size leaves no trace, so a file whose name setup could know counts too.

import { posix } from "node:path";
import type { Clone } from "../git/clones.ts";
import type { Files } from "../git/files.ts";
import type { FileChange, Sha } from "../git/objects.ts";
import { isLockFile } from "../proof/file-kinds.ts";
import type { Footprint, ObservedSetup, SameInputs } from "../sandbox/cache/footprint.ts";

const MAX_HITS = 10_000;

/** Kinds of file that no installer looks for unasked, apart from those that `knownToTools` matches. */
const plainFile =
  /\.([cm]?[jt]sx?|vue|svelte|py|go|rs|java|kt|rb|php|cs|swift|c|cc|cpp|h|hpp|sh|sql|s?css|html|md|rst|txt|csv|snap|svg|png|jpe?g)$/;
const knownToTools =
  /(^|\/)(\.|(setup|build|conftest|sitecustomize|extconf|gems|pnpmfile|CMakeLists)\.\w+$|(requirements|constraints)[^/]*\.txt$)|\.config\.\w+$/;

export function sameInputsIn(clone: Clone, planDir: string): SameInputs {
  const isPlan = (path: string): boolean => posix.dirname(path) === planDir && path.endsWith(".md");

  return async (observed, from, to) => {
    const { footprint } = observed;
    if (from === to) return true;
    if (footprint.dependsOnCommit) return false;
    const changes = await clone.changes(from, to);
    if (changes.some((change) => touches(footprint, change))) return false;

    const edited = changes.filter(({ status }) => status === "modified").map(({ path }) => path);
    const moved = changes.filter(({ status }) => status !== "modified").map(({ path }) => path);
    // The plan is on every branch and never on the base. Python lists the root whenever it starts there.
    const plans = moved.filter(isPlan);
    if (plans.flatMap(foldersOf).some((folder) => footprint.listed.has(folder))) return false;
    const files = moved.filter((path) => !isPlan(path));
    if (files.some((path) => !plainFile.test(path) || knownToTools.test(path))) return false;
    const entries = [...files, ...(await foldersInOnlyOne(clone, files, from, to))];
    if (entries.some((path) => footprint.listed.has(posix.dirname(path)))) return false;

    const names = [...entries.flatMap(namesOf), ...plans.map((path) => posix.dirname(path))];
    if (await mentions(clone.files(from), observed, names)) return false;
    // Every package.json names sources, as its entry points and in its scripts.
    return !(await mentions(clone.files(from), observed, edited, "package.json"));
  };
}

function touches({ read, written, executable }: Footprint, { path, status, mode }: FileChange): boolean {
  const overlaps = (output: string): boolean =>
    `${output}/`.startsWith(`${path}/`) || `${path}/`.startsWith(`${output}/`);
  if (read.has(path) || written.some(overlaps)) return true;
  // Attributes decide what the checkout of other files holds.
  if (posix.basename(path) === ".gitattributes") return true;
  if (status === "modified") return mode !== (executable.has(path) ? "100755" : "100644");
  // Deleting a file can remove the folder that holds an output.
  const isBeside = (output: string): boolean => foldersOf(path).includes(posix.dirname(output));
  return !mode.startsWith("100") || (status === "deleted" && written.some(isBeside));
}

/** The folders above a path, without the root. */
function foldersOf(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." ? [] : [...foldersOf(folder), folder];
}

/** The folders that came or went with `files`. */
async function foldersInOnlyOne(clone: Clone, files: string[], from: Sha, to: Sha): Promise<string[]> {
  const folders = [...new Set(files.flatMap(foldersOf))];
  if (folders.length === 0) return [];
  const foldersAt = async (commit: Sha): Promise<Set<string>> =>
    new Set((await clone.files(commit).list("")).flatMap(foldersOf));
  const [before, now] = await Promise.all([foldersAt(from), foldersAt(to)]);
  return folders.filter((folder) => before.has(folder) !== now.has(folder));
}

/** A module is also named without its extension, as in `require("./optional")`. */
function namesOf(path: string): string[] {
  const { base, name } = posix.parse(path);
  return [base, `./${name}`];
}

/** Whether a name stands in a command, or in a file that setup used. Lock files name the files of other packages. */
async function mentions(files: Files, observed: ObservedSetup, names: string[], exceptIn?: string): Promise<boolean> {
  const { commands, footprint } = observed;
  if (names.length === 0) return false;
  const literals = [...new Set(names)].map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = `(?<!\\w)(?:${literals.join("|")})(?!\\w)`;
  if (commands.some((command) => new RegExp(pattern).test(command))) return true;

  const used = (path: string): boolean => footprint.read.has(path) || footprint.written.includes(path);
  const found = await files.search(pattern, "", MAX_HITS);
  if (found.kind === "refused" || found.more) return true;
  return found.hits.some(({ path }) => used(path) && !isLockFile(path) && posix.basename(path) !== exceptIn);
}
