import { mkdir, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { createBubblewrap, systemPaths } from "./bubblewrap.ts";
import { createDirectories, removeAbandoned } from "./directories.ts";
import { commandEnvironment } from "./environment.ts";
import { runCommand } from "./run-command.ts";
import type { SandboxChoice } from "./sandbox.ts";
import { findToolchains, isWithin } from "./toolchains.ts";
import { unconfined } from "./unconfined.ts";
import { type BackEnd, openWorkspace } from "./workspace.ts";

export type SandboxOptions = {
  wanted: "auto" | "bubblewrap" | "container" | "none";
  /** Holds the workspaces. */
  directory: string;
  /** Files and directories that no command may read, such as the data directory and the app's key. */
  secretPaths: string[];
};

const noneWarning = "PLANFIRST_SANDBOX=none runs commands with no protection, and suits trusted repositories only.";

const bubblewrapFix =
  "Install bubblewrap 0.8 or newer and git, and allow unprivileged user namespaces: Ubuntu 24.04 needs the " +
  "bwrap-userns-restrict AppArmor profile, and Docker's default security options forbid them.";

/** Only `wanted: "none"` gives a sandbox that does not confine. */
export async function chooseSandbox({ wanted, secretPaths, ...options }: SandboxOptions): Promise<SandboxChoice> {
  if (wanted === "container") {
    return missing("This version has only the bubblewrap sandbox. Set PLANFIRST_SANDBOX to auto or bubblewrap.");
  }
  if (wanted !== "none" && process.platform !== "linux") {
    return missing(`The bubblewrap sandbox needs Linux. Run planfirst there. ${noneWarning}`);
  }
  keepInspectorClosed();
  await mkdir(options.directory, { recursive: true, mode: 0o700 });
  const directory = await realpath(options.directory);
  await removeAbandoned(directory);
  const toolchains = findToolchains({ home: homedir(), nodePath: process.execPath, env: process.env });

  if (wanted === "none") {
    const backEnd = { launcher: unconfined, toolchains, directory };
    const failure = await canaryFailure(backEnd);
    return failure === null ? ready(backEnd) : missing(`Commands cannot run: ${failure}. Install bash and git.`);
  }

  const system = systemPaths();
  const exposed = [...system, ...toolchains.paths.filter((path) => !system.some((root) => isWithin(root, path)))];
  const leak = await findLeak([...secretPaths, directory], exposed);
  if (leak !== null) return missing(leak);
  const backEnd = { launcher: await createBubblewrap(exposed, directory), toolchains, directory };
  const failure = await canaryFailure(backEnd);
  if (failure !== null) return missing(`bubblewrap does not work here: ${failure}. ${bubblewrapFix} ${noneWarning}`);
  return ready(backEnd);
}

function ready(backEnd: BackEnd): SandboxChoice {
  const { name, confines } = backEnd.launcher;
  return { kind: "ready", sandbox: { name, confines, open: (checkout) => openWorkspace(backEnd, checkout) } };
}

function missing(reason: string): SandboxChoice {
  return { kind: "missing", reason };
}

/** An installed bubblewrap can still be forbidden to make namespaces, so the only test is to run a command. */
async function canaryFailure({ launcher, toolchains, directory }: BackEnd): Promise<string | null> {
  const { places, remove } = await createDirectories(directory);
  try {
    const host = { ...places, objects: places.tmp };
    const env = commandEnvironment(launcher.inside(host), toolchains);
    const options = { timeoutMs: 30_000, signal: new AbortController().signal };
    const result = await runCommand("git --version", options, (argv) =>
      launcher.invocation(host, { argv, env, readOnly: true, network: false, ledger: false }),
    );
    if (result.exitCode === 0) return null;
    const messages = result.output.split("\n").filter((line) => line !== "" && !line.startsWith("[output of"));
    return messages.join(" ").replace(/\.$/, "") || "a test command did not finish";
  } finally {
    await remove();
  }
}

async function findLeak(secrets: string[], exposed: string[]): Promise<string | null> {
  const realExposed = await Promise.all(exposed.map(realLocation));
  for (const secret of secrets) {
    const location = await realLocation(resolve(secret));
    const root = realExposed.find((path) => isWithin(path, location));
    if (root !== undefined) return `${secret} is inside ${root}, which sandboxed commands can read. Move it elsewhere.`;
  }
  return null;
}

/** Resolves links as far as the path exists. */
function realLocation(path: string): Promise<string> {
  return realpath(path).catch(async () => join(await realLocation(dirname(path)), basename(path)));
}

/** By default SIGUSR1 opens Node's inspector, which would hand the server's memory to whoever can connect. */
function keepInspectorClosed(): void {
  if (process.listenerCount("SIGUSR1") === 0) process.on("SIGUSR1", () => {});
}
