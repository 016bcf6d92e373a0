import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { lstatSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import type { CommandResult } from "../run/command-result.ts";
import { Secrets } from "../text/secrets.ts";
import { quoteWord } from "../text/shell-word.ts";
import { type BackEnd, type Bridge, confinedPaths, type Mount, type WorkspacePaths } from "./launcher.ts";
import { boundedOutput } from "./output.ts";
import { proxyAddress } from "./proxy.ts";
import { commandEnvironment, offlineEnvironment, startScript } from "./run-command.ts";
import { type Program, SandboxError } from "./sandbox.ts";
import { supervise } from "./supervise.ts";

/** Runs a coding agent as a command would run. `env` holds the repository's own variables. */
export async function runProgram(
  { launcher, toolchains, setup, agentDirectory }: BackEnd,
  host: WorkspacePaths,
  program: Program,
  env: Record<string, string>,
): Promise<CommandResult> {
  const { services = [], timeoutMs, input, signal } = program;
  const installed = agentDirectory ? [agentDirectory] : [];
  const hidden = launcher.confines ? await hidingMounts(host, program.hides) : [];
  const mounts = [...installed.map((path) => ({ from: path, to: path })), ...hidden];
  const bridge = await (launcher.openBridge?.(host, program.accept, signal) ?? listenOnLoopback(program.accept));
  try {
    const inside = launcher.inside(host);
    const port = launcher.confines ? proxyAddress.port : Number(bridge.address);
    const { command, env: own } = program.start({ port, home: `${inside.home}/.agent-${randomUUID()}` });
    // In the command itself, so that nothing that the repository's setup left can come before them.
    const script = [
      ...installed.map((path) => `PATH=${quoteWord(`${path}/node_modules/.bin:${path}/bin`)}:$PATH`),
      ...Object.entries(own).map(([name, value]) => `export ${name}=${quoteWord(value)}`),
      command,
    ];
    const launched = launcher.hostProcess(host, {
      argv: ["/bin/bash", "--norc", "-c", startScript, "bash", script.join("\n"), ...services],
      env: { ...commandEnvironment(inside, toolchains), ...(launcher.confines && offlineEnvironment), ...env },
      readOnly: false,
      trustedGit: false,
      bridge: bridge.address,
      attached: { mounts },
    });
    const errors = boundedOutput(2 * 1024, 4 * 1024, new Secrets(Object.values(setup.env)));
    const start = performance.now();
    const exit = await supervise(launched, {
      timeoutMs,
      signal,
      input,
      onStdout: program.onOutput,
      onStderr: errors.add,
    });
    return { command, ...exit, durationMs: Math.round(performance.now() - start), output: errors.finish() };
  } finally {
    await bridge.close();
  }
}

/** Only the program has these mounts, so the folders stay as they are in its patch. */
async function hidingMounts(host: WorkspacePaths, names: string[]): Promise<Mount[]> {
  const empty = await mkdtemp(join(host.tmp, "empty-"));
  const layers = [host.work, ...(host.below ? [join(host.below, "work")] : [])];
  return names.flatMap((name) => {
    const found = layers.map((layer) => lstatSync(join(layer, name), { throwIfNoEntry: false })).find(Boolean);
    // A mount would follow it, to wherever the repository likes.
    if (found?.isSymbolicLink()) {
      throw new SandboxError(`\`${name}\` is a link, so its settings cannot be kept from the agent. Make it a folder.`);
    }
    return found?.isDirectory() ? [{ from: empty, to: `${confinedPaths.work}/${name}` }] : [];
  });
}

/** An unconfined program shares the server's loopback. The address is the port. */
async function listenOnLoopback(accept: Program["accept"]): Promise<Bridge> {
  const server = createServer({ allowHalfOpen: true }, accept);
  await once(server.listen(0, proxyAddress.host), "listening");
  return { address: String((server.address() as AddressInfo).port), close: async () => void server.close() };
}
