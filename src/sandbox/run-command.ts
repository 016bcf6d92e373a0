import type { CommandResult } from "../run/command-result.ts";
import { Secrets } from "../text/secrets.ts";
import type { BackEnd, Launch, Launcher, WorkspacePaths } from "./launcher.ts";
import { boundedOutput } from "./output.ts";
import { createProxy, proxyEnvironment } from "./proxy.ts";
import type { Checkout, RunOptions } from "./sandbox.ts";
import { supervise } from "./supervise.ts";
import type { Toolchains } from "./toolchains.ts";

/** Added for commands with a network. A CI's steps run as they are written, so they get the files that GitHub gives. */
const setupEnvironment = ({ work, home, tmp }: WorkspacePaths): Record<string, string> => ({
  GITHUB_WORKSPACE: work,
  GITHUB_ENV: `${home}/.setup-env`,
  GITHUB_PATH: `${home}/.setup-path`,
  GITHUB_OUTPUT: "/dev/null",
  RUNNER_TEMP: tmp,
  npm_config_prefix: `${home}/.local`,
  // npm's logs quote its arguments and URLs, and would stay in the home.
  npm_config_logs_max: "0",
  // Node 22 warns at every start that its use of the proxy is experimental. An older Node refuses `--disable-warning`.
  NODE_NO_WARNINGS: "1",
});

/** Added for commands without one. These tools would otherwise ask their registry before they use what is installed. */
export const offlineEnvironment = {
  CARGO_NET_OFFLINE: "true",
  GOPROXY: "off",
  MAVEN_ARGS: "--offline",
  UV_NO_SYNC: "1",
};

/** Linux allows one argument 128 KiB. */
const maxCommandBytes = 120_000;

/**
 * Services print to standard error.
 * Services get two seconds to return, as `pg_ctl start` does when it is ready. One that stays in the foreground is
 * taken to be up by then.
 */
export const startScript = `
command=$1; shift
[ ! -f ~/.setup-env ] || while IFS= read -r line; do export "\${line:-=}" 2> /dev/null; done < ~/.setup-env
[ ! -f ~/.setup-path ] || while IFS= read -r line; do PATH=$line:$PATH; done < ~/.setup-path
for service; do "$BASH" -o pipefail -c "$service" >&2 & done
for ((waits = 0; $# > 0 && waits < 40; waits++)); do
  [ -n "$(jobs -pr)" ] || break
  sleep 0.05
done
exec "$BASH" -o pipefail -c "$command" bash`;

/**
 * Node gives a child sockets, and on Linux `echo > /dev/stderr` fails on a socket. This puts real pipes in between.
 * The relays ignore the SIGTERM that ends the group, so that they deliver the last of the output.
 */
const relayScript = `trap '' TERM; exec > >(exec cat) 2> >(exec cat >&2); trap - TERM; exec "$@"`;

/** Runs one of a repository's commands. `env` holds the repository's own variables. */
export async function runCommand(
  { launcher, toolchains, setup }: BackEnd,
  host: WorkspacePaths,
  command: string,
  options: RunOptions & Pick<Checkout, "env" | "signal" | "onRefusal">,
): Promise<CommandResult> {
  const { network = false, readOnly = false, services = [], timeoutMs, signal } = options;
  if ([command, ...services].some((text) => text.includes("\0") || Buffer.byteLength(text) > maxCommandBytes)) {
    const output = `A command has at most ${maxCommandBytes} bytes, and no NUL. Put long text in a file.\n`;
    return { command, exitCode: 126, timedOut: false, durationMs: 0, output };
  }

  // Hidden for every command, since a later one can print what setup left in a file.
  const secrets = new Secrets(Object.values(setup.env));
  const commandOutput = boundedOutput(8 * 1024, 22 * 1024, secrets);
  const serviceOutput = boundedOutput(1024, 3 * 1024, secrets);
  const proxy = network ? createProxy(setup.hosts, (reason) => options.onRefusal?.(secrets.redact(reason))) : null;
  const bridge = proxy && (await launcher.openBridge?.(host, proxy.accept, signal));
  try {
    const inside = launcher.inside(host);
    const own = commandEnvironment(inside, toolchains);
    const variables = network
      ? withNetwork({ ...own, ...setupEnvironment(inside), ...options.env }, setup.env, bridge?.address)
      : { env: { ...own, ...(launcher.confines && offlineEnvironment), ...options.env } };
    const argv = ["/bin/bash", "-c", `${startScript} 2>&1`, "bash", command, ...services];
    const launched = launcher.hostProcess(host, { argv, readOnly, trustedGit: false, ...variables });
    const start = performance.now();
    const relayed = { ...launched, argv: ["/bin/bash", "--norc", "-c", relayScript, "bash", ...launched.argv] };
    const exit = await supervise(relayed, {
      timeoutMs,
      signal,
      onStdout: commandOutput.add,
      onStderr: serviceOutput.add,
    });
    const durationMs = Math.round(performance.now() - start);

    // The command's output comes last, because a check shows the end.
    const background = exit.exitCode === 0 ? "" : serviceOutput.finish().trimEnd();
    const source = services.length > 0 ? "services" : "sandbox";
    const preface = background === "" ? "" : `[output of the ${source}]\n${background}\n[output of the command]\n`;
    const output = preface + commandOutput.finish();
    const causes = [...(proxy?.refusals ?? []), ...(exit.exitCode === 0 ? [] : memoryNote(output, launcher))];
    const notes = causes.map((cause) => `[${secrets.redact(cause)}]\n`).join("");
    return { command, ...exit, durationMs, output: notes ? `${output.trimEnd()}\n${notes}`.trimStart() : output };
  } finally {
    proxy?.close();
    await bridge?.close();
  }
}

/** A program does not know that it was the sandbox which refused it memory. */
function memoryNote(output: string, { memoryMb }: Launcher): string[] {
  const ranOut = /out ?of ?memory|allocation (of .* )?failed|cannot allocate memory|memory exhausted|MemoryError/i.test(
    output,
  );
  return memoryMb && ranOut
    ? [`Each process here may use ${memoryMb} MB of memory. The server's operator can raise PLANFIRST_MAX_MEMORY_MB.`]
    : [];
}

/** The proxy's variables win over the operator's, and those over the repository's. */
function withNetwork(
  env: Launch["env"],
  operator: Launch["env"],
  bridge?: string,
): Pick<Launch, "env" | "secretEnv" | "bridge"> {
  const proxy = bridge ? proxyEnvironment(env.JAVA_TOOL_OPTIONS) : {};
  const without = (all: Launch["env"], taken: Launch["env"]): Launch["env"] =>
    Object.fromEntries(Object.entries(all).filter(([name]) => !Object.hasOwn(taken, name)));
  return { env: { ...without(env, operator), ...proxy }, secretEnv: without(operator, proxy), bridge };
}

/** All that a repository's command gets, apart from the repository's own variables. */
export function commandEnvironment(inside: WorkspacePaths, toolchains: Toolchains): Record<string, string> {
  const homeBins = [".local/bin", "go/bin", ".cargo/bin"].map((bin) => `${inside.home}/${bin}`);
  return {
    ...toolchains.env,
    PATH: [`${inside.work}/.venv/bin`, ...homeBins, ...toolchains.searchPath].join(":"),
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
