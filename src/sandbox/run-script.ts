import type { GitOutput, OutputLimits } from "../git/run-git.ts";
import type { HostProcess } from "./launcher.ts";
import { BoundedOutput } from "./output.ts";
import { supervise } from "./supervise.ts";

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
  const stderr = new BoundedOutput(1024, 1024);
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
  return { ...ending, stdout: Buffer.concat(chunks), stderr: stderr.finish().trim(), cut: size > maxBytes };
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
