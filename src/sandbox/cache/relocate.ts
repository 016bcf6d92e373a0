import { chmod, lstat, readFile, readlink, rm, symlink, writeFile } from "node:fs/promises";
import { execa } from "execa";
import { records } from "../../git/output.ts";

/** Grep's status does not tell a file without a match from one that it could not read, but its complaints do. */
const findFiles = ["-type", "f", "-exec", "grep", "-l", "--null", "-F", "-e"];

/**
 * Without confinement each workspace has a path of its own, and a virtualenv's scripts would go on using the one in
 * which they were made. This puts the new directory's name for the old one, in files and in links. The names are
 * equally long, so binaries stay whole. False if that could not be done everywhere.
 */
export async function relocate(directory: string, from: string, to: string): Promise<boolean> {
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
