import { execa } from "execa";
import { LRUCache } from "lru-cache";
import type { Sha } from "./objects.ts";

/** How one of the app's own git commands ended. `cut` says that it was stopped for printing too much. */
export type GitOutput = { exitCode: number | null; stdout: Buffer; stderr: string; timedOut: boolean; cut: boolean };

export type OutputLimits = { maxBytes: number; timeoutMs: number };

type GitOptions = Partial<OutputLimits> & {
  input?: Buffer;
  env?: Record<string, string>;
  signal?: AbortSignal;
  /** It only reads objects that it names by their ids, so its output never changes, and may come from memory. */
  immutable?: boolean;
};

/** Keeps the machine's and the user's settings away from a git process. */
export const isolatedGitEnvironment = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_ATTR_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
  // The app writes some refs itself.
  GIT_DEFAULT_REF_FORMAT: "files",
};

export const utf8Locale = process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8";

/** Makes `git diff-index` print a patch that loses nothing, and names the blobs that a three-way merge needs. */
export const patchOptions = ["--patch", "--binary", "--full-index", "--no-renames", "--no-ext-diff", "--no-textconv"];

/** What git needs from the server's environment: its own helpers, and the operator's proxy and certificates. */
const inherited = /^(PATH|TMPDIR|(https?|all|no)_proxy|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE)$/i;

/** Each job of a run asks the same things about the same few commits, and starting git costs more than its answer. */
const outputs = new LRUCache<string, GitOutput, () => Promise<GitOutput>>({
  maxSize: 16 * 2 ** 20,
  sizeCalculation: ({ stdout }, key) => stdout.length + key.length + 1_000,
  ignoreFetchAbort: true,
  fetchMethod: (_key, _stale, { context: run }) => run(),
});

/** Runs git in a bare repository, and leaves the outcome for the caller to judge. */
export async function tryGit(gitDir: string, args: string[], options: GitOptions = {}): Promise<GitOutput> {
  if (!options.immutable) return spawnGit(gitDir, args, options);
  const key = JSON.stringify([gitDir, args, options.input?.toString(), options.maxBytes]);
  const output = await outputs.forceFetch(key, { context: () => spawnGit(gitDir, args, options) });
  // An object that is not there may be fetched later. `cat-file --batch` says so without failing.
  if (output.exitCode !== 0 || output.stdout.includes(" missing\n")) outputs.delete(key);
  return output;
}

async function spawnGit(gitDir: string, args: string[], options: GitOptions): Promise<GitOutput> {
  const { signal } = options;
  signal?.throwIfAborted();
  const child = execa("git", args, {
    // In a process group of its own, so that its helpers, such as the one that speaks HTTP, can be ended with it.
    detached: signal !== undefined,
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
  const end = (): void => killGroup(child.pid);
  signal?.addEventListener("abort", end);
  const result = await child;
  signal?.removeEventListener("abort", end);
  signal?.throwIfAborted();
  if (result.code === "ENOENT") throw new Error(`git could not start in ${gitDir}. Install git 2.34 or newer.`);
  const { exitCode = null, timedOut, isMaxBuffer: cut } = result;
  const [stdout, stderr] = [Buffer.from(result.stdout ?? []), Buffer.from(result.stderr ?? []).toString()];
  return { exitCode, stdout, stderr, timedOut, cut };
}

function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, "SIGTERM");
  } catch {
    // It has ended by itself.
  }
}

/** Runs a git command that is expected to succeed, and returns what it printed, up to `maxBytes` if that is given. */
export async function git(gitDir: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const output = await tryGit(gitDir, args, options);
  const failed = output.cut ? options.maxBytes === undefined : output.exitCode !== 0;
  if (failed) throw new Error(`git ${args.join(" ")} failed: ${causeOf(output)}`);
  return output.stdout;
}

/** Runs a git command that prints one object's id. */
export async function gitSha(gitDir: string, args: string[], options: GitOptions = {}): Promise<Sha> {
  return (await git(gitDir, args, options)).toString().trim();
}

export function causeOf(output: GitOutput): string {
  if (output.timedOut) return "it took too long";
  return output.cut ? "it printed too much" : output.stderr.trim() || "it was killed";
}

/** Ids go into git's arguments, where anything else could be read as an option or a ref. */
export function checkedSha(id: string): Sha {
  if (!/^[0-9a-f]{40}$/.test(id)) throw new Error(`${JSON.stringify(id)} is not the full id of a git object.`);
  return id;
}

/** The records that git prints under `-z`. */
export function records(output: Buffer, encoding: BufferEncoding = "utf8"): string[] {
  return output.toString(encoding).split("\0").slice(0, -1);
}
