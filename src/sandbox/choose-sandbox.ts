import { mkdir, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { defaultImage } from "../config/sandbox-settings.ts";
import { createBubblewrap, systemPaths } from "./bubblewrap.ts";
import { SetupCache } from "./cache/setup-cache.ts";
import { canaryProblem } from "./canary.ts";
import type { ContainerSettings } from "./container/container-sandbox.ts";
import { removeAbandoned } from "./directories.ts";
import { type BackEnd, defaultLimits, type Launcher, type ResourceLimits, type SetupAccess } from "./launcher.ts";
import type { SandboxChoice } from "./sandbox.ts";
import { findToolchains, isWithin, type Toolchains } from "./toolchains.ts";
import { openWorkspace } from "./workspace.ts";

export type SandboxOptions = {
  wanted: "auto" | "bubblewrap" | "container" | "none";
  /** Holds the workspaces. */
  directory: string;
  /** Files and directories that no command may read, such as the data directory and the app's key. */
  secretPaths: string[];
  /** `none` has no limits. */
  limits?: ResourceLimits;
  /** By default, no private host and no variable. */
  setup?: SetupAccess;
  container?: ContainerSettings;
};

type Settled = Required<SandboxOptions> & { cache: SetupCache };

const noneWarning = "PLANFIRST_SANDBOX=none runs commands with no protection, and suits trusted repositories only.";

const bubblewrapFix =
  "Install bubblewrap 0.8 or newer and git, and allow unprivileged user namespaces: Ubuntu 24.04 needs the " +
  "bwrap-userns-restrict AppArmor profile, and Docker's default security options forbid them. " +
  "If you lowered PLANFIRST_MAX_MEMORY_MB or PLANFIRST_MAX_PROCESSES, they may leave a command too little.";

/** Only `wanted: "none"` gives a sandbox that does not confine. */
export async function chooseSandbox(options: SandboxOptions): Promise<SandboxChoice> {
  const { wanted, limits = defaultLimits, setup = { hosts: [], env: {} } } = options;
  const { container = { image: defaultImage } } = options;
  keepInspectorClosed();
  await mkdir(options.directory, { recursive: true, mode: 0o700 });
  const directory = await realpath(options.directory);
  const cache = new SetupCache(directory);
  const choice = await firstThatWorks({ ...options, directory, limits, setup, container, cache });
  // Only now, when no container that a dead server left can still be writing there.
  await removeAbandoned(directory);
  await cache.removeAbandoned();
  if (choice.kind === "ready" || wanted === "none") return choice;
  return { ...choice, reason: `${choice.reason} ${noneWarning}` };
}

async function firstThatWorks(options: Settled): Promise<SandboxChoice> {
  const { wanted, directory, limits, setup, container, cache } = options;
  const chooseContainer = async (): Promise<SandboxChoice> => {
    const { chooseContainerSandbox } = await import("./container/container-sandbox.ts");
    return chooseContainerSandbox({ ...container, directory, limits, setup, cache });
  };
  if (wanted === "none") return chooseNone(options);
  if (wanted === "container" || (wanted === "auto" && process.platform !== "linux")) return chooseContainer();

  const first = await chooseBubblewrap(options);
  if (first.kind === "ready" || wanted === "bubblewrap") return first;
  const second = await chooseContainer();
  return second.kind === "ready"
    ? second
    : { ...second, reason: `${first.reason} Or use a container. ${second.reason}` };
}

function chooseNone({ directory, setup, cache }: Settled): Promise<SandboxChoice> {
  return tested(
    { launcher: unconfined, toolchains: hostToolchains(), directory, setup },
    cache,
    (cause) => `Commands cannot run: ${cause}. Install bash and git.`,
  );
}

async function chooseBubblewrap({ directory, secretPaths, limits, setup, cache }: Settled): Promise<SandboxChoice> {
  if (process.platform !== "linux") return missing("bubblewrap needs Linux. Set PLANFIRST_SANDBOX to container.");
  const toolchains = hostToolchains();
  const system = systemPaths();
  const exposed = [...system, ...toolchains.paths.filter((path) => !system.some((root) => isWithin(root, path)))];
  const leak = await findLeak([...secretPaths, directory], exposed);
  if (leak !== null) return missing(leak);
  const launcher = await createBubblewrap(exposed, directory, limits);
  return tested(
    { launcher, toolchains, directory, setup },
    cache,
    (cause) => `bubblewrap does not work here: ${cause}. ${bubblewrapFix}`,
  );
}

function hostToolchains(): Toolchains {
  return findToolchains({ home: homedir(), nodePath: process.execPath, env: process.env });
}

async function tested(backEnd: BackEnd, cache: SetupCache, explain: (cause: string) => string): Promise<SandboxChoice> {
  const problem = await canaryProblem(backEnd);
  if (problem !== null) return missing(explain(problem));
  const { name, confines } = backEnd.launcher;
  return { kind: "ready", sandbox: { name, confines, open: (checkout) => openWorkspace(backEnd, checkout, cache) } };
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

/** Runs commands as the server's own user, with all of that user's access. */
export const unconfined: Launcher = {
  name: "none",
  confines: false,
  inside: (host) => host,
  hostProcess: (host, { argv, env, secretEnv }) => ({ argv, env: { ...env, ...secretEnv }, cwd: host.work }),
};
