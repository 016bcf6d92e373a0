import type { CommandResult } from "../run/command-result.ts";
import type { Secrets } from "../text/secrets.ts";
import { BoundedOutput } from "./bounded-output.ts";
import type { Invocation } from "./launcher.ts";
import { RedactedOutput } from "./redacted-output.ts";
import type { RunOptions } from "./sandbox.ts";
import { supervise } from "./supervise.ts";

/** Linux allows one argument 128 KiB. */
const maxCommandBytes = 120_000;

/**
 * Standard output carries all that the command prints, in order, and standard error all that its services print.
 * Services get two seconds to return, as `pg_ctl start` does when it is ready. One that stays in the foreground is
 * taken to be up by then.
 */
const startScript = `
command=$1; shift
for service; do "$BASH" -o pipefail -c "$service" >&2 & done
for ((waits = 0; $# > 0 && waits < 40; waits++)); do
  [ -n "$(jobs -pr)" ] || break
  sleep 0.05
done
exec "$BASH" -o pipefail -c "$command" bash 2>&1`;

/**
 * Node gives a child sockets, and on Linux `echo > /dev/stderr` fails on a socket. This puts real pipes in between.
 * The relays ignore the SIGTERM that ends the group, so that they deliver the last of the output.
 */
const relayScript = `trap '' TERM; exec > >(exec cat) 2> >(exec cat >&2); trap - TERM; exec "$@"`;

/** `launch` turns the arguments of a process in the workspace into a process on the host. */
export async function runCommand(
  command: string,
  options: RunOptions & { signal: AbortSignal; secrets: Secrets },
  launch: (argv: string[]) => Invocation,
): Promise<CommandResult> {
  const commands = [command, ...(options.services ?? [])];
  if (commands.some((text) => text.includes("\0") || Buffer.byteLength(text) > maxCommandBytes)) {
    const output = `A command has at most ${maxCommandBytes} bytes, and no NUL. Put long text in a file.\n`;
    return { command, exitCode: 126, timedOut: false, durationMs: 0, output };
  }

  const invocation = launch(["/bin/bash", "-c", startScript, "bash", ...commands]);
  const commandOutput = new RedactedOutput(new BoundedOutput(8 * 1024, 22 * 1024), options.secrets);
  const serviceOutput = new RedactedOutput(new BoundedOutput(1024, 3 * 1024), options.secrets);
  const start = performance.now();
  const ending = await supervise(
    { ...invocation, argv: ["/bin/bash", "--norc", "-c", relayScript, "bash", ...invocation.argv] },
    {
      timeoutMs: options.timeoutMs,
      signal: options.signal,
      onStdout: (chunk) => commandOutput.add(chunk),
      onStderr: (chunk) => serviceOutput.add(chunk),
    },
  );
  const durationMs = Math.round(performance.now() - start);

  // The command's output comes last, because a check shows the end.
  const background = ending.exitCode === 0 ? "" : serviceOutput.finish().trimEnd();
  const source = commands.length > 1 ? "services" : "sandbox";
  const preface = background === "" ? "" : `[output of the ${source}]\n${background}\n[output of the command]\n`;
  return { command, ...ending, durationMs, output: preface + commandOutput.finish() };
}
