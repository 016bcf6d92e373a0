import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { bytesToText } from "../text/decode.ts";
import { type Sha, SUBMODULE_MODE } from "./objects.ts";
import { causeOf, type GitOutput, git, type OutputLimits, records, tryGit } from "./run-git.ts";

/** A refusal that whoever asked can act on, such as "src/a.ts is a directory". */
export type FileRefusal = { kind: "refused"; reason: string };

export type FileContent = { kind: "text"; text: string } | { kind: "missing" } | FileRefusal;

export type SearchHit = { path: string; line: number; text: string };

/** `more` says that the list was cut. */
export type SearchResult = { kind: "hits"; hits: SearchHit[]; more: boolean } | FileRefusal;

/** A repository's files. Paths are relative to its root and use `/`. */
export interface Files {
  /** Every file at or below `directory` ("" is the root) that git does not ignore, sorted. */
  list(directory: string): Promise<string[]>;
  /** Refuses directories, files that are not UTF-8 text, and files over the size limit. Keeps a byte-order mark. */
  read(path: string): Promise<FileContent>;
  /** Lines that match a regular expression, in text files at or below `directory`. */
  search(pattern: string, directory: string, limit: number): Promise<SearchResult>;
}

export interface WritableFiles extends Files {
  /** Creates missing directories, and keeps an existing file's mode. */
  write(path: string, text: string): Promise<{ kind: "written" } | FileRefusal>;
}

export const maxFileBytes = 2 * 2 ** 20;
export const maxPatchBytes = 20 * 2 ** 20;
const maxHitLength = 500;
const searchLimits: OutputLimits = { maxBytes: 8 * 2 ** 20, timeoutMs: 30_000 };

export function refusal(reason: string): FileRefusal {
  return { kind: "refused", reason };
}

/** A path as git spells it, so that `./a//b/` is `a/b` and the root is "". */
export function repositoryPath(given: string): { kind: "path"; path: string } | FileRefusal {
  if (given.includes("\0") || given.length > 4096) return refusal("A path has at most 4096 characters, and no NUL.");
  const parts = posix.normalize(given).split("/");
  if (given.startsWith("/") || parts[0] === "..") {
    return refusal(`${given} is outside the repository. Give a path relative to its root.`);
  }
  if (parts.some((part) => part.toLowerCase() === ".git")) {
    return refusal(`${given} is inside .git, which is not among the repository's files.`);
  }
  return { kind: "path", path: parts.filter((part) => part !== "" && part !== ".").join("/") };
}

export function isDirectory(path: string): FileRefusal {
  return refusal(`${path || "The root"} is a directory.`);
}

export function isSymbolicLink(path: string, target: string): FileRefusal {
  return refusal(`${path} is a symbolic link to ${target}.`);
}

export const patchTooLarge = refusal(
  `The change is larger than ${maxPatchBytes / 2 ** 20} MB. Delete generated files, or list them in .gitignore.`,
);

/** The text of each of `paths`, in their order, without those that are missing or refused. */
export async function readTextFiles(files: Files, paths: readonly string[]): Promise<Record<string, string>> {
  const texts: Record<string, string> = {};
  for (const path of paths) {
    const content = await files.read(path);
    if (content.kind === "text") texts[path] = content.text;
  }
  return texts;
}

/** Where `gitFiles` gets its files: from a commit, or with null from a work tree. */
type FileSource = {
  commit: Sha | null;
  git(args: string[], limits?: OutputLimits): Promise<GitOutput>;
  /** Gets only paths that `toPath` has accepted. Gives the whole file, or more than `maxFileBytes` of it. */
  read(path: string): Promise<Buffer | Exclude<FileContent, { kind: "text" }>>;
};

export function gitFiles({ commit, git, read }: FileSource, toPath = repositoryPath): Files {
  const gitIn = (path: string, args: string[], limits?: OutputLimits): Promise<GitOutput> =>
    git(["--literal-pathspecs", ...args, ...(commit ? [commit] : []), ...(path ? ["--", path] : [])], limits);
  return {
    async list(given) {
      const directory = toPath(given);
      if (directory.kind === "refused") return [];
      const output = await gitIn(directory.path, commit ? ["ls-tree", "-r", "-z"] : ["ls-files", "--stage", "-z"]);
      if (output.exitCode !== 0 || output.cut) throw new Error(`Could not list the files: ${causeOf(output)}`);
      const entries = records(output.stdout).filter((entry) => !entry.startsWith(SUBMODULE_MODE));
      return entries.map((entry) => entry.slice(entry.indexOf("\t") + 1)).sort();
    },

    async read(given) {
      const file = toPath(given);
      if (file.kind === "refused") return file;
      const { path } = file;
      const bytes = await read(path);
      if (!Buffer.isBuffer(bytes)) return bytes;
      if (bytes.length > maxFileBytes)
        return refusal(`${path} is larger than ${maxFileBytes / 2 ** 20} MB. Search it.`);
      if (bytes.includes(0) || !isUtf8(bytes)) return refusal(`${path} is not UTF-8 text.`);
      return { kind: "text", text: bytes.toString() };
    },

    async search(pattern, given, limit) {
      const directory = toPath(given);
      if (directory.kind === "refused") return directory;
      if (pattern.length > 4096) return refusal("The pattern is longer than 4096 characters.");
      if (/[\0\n]/.test(pattern))
        return refusal("The pattern holds a line break or a NUL. It can match one line only.");

      const grep = ["grep", "--perl-regexp", "-I", "--line-number", "--null", "-e", pattern];
      const output = await gitIn(directory.path, grep, searchLimits);
      if (output.timedOut) return refusal("The search took too long. Simplify the pattern, or name a directory.");
      if (!output.cut && output.exitCode !== 0 && output.exitCode !== 1) return searchFailure(output.stderr);
      const hits = parseHits(output.stdout, commit ? `${commit}:` : "", limit + 1);
      return { kind: "hits", hits: hits.slice(0, limit), more: output.cut || hits.length > limit };
    },
  };
}

function searchFailure(stderr: string): FileRefusal {
  const cause = /^fatal: (?:-e option, |command line, |(?=pcre2_))(.*)/m.exec(stderr)?.[1];
  if (cause === undefined) return refusal(`The search failed: ${stderr.trim()}`);
  return refusal(`The pattern is not a usable Perl-style regular expression: ${cause}`);
}

function parseHits(output: Buffer, pathPrefix: string, limit: number): SearchHit[] {
  const hits: SearchHit[] = [];
  for (const [, name = "", line, text = ""] of output.toString().matchAll(/([^\0]+)\0(\d+)\0([^\n]*)\n?/gy)) {
    if (hits.length === limit) break;
    const whole = text.replace(/\r$/, "");
    const shown =
      whole.length > maxHitLength ? `${whole.slice(0, maxHitLength).replace(/[\ud800-\udbff]$/, "")}…` : whole;
    hits.push({ path: name.slice(pathPrefix.length), line: Number(line), text: shown });
  }
  return hits;
}

/** A commit's files, read from git's objects: there is no link to follow and nothing to run. */
export function commitFiles(gitDir: string, commit: Sha): Files {
  const read: FileSource["read"] = async (path) => {
    if (path === "") return isDirectory(path);
    const entry = await findEntry(gitDir, commit, path);
    if (entry === null) return { kind: "missing" };
    if (entry.mode === "040000") return isDirectory(path);
    if (entry.mode === SUBMODULE_MODE) return refusal(`${path} is a submodule, whose files are not fetched.`);

    const blob = await git(gitDir, ["cat-file", "blob", entry.id], { maxBytes: maxFileBytes + 1, immutable: true });
    return entry.mode === "120000" ? isSymbolicLink(path, blob.toString()) : blob;
  };
  return gitFiles({ commit, git: (args, limits) => tryGit(gitDir, args, { ...limits, immutable: true }), read });
}

export type TreeEntry = { path: string; mode: string; id: Sha };

/** Every file, link and submodule of a commit. */
export async function treeEntries(gitDir: string, commit: Sha): Promise<TreeEntry[]> {
  return records(await git(gitDir, ["ls-tree", "-r", "-z", commit], { immutable: true })).map((entry) => {
    const [mode = "", , id = ""] = entry.split(/[ \t]/);
    return { path: entry.slice(entry.indexOf("\t") + 1), mode, id };
  });
}

/** Leaves out what is missing, no file, or too large. Git follows only links that stay inside the commit. */
export async function readEntries(gitDir: string, commit: Sha, paths: string[]): Promise<Record<string, string>> {
  if (paths.length === 0) return {};
  const asked = paths.filter((path) => !path.includes("\n"));
  const input = Buffer.from(asked.map((path) => `${commit}:${path}\n`).join(""));
  const output = await git(gitDir, ["cat-file", "--batch", "--follow-symlinks"], {
    input,
    maxBytes: 64 * 2 ** 20,
    immutable: true,
  });
  const texts: Record<string, string> = {};
  let at = 0;
  for (const path of asked) {
    const start = output.indexOf("\n", at) + 1;
    if (start === 0) break;
    const header = output.toString("utf8", at, start - 1);
    const size = header.endsWith(" missing") ? -1 : Number(header.split(" ").at(-1));
    if (/^\w+ blob /.test(header) && size <= maxFileBytes)
      texts[path] = bytesToText(output.subarray(start, start + size));
    at = start + size + 1;
  }
  return texts;
}

export async function findEntry(gitDir: string, commit: Sha, path: string): Promise<{ mode: string; id: Sha } | null> {
  const entry = await git(gitDir, ["--literal-pathspecs", "ls-tree", "-z", commit, "--", path], { immutable: true });
  const [mode, , id] = entry.toString().split(/[ \t]/);
  return mode && id ? { mode, id } : null;
}
