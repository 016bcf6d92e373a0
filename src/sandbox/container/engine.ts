import { createHash, randomBytes } from "node:crypto";
import { execa } from "execa";
import { z } from "zod";
import { parseJsonAs } from "../../text/json.ts";
import { isAbandoned, ownPrefix } from "../directories.ts";
import type { HostProcess, Mount, UnixAccount } from "../launcher.ts";
import { type ResourceLimits, temporaryBytes, withinOwn } from "../limits.ts";

export const engineNames = ["podman", "docker"] as const;

export type EngineName = (typeof engineNames)[number];

/** What the arguments of a container depend on. */
export type EngineTraits = {
  /** Not always the program's name: Podman can be installed as `docker`. */
  kind: EngineName;
  rootless: boolean;
  /** Whether it has a cgroup with which to count a container's processes. */
  countsProcesses: boolean;
};

export type ContainerEngine = EngineTraits & { program: EngineName };

type EngineFailure = { kind: "failed"; cause: string };

type EngineAnswer = { kind: "answered"; stdout: string } | EngineFailure;

const answerWithinMs = 60_000;

/** How a client finds its engine. No other variable is passed, since Podman hands proxy settings to containers. */
const clientVariable =
  /^(PATH|HOME|USER|TMPDIR|SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|(XDG|DOCKER|PODMAN|CONTAINERS?)_\w+)$/;

const podmanInfo = z
  .object({
    host: z.object({ cgroupControllers: z.array(z.string()).nullish(), security: z.object({ rootless: z.boolean() }) }),
  })
  .transform(({ host }): EngineTraits => {
    const countsProcesses = host.cgroupControllers?.includes("pids") ?? false;
    return { kind: "podman", rootless: host.security.rootless, countsProcesses };
  });

const dockerInfo = z
  .object({ ServerVersion: z.string().min(1), SecurityOptions: z.array(z.string()).nullish(), PidsLimit: z.boolean() })
  .transform((info): EngineTraits => {
    const rootless = info.SecurityOptions?.includes("name=rootless") ?? false;
    return { kind: "docker", rootless, countsProcesses: info.PidsLimit };
  });

export async function findEngine(
  program: EngineName,
): Promise<{ kind: "found"; engine: ContainerEngine } | EngineFailure> {
  const answer = await ask(program, ["info", "--format", "{{json .}}"]);
  if (answer.kind === "failed") return answer;
  const traits = parseJsonAs(z.union([podmanInfo, dockerInfo]), answer.stdout);
  if (traits === null) return { kind: "failed", cause: `\`${program} info\` describes no running engine` };
  return { kind: "found", engine: { ...traits, program } };
}

export async function ask(program: EngineName, args: string[]): Promise<EngineAnswer> {
  const options = { env: clientEnvironment(), extendEnv: false, timeout: answerWithinMs, reject: false };
  const result = await execa(program, args, { ...options, stdin: "ignore" });
  const { failed, code, timedOut, stdout, stderr, exitCode } = result;
  if (!failed) return { kind: "answered", stdout };
  if (code === "ENOENT") return { kind: "failed", cause: "it is not installed" };
  return { kind: "failed", cause: timedOut ? "it does not answer" : asClause(stderr) || `exit code ${exitCode}` };
}

function clientEnvironment(): Record<string, string> {
  const variables = Object.entries(process.env).filter(([name]) => clientVariable.test(name));
  return Object.fromEntries(variables.map(([name, value = ""]) => [name, value]));
}

/** A client's error message, shaped to stand inside a sentence. */
export function asClause(stderr: string): string {
  return stderr.trim().replace(/\s+/g, " ").replace(/[.?]$/, "").slice(-500);
}

export type ContainerSpec = {
  /** An image's id. The engine would take some names for files to load. */
  image: string;
  argv: string[];
  options?: string[];
  /** The container whose loopback this one shares. */
  beside?: string;
};

const namePrefix = "planfirst-";

/** The containers of the workspaces in one directory. Each runs one process, and goes when that ends. */
export type Containers = ReturnType<typeof containersIn>;

export function containersIn(directory: string, engine: ContainerEngine, limits: ResourceLimits) {
  const account = accountInside(engine, { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 });
  const label = directoryLabel(directory);
  // A failure is left to the next start: the container is gone already, or the engine is down.
  const remove = (name: string): Promise<EngineAnswer> => ask(engine.program, ["rm", "--force", "--volumes", name]);

  function hostProcess({ image, argv, options = [], beside }: ContainerSpec): HostProcess & { name: string } {
    const [program, ...args] = argv;
    const name = `${namePrefix}${ownPrefix}${randomBytes(6).toString("hex")}`;
    const run = [
      ...[engine.program, "run", "--rm", "--interactive", "--pull=never", "--stop-timeout=0"],
      ...[`--name=${name}`, `--label=${label}`, ...confinement(engine, account, limits, beside)],
      ...[...options, `--entrypoint=${program}`, image, ...args],
    ];
    return { name, argv: run, env: clientEnvironment(), cwd: "/", removeContainer: () => remove(name) };
  }

  /** Removes those that a server left when it died. */
  async function removeAbandoned(): Promise<void> {
    const listed = await ask(engine.program, ["ps", "--all", `--filter=label=${label}`, "--format={{.Names}}"]);
    const names = listed.kind === "answered" ? listed.stdout.split("\n") : [];
    for (const name of names) if (isAbandoned(name.slice(namePrefix.length))) await remove(name);
  }

  return { engine, account, limits, hostProcess, removeAbandoned };
}

export function directoryLabel(directory: string): string {
  return `planfirst.workspaces=${createHash("sha256").update(directory).digest("hex").slice(0, 16)}`;
}

const isolation = [
  ...["--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--ipc=private", "--no-healthcheck"],
  // SELinux would refuse every mount, short of relabelling the server's clones.
  "--security-opt=label=disable",
  // Output can be endless, and is not yet redacted.
  "--log-driver=none",
];

/** Docker's client fills these from its own settings, passwords included, unless they are given. */
const clientProxies = ["HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY", "NO_PROXY"];

/** The account that is the server's own on the host, so that the server can remove whatever a command writes. */
export function accountInside({ kind, rootless }: EngineTraits, server: UnixAccount): UnixAccount {
  if (!rootless) return server;
  return kind === "podman" ? { uid: 1000, gid: 1000 } : { uid: 0, gid: 0 };
}

/** What confines every container. It has no network but its own loopback, or that of the container `beside`. */
export function confinement(
  engine: EngineTraits,
  account: UnixAccount,
  limits: ResourceLimits,
  beside?: string,
): string[] {
  const { uid, gid } = account;
  const temporary = `rw,exec,nosuid,nodev,mode=1777,size=${temporaryBytes(limits)}`;
  const shared = beside && `container:${beside}`;
  return [
    ...[...isolation, `--network=${shared ?? "none"}`, `--user=${uid}:${gid}`],
    ...[`--tmpfs=/tmp:${temporary}`, `--tmpfs=/dev/shm:${temporary}`],
    ...(engine.countsProcesses ? [`--pids-limit=${limits.processes}`] : []),
    ...(engine.kind === "podman" ? podmanOptions() : []),
    ...(engine.kind === "podman" && engine.rootless ? [`--userns=${shared ?? `keep-id:uid=${uid},gid=${gid}`}`] : []),
  ];
}

/** Podman asks for higher limits than the server may be able to give, and then no container starts. */
function podmanOptions(): string[] {
  // Podman lowers its own limit on processes to the kernel's pid_max, whose smallest default this is.
  const most = { nproc: withinOwn("processes", 2 ** 15), nofile: withinOwn("open files", 2 ** 20) };
  const limits = Object.entries(most).map(([name, limit]) => `--ulimit=${name}=${limit}:${limit}`);
  return ["--read-only-tmpfs=false", "--image-volume=ignore", ...(process.platform === "linux" ? limits : [])];
}

/** The option is a line of CSV, and a path can hold commas and quotes. */
export function mountOption({ from, to, writable }: Mount): string {
  return `--mount=type=bind,"source=${from.replaceAll('"', '""')}",target=${to}${writable ? "" : ",readonly"}`;
}

/** A name without a value takes the client's, if it has one. That keeps `secretNames` out of the process list. */
export function variableOptions(env: Record<string, string>, secretNames: string[]): string[] {
  const unset = clientProxies.flatMap((name) => [name, name.toLowerCase()]).filter((name) => !(name in env));
  const byValue = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  return [...secretNames, ...unset, ...byValue].map((variable) => `--env=${variable}`);
}
