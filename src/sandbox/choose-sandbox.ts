import { mkdir, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { defaultImage } from "../config/sandbox-settings.ts";
import { createBubblewrap, systemPaths } from "./bubblewrap.ts";
import { canaryProblem } from "./canary.ts";
import { type ContainerSettings, chooseContainerSandbox } from "./container/container-sandbox.ts";
import { removeAbandoned } from "./directories.ts";
import type { Launcher, SetupAccess } from "./launcher.ts";
import { defaultLimits, type ResourceLimits } from "./limits.ts";
import type { SandboxChoice } from "./sandbox.ts";
import { workspaceOpener } from "./set-up.ts";
import { findToolchains, isWithin } from "./toolchains.ts";

export type SandboxOptions = {
  wanted: "auto" | "bubblewrap" | "container" | "none";
  /** Holds the workspaces. */
  directory: string;
  /** Holds the toolchains that the app installs. By default a folder of `directory`. */
  toolchainDirectory?: string;
  /** Where the operator installed a coding agent, which alone can read it. */
  agentDirectory?: string;
  /** Files and directories that no command may read, such as the data directory and the app's key. */
  secretPaths: string[];
  /** `none` has no limits. */
  limits?: ResourceLimits;
  /** By default, no private host and no variable. */
  setup?: SetupAccess;
  container?: ContainerSettings;
};

type ResolvedOptions = SandboxOptions & Required<Omit<SandboxOptions, "agentDirectory">>;

const noneWarning = "PLANFIRST_SANDBOX=none runs commands with no protection, and suits trusted repositories only.";

const bubblewrapFix =
  "Install bubblewrap 0.8 or newer and git, and allow unprivileged user namespaces: Ubuntu 24.04 needs the " +
  "bwrap-userns-restrict AppArmor profile, and Docker's default security options forbid them. " +
  "If you lowered PLANFIRST_MAX_MEMORY_MB or PLANFIRST_MAX_PROCESSES, they may leave a command too little.";

/** Only `wanted: "none"` gives a sandbox that does not confine. */
export async function chooseSandbox(options: SandboxOptions): Promise<SandboxChoice> {
  const { wanted, limits = defaultLimits, setup = { hosts: [], env: {} } } = options;
  const { container = { image: defaultImage } } = options;
  // By default SIGUSR1 opens Node's inspector, which would hand the server's memory to whoever can connect.
  if (process.listenerCount("SIGUSR1") === 0) process.on("SIGUSR1", () => {});
  await mkdir(options.directory, { recursive: true, mode: 0o700 });
  const directory = await realpath(options.directory);
  const { toolchainDirectory = join(directory, "toolchains") } = options;
  await mkdir(toolchainDirectory, { recursive: true });
  const choice = await firstThatWorks({ ...options, directory, toolchainDirectory, limits, setup, container });
  // Only now, when no container that a dead server left can still be writing there.
  // Release 0.1.0 kept its installs in `setups`.
  for (const parent of [directory, toolchainDirectory, join(directory, "setups")]) await removeAbandoned(parent);
  if (choice.kind === "ready" || wanted === "none") return choice;
  return { ...choice, reason: `${choice.reason} ${noneWarning}` };
}

async function firstThatWorks(options: ResolvedOptions): Promise<SandboxChoice> {
  const { wanted, secretPaths, directory, agentDirectory } = options;
  const leak = agentDirectory && (await findLeak([...secretPaths, directory], [agentDirectory]));
  if (leak) return missing(leak);
  const chooseContainer = (): Promise<SandboxChoice> => chooseContainerSandbox({ ...options, ...options.container });
  if (wanted === "container" || (wanted === "auto" && process.platform !== "linux")) return chooseContainer();

  const first = await chooseOnHost(options);
  if (first.kind === "ready" || wanted !== "auto") return first;
  const second = await chooseContainer();
  if (second.kind === "ready") return second;
  return { ...second, reason: `${first.reason} Or use a container. ${second.reason}` };
}

/** Runs commands as the server's own user, with all of that user's access. */
const unconfined: Launcher = {
  name: "none",
  confines: false,
  inside: (host) => host,
  hostProcess: (host, { argv, env, secretEnv }) => ({ argv, env: { ...env, ...secretEnv }, cwd: host.work }),
};

/** Bubblewrap, or no confinement if that is wanted. Both use the host's own toolchains. */
async function chooseOnHost(options: ResolvedOptions): Promise<SandboxChoice> {
  const { wanted, directory, toolchainDirectory, agentDirectory, secretPaths, limits, setup } = options;
  const toolchains = findToolchains({ home: homedir(), nodePath: process.execPath, env: process.env });
  let launcher = unconfined;
  if (wanted !== "none") {
    if (process.platform !== "linux") return missing("bubblewrap needs Linux. Set PLANFIRST_SANDBOX to container.");
    const system = systemPaths();
    const exposed = [...system, ...toolchains.paths.filter((path) => !system.some((root) => isWithin(root, path)))];
    const leak = await findLeak([...secretPaths, directory], exposed);
    if (leak !== null) return missing(leak);
    launcher = await createBubblewrap(exposed, directory, limits);
  }

  const backEnd = { launcher, toolchains, directory, toolchainDirectory, agentDirectory, setup };
  const { name, confines } = launcher;
  const problem = await canaryProblem(backEnd);
  if (problem !== null && confines) return missing(`bubblewrap does not work here: ${problem}. ${bubblewrapFix}`);
  if (problem !== null) return missing(`Commands cannot run: ${problem}. Install bash and git.`);
  const open = workspaceOpener();
  return { kind: "ready", sandbox: { name, confines, open: (checkout) => open(backEnd, checkout) } };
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
