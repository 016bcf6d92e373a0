import type { CommandResult } from "../run/command-result.ts";
import { Secrets } from "../text/secrets.ts";
import { commandEnvironment, setupEnvironment } from "./environment.ts";
import type { BackEnd, Launch, Places } from "./launcher.ts";
import { runCommand } from "./run-command.ts";
import type { RunOptions } from "./sandbox.ts";

/** Gives a command what its options entitle it to. `env` holds the repository's own variables. */
export async function runInWorkspace(
  { launcher, toolchains, setup }: BackEnd,
  host: Places,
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
  const proxy = network ? (await import("./network/proxy.ts")).createProxy(setup.hosts) : null;
  const bridge = proxy && (await launcher.openBridge?.(host, proxy.accept, options.signal));
  const launch: Omit<Launch, "argv"> = {
    env,
    readOnly,
    ledger: false,
    ...(network && { secretEnv: setup.env, bridge: bridge?.address }),
  };
  try {
    const result = await runCommand(command, { ...options, secrets }, (argv) =>
      launcher.invocation(host, { ...launch, argv }),
    );
    const notes = [...(proxy?.refusals ?? [])].map((refusal) => `[${secrets.redact(refusal)}]\n`).join("");
    return notes === "" ? result : { ...result, output: `${result.output.trimEnd()}\n${notes}`.trimStart() };
  } finally {
    proxy?.close();
    await bridge?.close();
  }
}
