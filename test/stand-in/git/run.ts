import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** The user's git configuration must not change how the stand-in's repository behaves. */
export function gitEnv(gitDir: string): NodeJS.ProcessEnv {
  return { PATH: process.env.PATH, GIT_DIR: gitDir, GIT_CONFIG_NOSYSTEM: "1", LC_ALL: "C" };
}

/** Resolves with git's output, and rejects when git fails. */
export async function runGit(env: NodeJS.ProcessEnv, args: string[]): Promise<Buffer> {
  const { stdout } = await promisify(execFile)("git", args, { env, encoding: "buffer", maxBuffer: 2 ** 29 });
  return stdout;
}
