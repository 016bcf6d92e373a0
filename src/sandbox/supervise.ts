import { once } from "node:events";
import type { Readable } from "node:stream";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import type { GitOutput, OutputLimits } from "../git/run-git.ts";
import type { HostProcess } from "./launcher.ts";
import { boundedOutput } from "./output.ts";
import { SandboxError } from "./sandbox.ts";

export type SuperviseOptions = {
  timeoutMs?: number;
  signal: AbortSignal;
  input?: Buffer | Readable;
  /** `stop` ends the process early. */
  onStdout(chunk: Buffer, stop: () => void): void;
  onStderr(chunk: Buffer): void;
};

type Exit = { exitCode: number | null; timedOut: boolean };

/** How long processes have between SIGTERM and SIGKILL. */
const graceMs = 1000;
const removeWithinMs = 60_000;

/** Runs a process in a group of its own, and ends that group before it returns. Rejects if `signal` aborts. */
export async function supervise(hostProcess: HostProcess, supervision: SuperviseOptions): Promise<Exit> {
  const { signal, input, timeoutMs } = supervision;
  signal.throwIfAborted();
  const { argv, cwd, env, removeContainer } = hostProcess;
  const [file = "", ...args] = argv;
  const child = execa(file, args, {
    cwd,
    env,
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

/** One of the app's own bash scripts. It must run on bash 3.2 with BSD tools too. Data goes in `args` and `input`. */
export type WorkspaceScript = Partial<OutputLimits> & {
  source: string;
  args?: string[];
  input?: Buffer;
  writes?: boolean;
};

/** Runs a script in the workspace, where git uses the app's own git directory. What it prints is as untrusted as the work tree. */
export type RunScript = (script: WorkspaceScript) => Promise<GitOutput>;

export async function runScript(
  script: WorkspaceScript,
  signal: AbortSignal,
  launch: (argv: string[]) => HostProcess,
): Promise<GitOutput> {
  const { maxBytes = 64 * 2 ** 20, timeoutMs = 10 * 60_000, input } = script;
  const chunks: Buffer[] = [];
  let size = 0;
  const stderr = boundedOutput(1024, 1024);
  // Without --norc, bash takes a socket on its input for a remote login and reads ~/.bashrc.
  const hostProcess = launch(["/bin/bash", "--norc", "-e", "-c", script.source, "bash", ...(script.args ?? [])]);
  const ending = await supervise(hostProcess, {
    timeoutMs,
    signal,
    input,
    onStdout(chunk, stop) {
      if (size <= maxBytes) chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) stop();
    },
    onStderr: stderr.add,
  });
  const output = { ...ending, stdout: Buffer.concat(chunks), stderr: stderr.finish().trim(), cut: size > maxBytes };
  // Thrown, since the model could do nothing about it but use up its attempts.
  if (ending.exitCode !== 0 && /: (No space left on device|Disk quota exceeded)$/m.test(output.stderr)) {
    throw new SandboxError("The disk under the workspaces is full. Whoever runs planfirst must free some space.");
  }
  return output;
}

/** What a script printed, where only a broken workspace could make it fail. `action` completes "Could not …". */
export function expectSuccess(output: GitOutput, action: string): Buffer {
  if (!succeeded(output)) throw new Error(failureReason(output, action));
  return output.stdout;
}

export function succeeded(output: GitOutput): boolean {
  return output.exitCode === 0 && !output.cut;
}

export function failureReason(output: GitOutput, action: string): string {
  const cause = output.timedOut ? "it took too long" : output.cut ? "there are too many files" : output.stderr;
  return `Could not ${action}: ${cause || `exit code ${output.exitCode}`}`;
}
