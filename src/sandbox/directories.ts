import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import type { WorkspacePaths } from "./launcher.ts";

/** In a container every start of the server has the same process id, so the id alone does not name the owner. */
export const ownPrefix = `workspace-${process.pid}-${randomBytes(4).toString("hex")}-`;

export async function createDirectories(
  parent: string,
): Promise<{ root: string; paths: Omit<WorkspacePaths, "objects">; remove(): Promise<void> }> {
  const root = await mkdtemp(join(parent, ownPrefix));
  const paths = { work: `${root}/work`, home: `${root}/home`, tmp: `${root}/tmp`, trustedGit: `${root}/git` };
  const directories = [...Object.values(paths), join(paths.home, ".local/bin")];
  await Promise.all(directories.map((directory) => mkdir(directory, { recursive: true })));
  return { root, paths, remove: () => removeTree(root) };
}

export async function removeAbandoned(parent: string): Promise<void> {
  if (!existsSync(parent)) return;
  for (const name of await readdir(parent)) if (isAbandoned(name)) await removeTree(join(parent, name));
}

/** Whether the process that made this name has ended. Another may be running, such as a server beside `doctor`. */
export function isAbandoned(name: string): boolean {
  const owner = Number(/^workspace-(\d+)-/.exec(name)?.[1]);
  if (Number.isNaN(owner) || name.startsWith(ownPrefix)) return false;
  try {
    return owner === process.pid || !process.kill(owner, 0);
  } catch {
    return true; // Signal 0 fails where no process of ours has that id.
  }
}

/** A large tree would tie up the server's own threads, so `rm` gets the first try. Nothing here follows links. */
export async function removeTree(root: string): Promise<void> {
  if (!(await execa("rm", ["-rf", root], { reject: false })).failed) return;
  // Commands leave read-only directories, as Go's module cache does.
  await execa("chmod", ["-R", "u+rwx", root], { reject: false });
  await rm(root, { recursive: true, force: true });
}
