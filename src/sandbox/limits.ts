import { existsSync, readFileSync } from "node:fs";

export type ResourceLimits = { memoryMb: number; processes: number };

export const defaultLimits: ResourceLimits = { memoryMb: 8192, processes: 2048 };

const ownLimits = "/proc/self/limits";

const mebibyte = 2 ** 20;

const maxFileBytes = 4096 * mebibyte;

const maxTemporaryMb = 2048;

/**
 * A bash command that limits each process. A limit on address space would break WebAssembly, Java and Go, which reserve
 * more than they use.
 */
export function sizeLimits({ memoryMb }: ResourceLimits): string {
  const data = Math.floor(withinOwn("data size", memoryMb * mebibyte) / 1024);
  return `ulimit -d ${data} -f ${Math.floor(withinOwn("file size", maxFileBytes) / 1024)} -c 0`;
}

/** Files in a tmpfs are memory that no process is charged for. */
export function temporaryBytes({ memoryMb }: ResourceLimits): number {
  return Math.min(memoryMb, maxTemporaryMb) * mebibyte;
}

/** Asking for more than the server's own hard limit fails. Where Linux is a virtual machine, that limit has no say. */
export function withinOwn(resource: string, wanted: number): number {
  if (!existsSync(ownLimits)) return wanted;
  const hard = new RegExp(`^Max ${resource} +\\S+ +(\\d+)`, "m").exec(readFileSync(ownLimits, "utf8"))?.[1];
  return Math.min(wanted, Number(hard ?? Number.MAX_SAFE_INTEGER));
}
