import {
  type FileContent,
  type FileRefusal,
  type Files,
  fileContent,
  isDirectory,
  isSymbolicLink,
  maxFileBytes,
  refusal,
  repositoryPath,
  type SearchHit,
} from "./files.ts";
import { type Sha, SUBMODULE_MODE } from "./objects.ts";
import { type GitOutput, git, gitFailure, type OutputLimits, records, tryGit } from "./run-git.ts";

/** A commit's files, read from git's objects: there is no link to follow and nothing to run. */
export function commitFiles(gitDir: string, commit: Sha): Files {
  return {
    async list(given) {
      const directory = repositoryPath(given);
      if (directory.kind === "refused") return [];
      const args = ["--literal-pathspecs", "ls-tree", "-r", "-z", commit, ...pathspec(directory.path)];
      return listedFiles(await git(gitDir, args));
    },
    async read(given) {
      const file = repositoryPath(given);
      return file.kind === "refused" ? file : readFile(gitDir, commit, file.path);
    },
    search: (pattern, directory, limit) =>
      searchWithGit({ pattern, directory, limit, commit }, (args, limits) => tryGit(gitDir, args, limits)),
  };
}

export async function findEntry(gitDir: string, commit: Sha, path: string): Promise<{ mode: string; id: Sha } | null> {
  const entry = await git(gitDir, ["--literal-pathspecs", "ls-tree", "-z", commit, "--", path]);
  const [mode, , id] = entry.toString().split(/[ \t]/);
  return mode && id ? { mode, id } : null;
}

async function readFile(gitDir: string, commit: Sha, path: string): Promise<FileContent> {
  if (path === "") return isDirectory(path);
  const entry = await findEntry(gitDir, commit, path);
  if (entry === null) return { kind: "missing" };
  if (entry.mode === "040000") return isDirectory(path);
  if (entry.mode === SUBMODULE_MODE) return refusal(`${path} is a submodule, whose files are not fetched.`);

  const args = ["cat-file", "blob", entry.id];
  const blob = await tryGit(gitDir, args, { maxBytes: maxFileBytes + 1 });
  if (blob.exitCode !== 0 && !blob.cut) throw gitFailure(args, blob);
  return entry.mode === "120000" ? isSymbolicLink(path, blob.stdout.toString()) : fileContent(path, blob.stdout);
}

type SearchResult = Awaited<ReturnType<Files["search"]>>;

const searchLimits: OutputLimits = { maxBytes: 8 * 2 ** 20, timeoutMs: 30_000 };

const maxHitLength = 500;

/** The files in the output of `ls-tree -r -z` or `ls-files --stage -z`. A submodule is not a file. */
export function listedFiles(output: Buffer): string[] {
  return records(output)
    .filter((entry) => !entry.startsWith(SUBMODULE_MODE))
    .map((entry) => entry.slice(entry.indexOf("\t") + 1))
    .sort();
}

/** Limits a command that runs with `--literal-pathspecs` to one file or directory. */
export function pathspec(path: string): string[] {
  return path === "" ? [] : ["--", path];
}

/** `Files.search` on `commit`, or with null on the work tree. `git` runs the arguments that it is given. */
export async function searchWithGit(
  query: { pattern: string; directory: string; limit: number; commit: Sha | null },
  git: (args: string[], limits: OutputLimits) => Promise<GitOutput>,
): Promise<SearchResult> {
  const { pattern, limit, commit } = query;
  const directory = repositoryPath(query.directory);
  if (directory.kind === "refused") return directory;
  const problem = patternProblem(pattern);
  if (problem) return problem;

  const grep = ["--literal-pathspecs", "grep", "--perl-regexp", "-I", "--line-number", "--null", "-e", pattern];
  const output = await git([...grep, ...(commit ? [commit] : []), ...pathspec(directory.path)], searchLimits);
  if (output.timedOut) return refusal("The search took too long. Simplify the pattern, or name a directory.");
  if (!output.cut && output.exitCode !== 0 && output.exitCode !== 1) return searchFailure(output.stderr);
  const hits = parseHits(output.stdout, commit ? `${commit}:` : "", limit + 1);
  return { kind: "hits", hits: hits.slice(0, limit), more: output.cut || hits.length > limit };
}

function patternProblem(pattern: string): FileRefusal | null {
  if (pattern.length > 4096) return refusal("The pattern is longer than 4096 characters.");
  if (/[\0\n]/.test(pattern)) return refusal("The pattern holds a line break or a NUL. It can match one line only.");
  return null;
}

function searchFailure(stderr: string): FileRefusal {
  const cause = /^fatal: (?:-e option, |command line, |(?=pcre2_))(.*)/m.exec(stderr)?.[1];
  if (cause === undefined) return refusal(`The search failed: ${stderr.trim()}`);
  return refusal(`The pattern is not a usable Perl-style regular expression: ${cause}`);
}

function parseHits(output: Buffer, pathPrefix: string, most: number): SearchHit[] {
  const hits: SearchHit[] = [];
  for (const [, name = "", line, text = ""] of output.toString().matchAll(/([^\0]+)\0(\d+)\0([^\n]*)\n?/gy)) {
    if (hits.length === most) break;
    hits.push({ path: name.slice(pathPrefix.length), line: Number(line), text: shorten(text.replace(/\r$/, "")) });
  }
  return hits;
}

function shorten(line: string): string {
  return line.length <= maxHitLength ? line : `${line.slice(0, maxHitLength).replace(/[\ud800-\udbff]$/, "")}…`;
}
