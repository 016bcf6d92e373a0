import { once } from "node:events";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import type { Invocation } from "./launcher.ts";

export type Supervision = {
  timeoutMs: number;
  signal: AbortSignal;
  input?: Buffer;
  /** `stop` ends the process early. */
  onStdout(chunk: Buffer, stop: () => void): void;
  onStderr(chunk: Buffer): void;
};

export type Ending = { exitCode: number | null; timedOut: boolean };

/** How long processes have between SIGTERM and SIGKILL. */
const graceMs = 1000;

/** Runs a process in a group of its own, and ends that group before it returns. Rejects if `signal` aborts. */
export async function supervise(invocation: Invocation, supervision: Supervision): Promise<Ending> {
  const { signal, input } = supervision;
  signal.throwIfAborted();
  const [file = "", ...args] = invocation.argv;
  const child = execa(file, args, {
    cwd: invocation.cwd,
    env: invocation.env,
    extendEnv: false,
    ...(input ? { input } : { stdin: "ignore" }),
    detached: true,
    buffer: false,
    reject: false,
  });
  const { pid } = child;
  if (pid === undefined) throw new Error(`${file} could not start (${(await child).code}).`);

  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    stop();
  }, supervision.timeoutMs);
  signal.addEventListener("abort", stop);
  child.stdout.on("data", (chunk: Buffer) => supervision.onStdout(chunk, stop));
  child.stderr.on("data", supervision.onStderr);

  await Promise.race([once(child, "exit"), once(stopping.signal, "abort")]);
  const { exitCode } = child;
  clearTimeout(timer);
  signal.removeEventListener("abort", stop);

  signalGroup(pid, "SIGTERM");
  // The promise also waits for the pipes, which a child that left the group can hold open for ever.
  await Promise.race([child, sleep(graceMs, undefined, { ref: false })]);
  signalGroup(pid, "SIGKILL");
  await setImmediate();
  child.stdout.destroy();
  child.stderr.destroy();
  await child;

  signal.throwIfAborted();
  return { exitCode, timedOut };
}

function signalGroup(leader: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-leader, signal);
  } catch {
    // The group has ended already.
  }
}
