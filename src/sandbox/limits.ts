import { readFileSync } from "node:fs";

export type Limits = { memoryMb: number; processes: number };

export const defaultLimits: Limits = { memoryMb: 8192, processes: 2048 };

const mebibyte = 2 ** 20;
const maxFileBytes = 4096 * mebibyte;
const maxTemporaryMb = 2048;

/** For each process. A limit on address space would break WebAssembly, Java and Go, which reserve more than they use. */
export function sizeLimits({ memoryMb }: Limits): string[] {
  const data = withinOwn("data size", memoryMb * mebibyte);
  return ["prlimit", `--data=${data}`, `--fsize=${withinOwn("file size", maxFileBytes)}`, "--core=0", "--"];
}

/**
 * To be set inside the user namespace, where only the command's own processes and threads count. Outside, all of the
 * server's would. Linux exempts a server that runs as root.
 */
export function processLimit({ processes }: Limits): string[] {
  return ["/usr/bin/prlimit", `--nproc=${withinOwn("processes", processes)}`, "--"];
}

/** Files in a tmpfs are memory that no process is charged for. */
export function temporaryBytes({ memoryMb }: Limits): number {
  return Math.min(memoryMb, maxTemporaryMb) * mebibyte;
}

/** prlimit fails if it is asked for more than the server's own hard limit. */
function withinOwn(resource: string, wanted: number): number {
  const hard = new RegExp(`^Max ${resource} +\\S+ +(\\d+)`, "m").exec(readFileSync("/proc/self/limits", "utf8"))?.[1];
  return Math.min(wanted, Number(hard ?? Number.MAX_SAFE_INTEGER));
}
