import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";

export type SampleRepository = { directory: string; head: string; remove(): Promise<void> };

/** A repository in a temporary directory, with `files` as the one commit on `main`. */
export async function createRepository(files: Record<string, string>): Promise<SampleRepository> {
  const directory = await realpath(await mkdtemp(join(tmpdir(), "planfirst-sample-")));
  await git(directory, "init", "--quiet", "--initial-branch=main", "--template=");
  const head = await commitFiles(directory, files);
  return { directory, head, remove: () => rm(directory, { recursive: true, force: true }) };
}

/** Writes files, or with null deletes them, and commits the whole work tree, ignored files too. Returns the commit. */
export async function commitFiles(directory: string, files: Record<string, string | Buffer | null>): Promise<string> {
  for (const [path, content] of Object.entries(files)) {
    const file = join(directory, path);
    await mkdir(dirname(file), { recursive: true });
    await (content === null ? rm(file) : writeFile(file, content));
  }
  await git(directory, "add", "--all", "--force");
  await git(directory, "commit", "--quiet", "--allow-empty", "--message", "Add sample files");
  return git(directory, "rev-parse", "HEAD");
}

/** Runs git without the user's configuration, and returns what it printed. */
export async function git(directory: string, ...args: string[]): Promise<string> {
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: "Sample",
    GIT_AUTHOR_EMAIL: "sample@example.com",
    GIT_COMMITTER_NAME: "Sample",
    GIT_COMMITTER_EMAIL: "sample@example.com",
  };
  return (await execa("git", args, { cwd: directory, env, extendEnv: false })).stdout;
}
