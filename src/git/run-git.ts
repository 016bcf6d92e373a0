import { execa } from "execa";
import { type FileRefusal, type Files, refusal, repositoryPath, type SearchHit } from "./files.ts";
import { type Sha, SUBMODULE_MODE } from "./objects.ts";

type GitOptions = Partial<OutputLimits> & { input?: Buffer; env?: Record<string, string> };

/** What git needs from the server's environment: its own helpers, and the operator's proxy and certificates. */
const inherited = /^(PATH|TMPDIR|(https?|all|no)_proxy|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE)$/i;

/** Runs git in a bare repository, and leaves the outcome for the caller to judge. */
export async function tryGit(gitDir: string, args: string[], options: GitOptions = {}): Promise<GitOutput> {
  const result = await execa("git", args, {
    cwd: gitDir,
    extendEnv: false,
    env: {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => inherited.test(name))),
      ...isolatedGitEnvironment,
      GIT_DIR: gitDir,
      LC_ALL: utf8Locale,
      ...options.env,
    },
    ...(options.input ? { input: options.input } : { stdin: "ignore" }),
    encoding: "buffer",
    stripFinalNewline: false,
    maxBuffer: { stdout: options.maxBytes ?? 256 * 2 ** 20 },
    timeout: options.timeoutMs ?? 10 * 60_000,
    reject: false,
  });
  if (result.code === "ENOENT") throw new Error(`git could not start in ${gitDir}. Install git 2.34 or newer.`);
  return {
    exitCode: result.exitCode ?? null,
    stdout: Buffer.from(result.stdout ?? []),
    stderr: Buffer.from(result.stderr ?? []).toString(),
    timedOut: result.timedOut,
    cut: result.isMaxBuffer,
  };
}

/** Runs a git command that is expected to succeed, and returns what it printed. */
export async function git(gitDir: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const output = await tryGit(gitDir, args, options);
  if (output.exitCode !== 0 || output.cut) throw gitFailure(args, output);
  return output.stdout;
}

/** Runs a git command that prints one object's id. */
export async function gitSha(gitDir: string, args: string[], options: GitOptions = {}): Promise<Sha> {
  return (await git(gitDir, args, options)).toString().trim();
}

export function gitFailure(args: string[], output: GitOutput): Error {
  return new Error(`git ${args.join(" ")} failed: ${causeOf(output)}`);
}

export function causeOf(output: GitOutput): string {
  if (output.timedOut) return "it took too long";
  return output.cut ? "it printed too much" : output.stderr.trim() || "it was killed";
}

/** How one of the app's own git commands ended. `cut` says that it was stopped for printing too much. */
export type GitOutput = { exitCode: number | null; stdout: Buffer; stderr: string; timedOut: boolean; cut: boolean };

export type OutputLimits = { maxBytes: number; timeoutMs: number };

type SearchResult = Awaited<ReturnType<Files["search"]>>;

/** Keeps the machine's and the user's settings away from a git process. */
export const isolatedGitEnvironment = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_ATTR_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
};

export const utf8Locale = process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8";

/** Makes `git diff-index` print a patch that loses nothing, and names the blobs that a three-way merge needs. */
export const patchOptions = ["--patch", "--binary", "--full-index", "--no-renames", "--no-ext-diff", "--no-textconv"];

const searchLimits: OutputLimits = { maxBytes: 8 * 2 ** 20, timeoutMs: 30_000 };
const maxHitLength = 500;

/** Ids go into git's arguments, where anything else could be read as an option or a ref. */
export function checkedSha(id: string): Sha {
  if (!/^[0-9a-f]{40}$/.test(id)) throw new Error(`${JSON.stringify(id)} is not the full id of a git object.`);
  return id;
}

/** The records that git prints under `-z`. */
export function records(output: Buffer, encoding: BufferEncoding = "utf8"): string[] {
  return output.toString(encoding).split("\0").slice(0, -1);
}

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
