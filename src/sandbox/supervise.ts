import { once } from "node:events";
import type { Readable } from "node:stream";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import type { HostProcess } from "./launcher.ts";

export type SuperviseOptions = {
  timeoutMs?: number;
  signal: AbortSignal;
  input?: Buffer | Readable;
  /** `stop` ends the process early. */
  onStdout(chunk: Buffer, stop: () => void): void;
  onStderr(chunk: Buffer): void;
};

export type ProcessExit = { exitCode: number | null; timedOut: boolean };

/** How long processes have between SIGTERM and SIGKILL. */
const graceMs = 1000;
const removeWithinMs = 60_000;

/** Runs a process in a group of its own, and ends that group before it returns. Rejects if `signal` aborts. */
export async function supervise(hostProcess: HostProcess, supervision: SuperviseOptions): Promise<ProcessExit> {
  const { signal, input, timeoutMs } = supervision;
  signal.throwIfAborted();
  const { removeContainer } = hostProcess;
  const [file = "", ...args] = hostProcess.argv;
  const child = execa(file, args, {
    cwd: hostProcess.cwd,
    env: hostProcess.env,
    extendEnv: false,
    // An open pipe lets a container notice that the server has died.
    stdin: input || removeContainer ? "pipe" : "ignore",
    detached: true,
    buffer: false,
    reject: false,
  });
  const { pid } = child;
  if (pid === undefined) throw new Error(`${file} could not start (${(await child).code}).`);

  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  const timer = timeoutMs === undefined ? undefined : setTimeout(() => stopping.abort("timeout"), timeoutMs);
  signal.addEventListener("abort", stop);
  child.stdout.on("data", (chunk: Buffer) => supervision.onStdout(chunk, stop));
  child.stderr.on("data", supervision.onStderr);

  if (child.stdin && input) {
    // A process may end without reading its input.
    child.stdin.on("error", () => {});
    if (Buffer.isBuffer(input)) child.stdin.end(input);
    else input.pipe(child.stdin);
  }

  const exited = once(child, "exit");
  await Promise.race([exited, once(stopping.signal, "abort")]);
  const { exitCode } = child;
  clearTimeout(timer);
  signal.removeEventListener("abort", stop);

  // An engine removes the container of a process that ended by itself. Its own failures have the code 125.
  if (removeContainer && (exitCode === null || exitCode === 125)) await removeUntil(exited, removeContainer);

  signalGroup(pid, "SIGTERM");
  // The promise also waits for the pipes, which a child that left the group can hold open for ever.
  await Promise.race([child, sleep(graceMs, undefined, { ref: false })]);
  signalGroup(pid, "SIGKILL");
  await setImmediate();
  child.stdout.destroy();
  child.stderr.destroy();
  await child;

  signal.throwIfAborted();
  return { exitCode, timedOut: stopping.signal.reason === "timeout" };
}

/** A client that is killed while it starts leaves a container behind, and a removal can come before there is one. */
async function removeUntil(exited: Promise<unknown>, removeContainer: () => Promise<unknown>): Promise<void> {
  const deadline = performance.now() + removeWithinMs;
  const gone = exited.then(() => true);
  do await removeContainer();
  while (!(await Promise.race([gone, sleep(200, false)])) && performance.now() < deadline);
  // The client can have failed between making the container and starting it.
  await removeContainer();
}

function signalGroup(leader: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-leader, signal);
  } catch {
    // The group has ended already.
  }
}
