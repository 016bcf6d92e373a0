import { lstat, mkdir, rm, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type RunScript, succeeded } from "../run-script.ts";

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
export async function keepsAccessTimes(ledger: string, run: RunScript): Promise<boolean> {
  const probe = join(ledger, "probe");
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
