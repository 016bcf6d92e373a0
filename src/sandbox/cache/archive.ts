// What setup left is kept as a tar archive: one plain file, which no workspace can share a byte with, and whose links
// are only text. `root` is the directory of a workspace, and `paths` are relative to it.

import { createWriteStream, type Stats } from "node:fs";
import { chmod, lstat, mkdir, readFile, readlink, rename, rm, symlink, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { execa } from "execa";
import { records } from "../../git/run-git.ts";
import { removeTree } from "../directories.ts";

export type Archive = {
  file: string;
  bytes: number;
  /** Those that the archive lacks were removed. */
  paths: string[];
  /** The name of the workspace's directory, which absolute paths hold where commands are not confined. */
  madeIn: string;
};

type PackTarget = { file: string; maxBytes: number };

/** Both variables would change what an archive holds: GNU's adds options, and macOS adds files unless told not to. */
const tarOptions = { env: { TAR_OPTIONS: "", COPYFILE_DISABLE: "1" }, reject: false, buffer: false } as const;

/** Null if the paths are too large or cannot be read, or the disk is full. */
export async function pack(
  root: string,
  paths: string[],
  to: PackTarget,
  signal: AbortSignal,
): Promise<Archive | null> {
  // Node could not name such a file, and would take it for one that was removed.
  if (paths.some((path) => path.includes("\ufffd"))) return null;
  const present = await Promise.all(paths.map(async (path) => ((await find(join(root, path))) ? `${path}\0` : "")));
  const input = present.join("");
  const args = ["-c", "-f", "-", "--null", "-T", "-"];
  const tar = execa("tar", args, { ...tarOptions, cwd: root, input, stderr: "ignore", cancelSignal: signal });

  let bytes = 0;
  async function* withinLimit(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes > to.maxBytes) throw new Error("The archive is too large.");
      yield chunk;
    }
  }
  const [written] = await Promise.allSettled([pipeline(tar.stdout, withinLimit, createWriteStream(to.file))]);
  const whole = written.status === "fulfilled";
  if (!whole) tar.kill();
  if (!(await tar).failed && whole) return { file: to.file, bytes, paths, madeIn: basename(root) };
  await rm(to.file, { force: true });
  return null;
}

/**
 * For a workspace in which no command has run, and in which the parent of each path is a real directory.
 * False, with the workspace as it was, if the archive cannot be read.
 */
export async function unpack(
  archive: Archive,
  root: string,
  pathsDiffer: boolean,
  signal: AbortSignal,
): Promise<boolean> {
  const staged = join(root, "staged");
  await mkdir(staged);
  // With -m, what setup made is newer than the checkout, as make expects.
  const args = ["-x", "-m", "-p", "-f", archive.file];
  const tar = await execa("tar", args, { ...tarOptions, cwd: staged, stdio: "ignore", cancelSignal: signal });
  const ready = !tar.failed && (!pathsDiffer || (await relocate(staged, archive.madeIn, basename(root))));
  if (ready) await Promise.all(archive.paths.map((path) => replace(join(root, path), join(staged, path))));
  await removeTree(staged);
  return ready;
}

async function replace(target: string, source: string): Promise<void> {
  await rm(target, { recursive: true, force: true });
  const stats = await find(source);
  if (!stats) return;
  // Moving a directory writes to it, and setup may have left it read-only.
  if (stats.isDirectory()) await chmod(source, 0o700);
  await rename(source, target);
  if (stats.isDirectory()) await chmod(target, stats.mode);
}

function find(path: string): Promise<Stats | null> {
  return lstat(path).catch(() => null);
}

/** Grep's status does not tell a file without a match from one that it could not read, but its error output does. */
const findFiles = ["-type", "f", "-exec", "grep", "-l", "--null", "-F", "-e"];

/**
 * Without confinement each workspace has a path of its own, and a virtualenv's scripts would go on using the one in
 * which they were made. This puts the new directory's name for the old one, in files and in links. The names are
 * equally long, so binaries stay whole. False if that could not be done everywhere.
 */
async function relocate(directory: string, from: string, to: string): Promise<boolean> {
  const find = async (...tests: string[]): Promise<string[]> => {
    const env = { PATH: process.env.PATH, LC_ALL: "C" };
    const options = { env, extendEnv: false, encoding: "buffer", reject: false } as const;
    const { stdout, stderr, exitCode } = await execa("find", [directory, ...tests], options);
    if (exitCode === undefined || stderr.length > 0) throw new Error("Some files could not be searched.");
    return records(Buffer.from(stdout));
  };
  try {
    for (const file of await find(...findFiles, from, "{}", "+")) {
      const { mode } = await lstat(file);
      await chmod(file, 0o600);
      await writeFile(file, (await readFile(file, "latin1")).replaceAll(from, to), "latin1");
      await chmod(file, mode);
    }
    for (const link of await find("-type", "l", "-lname", `*${from}*`, "-print0")) {
      const target = await readlink(link);
      await rm(link);
      await symlink(target.replaceAll(from, to), link);
    }
    return true;
  } catch {
    return false;
  }
}
