import { randomBytes } from "node:crypto";
import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import type { Places } from "./launcher.ts";

/** In a container every start of the server has the same process id, so the id alone does not name the owner. */
const ownPrefix = `workspace-${process.pid}-${randomBytes(4).toString("hex")}-`;

export type WorkspaceDirectories = { places: Omit<Places, "objects">; remove(): Promise<void> };

export async function createDirectories(parent: string): Promise<WorkspaceDirectories> {
  const root = await mkdtemp(join(parent, ownPrefix));
  const places = {
    work: join(root, "work"),
    home: join(root, "home"),
    tmp: join(root, "tmp"),
    ledger: join(root, "ledger"),
  };
  const directories = [...Object.values(places), join(places.home, ".local/bin")];
  await Promise.all(directories.map((directory) => mkdir(directory, { recursive: true })));
  return { places, remove: () => removeTree(root) };
}

/** Removes the workspaces of processes that have ended. A running one, such as a server beside `doctor`, keeps its own. */
export async function removeAbandoned(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const owner = Number(/^workspace-(\d+)-/.exec(name)?.[1]);
    if (Number.isNaN(owner) || name.startsWith(ownPrefix)) continue;
    if (owner === process.pid || !isRunning(owner)) await removeTree(join(parent, name));
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function removeTree(root: string): Promise<void> {
  try {
    await rm(root, { recursive: true, force: true });
  } catch {
    // Commands leave read-only directories, as Go's module cache does. Neither program follows links.
    await execa("chmod", ["-R", "u+rwx", root], { reject: false });
    await execa("rm", ["-rf", root]);
  }
}
