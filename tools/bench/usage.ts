import { readFileSync } from "node:fs";

// What Linux has counted for one process, so that the stand-in, the model and the load never show in its figures.

const MS_PER_TICK = 10;

/** Its own, without that of the programs that it started. */
export function cpuMs(pid: number) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK;
}

export const residentMb = (pid: number) => megabytes(pid, "VmRSS");

export const peakMb = (pid: number) => megabytes(pid, "VmHWM");

function megabytes(pid: number, field: string) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return Number(new RegExp(`^${field}:\\s*(\\d+) kB`, "m").exec(status)[1]) / 1024;
}
