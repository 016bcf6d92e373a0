import { mkdir, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { createBubblewrap, systemPaths } from "./bubblewrap.ts";
import { runCanary } from "./canary.ts";
import { removeAbandoned } from "./directories.ts";
import type { BackEnd, SetupAccess } from "./launcher.ts";
import { defaultLimits, type Limits } from "./limits.ts";
import type { SandboxChoice } from "./sandbox.ts";
import { findToolchains, isWithin } from "./toolchains.ts";
import { unconfined } from "./unconfined.ts";
import { openWorkspace } from "./workspace.ts";

export type SandboxOptions = {
  wanted: "auto" | "bubblewrap" | "container" | "none";
  /** Holds the workspaces. */
  directory: string;
  /** Files and directories that no command may read, such as the data directory and the app's key. */
  secretPaths: string[];
  /** `none` has no limits. */
  limits?: Limits;
  /** By default, no private host and no variable. */
  setup?: SetupAccess;
};

const noneWarning = "PLANFIRST_SANDBOX=none runs commands with no protection, and suits trusted repositories only.";

const bubblewrapFix =
  "Install bubblewrap 0.8 or newer and git, and allow unprivileged user namespaces: Ubuntu 24.04 needs the " +
  "bwrap-userns-restrict AppArmor profile, and Docker's default security options forbid them. " +
  "If you lowered PLANFIRST_MAX_MEMORY_MB or PLANFIRST_MAX_PROCESSES, they may leave a command too little.";

/** Only `wanted: "none"` gives a sandbox that does not confine. */
export async function chooseSandbox(options: SandboxOptions): Promise<SandboxChoice> {
  const { wanted, secretPaths, limits = defaultLimits, setup = { hosts: [], env: {} } } = options;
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
    return tested(
      { launcher: unconfined, toolchains, directory, setup },
      (cause) => `Commands cannot run: ${cause}. Install bash and git.`,
    );
  }

  const system = systemPaths();
  const exposed = [...system, ...toolchains.paths.filter((path) => !system.some((root) => isWithin(root, path)))];
  const leak = await findLeak([...secretPaths, directory], exposed);
  if (leak !== null) return missing(leak);
  const launcher = await createBubblewrap(exposed, directory, limits);
  return tested(
    { launcher, toolchains, directory, setup },
    (cause) => `bubblewrap does not work here: ${cause}. ${bubblewrapFix} ${noneWarning}`,
  );
}

async function tested(backEnd: BackEnd, explain: (cause: string) => string): Promise<SandboxChoice> {
  const outcome = await runCanary(backEnd);
  if (outcome.kind === "cannot-run") return missing(explain(outcome.cause));
  if (outcome.kind === "breached") return missing(explain(`a test command could ${outcome.breaches.join(", and ")}`));
  const { name, confines } = backEnd.launcher;
  return { kind: "ready", sandbox: { name, confines, open: (checkout) => openWorkspace(backEnd, checkout) } };
}

function missing(reason: string): SandboxChoice {
  return { kind: "missing", reason };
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
