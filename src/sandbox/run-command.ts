import type { CommandResult } from "../run/command-result.ts";
import { Secrets } from "../text/secrets.ts";
import type { BackEnd, HostProcess, Launch, WorkspacePaths } from "./launcher.ts";
import { BoundedOutput, RedactedOutput } from "./output.ts";
import type { RunOptions } from "./sandbox.ts";
import { supervise } from "./supervise.ts";
import type { Toolchains } from "./toolchains.ts";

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
  launch: (argv: string[]) => HostProcess,
): Promise<CommandResult> {
  const commands = [command, ...(options.services ?? [])];
  if (commands.some((text) => text.includes("\0") || Buffer.byteLength(text) > maxCommandBytes)) {
    const output = `A command has at most ${maxCommandBytes} bytes, and no NUL. Put long text in a file.\n`;
    return { command, exitCode: 126, timedOut: false, durationMs: 0, output };
  }

  const hostProcess = launch(["/bin/bash", "-c", startScript, "bash", ...commands]);
  const commandOutput = new RedactedOutput(new BoundedOutput(8 * 1024, 22 * 1024), options.secrets);
  const serviceOutput = new RedactedOutput(new BoundedOutput(1024, 3 * 1024), options.secrets);
  const start = performance.now();
  const ending = await supervise(
    { ...hostProcess, argv: ["/bin/bash", "--norc", "-c", relayScript, "bash", ...hostProcess.argv] },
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

/** Gives a command what its options entitle it to. `env` holds the repository's own variables. */
export async function runInWorkspace(
  { launcher, toolchains, setup }: BackEnd,
  host: WorkspacePaths,
  command: string,
  options: RunOptions & { env: Record<string, string>; signal: AbortSignal },
): Promise<CommandResult> {
  const { network = false, readOnly = false } = options;
  const env = {
    ...commandEnvironment(launcher.inside(host), toolchains),
    ...(network && setupEnvironment),
    ...options.env,
  };
  // For every command, since a later one can print what setup left in a file.
  const secrets = new Secrets(Object.values(setup.env));
  // Its library is slow to load, and most commands do not need it.
  const proxy = network ? (await import("./proxy.ts")).createProxy(setup.hosts) : null;
  const bridge = proxy && (await launcher.openBridge?.(host, proxy.accept, options.signal));
  const launch: Omit<Launch, "argv"> = {
    env,
    readOnly,
    trustedGit: false,
    ...(network && { secretEnv: setup.env, bridge: bridge?.address }),
  };
  try {
    const result = await runCommand(command, { ...options, secrets }, (argv) =>
      launcher.hostProcess(host, { ...launch, argv }),
    );
    const notes = [...(proxy?.refusals ?? [])].map((refusal) => `[${secrets.redact(refusal)}]\n`).join("");
    return notes === "" ? result : { ...result, output: `${result.output.trimEnd()}\n${notes}`.trimStart() };
  } finally {
    proxy?.close();
    await bridge?.close();
  }
}

/** All that a repository's command gets, apart from the repository's own variables. */
export function commandEnvironment(inside: WorkspacePaths, toolchains: Toolchains): Record<string, string> {
  return {
    ...toolchains.env,
    PATH: [`${inside.work}/.venv/bin`, `${inside.home}/.local/bin`, ...toolchains.searchPath].join(":"),
    HOME: inside.home,
    TMPDIR: inside.tmp,
    LANG: toolchains.locale,
    CI: "true",
    TERM: "dumb",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    // Corepack would otherwise edit package.json, and pick a package manager that may be too new for this Node.
    COREPACK_ENABLE_AUTO_PIN: "0",
    COREPACK_DEFAULT_TO_LATEST: "0",
  };
}

/** Added for commands with a network. */
export const setupEnvironment = {
  // npm's logs quote its arguments and URLs, and would stay in the home.
  npm_config_logs_max: "0",
  // Node 22 warns at every start that its use of the proxy is experimental. An older Node refuses `--disable-warning`.
  NODE_NO_WARNINGS: "1",
};
