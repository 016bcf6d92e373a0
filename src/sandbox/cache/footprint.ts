import type { Stats } from "node:fs";
import { lstat, lutimes, mkdir, readdir, rm, utimes, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Sha } from "../../git/objects.ts";
import { type RunScript, succeeded } from "../supervise.ts";
import { isWithin } from "../toolchains.ts";

/** What setup was seen to do with a checkout. Paths are relative to the repository's root, which is ".". */
export type Footprint = {
  /** It asked git about the commit, or the file system does not tell what was read. */
  dependsOnCommit: boolean;
  read: ReadonlySet<string>;
  /** The folders whose entries it asked for. */
  listed: ReadonlySet<string>;
  /** What it made, changed or removed. A folder stands for all that is in it. */
  written: readonly string[];
  /** The files that were executable before it ran. */
  executable: ReadonlySet<string>;
};

/** The commands that ran, in order, and their footprint. */
export type ObservedSetup = { commands: string[]; footprint: Footprint };

/** Whether commands that were observed on one commit would do the same on another. */
export type SameInputs = (observed: ObservedSetup, from: Sha, to: Sha) => Promise<boolean>;

/** For commands that ran on a copy of what earlier ones left. The copy shows again what those wrote, and no more. */
export function combineFootprints(earlier: Footprint, later: Footprint): Footprint {
  return {
    ...later,
    dependsOnCommit: earlier.dependsOnCommit || later.dependsOnCommit,
    read: new Set([...earlier.read, ...later.read]),
    listed: new Set([...earlier.listed, ...later.listed]),
  };
}

/** Git opens one of these to learn anything about the commit or its files. Setting up hooks needs neither. */
const commitRecords = [".git/refs/heads/work", ".git/index"];

/**
 * Learns from time stamps what commands do with a fresh checkout. The function that it returns gives all that has happened
 * since, and must not be called while a command runs. A command can set an access time back, but that moves the file's
 * change time, which nobody can set.
 */
export async function watchCheckout(work: string): Promise<() => Promise<Footprint>> {
  const files = new Map<string, Stats>();
  const folders = new Map<string, { stats: Stats; entries: string[] }>();
  const listed = new Set<string>();

  /** Leaves the folder with an access time of 0, so that the next listing shows. */
  async function list(path: string, { mtime }: Stats): Promise<string[]> {
    const names = await readdir(join(work, path));
    await lutimes(join(work, path), 0, mtime);
    return names.map((name) => posix.join(path, name));
  }

  async function record(path: string): Promise<void> {
    // A name that is not UTF-8 cannot be found again. It will count as written, and then no copy can be made.
    const stats = await lstat(join(work, path)).catch(() => null);
    if (!stats) return;
    if (!stats.isDirectory()) return void files.set(path, stats);
    const entries = await list(path, stats);
    folders.set(path, { stats, entries });
    await Promise.all(entries.map(record));
  }

  await record(".");
  const executable = new Set([...files].flatMap(([path, { mode }]) => (mode & 0o100 ? [path] : [])));
  return async () => {
    const read = new Set<string>();
    const written: string[] = [];
    // Enters only folders of the checkout, so it follows no link.
    const visit = async (path: string): Promise<void> => {
      const now = await lstat(join(work, path)).catch(() => null);
      const [file, folder] = [files.get(path), folders.get(path)];
      if (file && now?.ino === file.ino && now.ctimeMs === file.ctimeMs) {
        if (mayHaveBeenRead(now)) read.add(path);
      } else if (folder && now?.ino === folder.stats.ino && now.mode === folder.stats.mode) {
        if (now.atimeMs !== 0) listed.add(path);
        await Promise.all([...new Set([...folder.entries, ...(await list(path, now))])].map(visit));
      } else {
        written.push(path);
      }
    };
    await visit(".");
    const used = (path: string): boolean => read.has(path) || written.some((top) => isWithin(top, path));
    return { dependsOnCommit: commitRecords.some(used), read, listed: new Set(listed), written, executable };
  };
}

/** Programs often do not read a file that they see is empty, and following a link need not stamp it. */
function mayHaveBeenRead(stats: Stats): boolean {
  return stats.atimeMs > stats.ctimeMs || stats.size === 0 || !stats.isFile();
}

/** Longer than a tick of the clock from which Linux stamps files. */
const tickMs = 20;

/** Where the file system can clone a file, a copy reads nothing. GNU and macOS ask for a clone in different words. */
const probeScript = `
cd "$GIT_DIR/probe"
cat read
ls listed
cp --reflink=auto copied copy || cp -c copied copy`;

/**
 * Whether a command's first read of a file that was written just now shows in its access time, as the server sees it.
 * That fails under `noatime`, with a coarse clock, and can fail across a virtual machine's file sharing.
 */
export async function keepsAccessTimes(trustedGit: string, run: RunScript): Promise<boolean> {
  const probe = join(trustedGit, "probe");
  const listed = join(probe, "listed");
  const files = [join(probe, "read"), join(probe, "copied")];
  await mkdir(listed, { recursive: true });
  await utimes(listed, 0, new Date());
  // Some file systems keep a small file with its inode, and would not clone it.
  await Promise.all(files.map((file) => writeFile(file, "probe\n".repeat(2048))));
  await sleep(tickMs);

  const ran = succeeded(await run({ source: probeScript }));
  const stats = await Promise.all(files.map((file) => lstat(file)));
  const shown = stats.every(({ atimeMs, ctimeMs }) => atimeMs > ctimeMs) && (await lstat(listed)).atimeMs > 0;
  await rm(probe, { recursive: true });
  return ran && shown;
}
