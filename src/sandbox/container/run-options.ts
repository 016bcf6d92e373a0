import type { Account, Mount } from "../layout.ts";
import { type Limits, temporaryBytes, withinOwn } from "../limits.ts";
import type { EngineTraits } from "./engine.ts";

const isolation = [
  ...["--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--ipc=private", "--no-healthcheck"],
  // SELinux would refuse every mount, short of relabelling the server's clones.
  "--security-opt=label=disable",
  // Output can be endless, and is not yet redacted.
  "--log-driver=none",
];

/** Docker's client fills these from its own settings, passwords included, unless they are given. */
const clientProxies = ["HTTP", "HTTPS", "FTP", "ALL", "NO"].flatMap((scheme) => [
  `${scheme}_PROXY`,
  `${scheme.toLowerCase()}_proxy`,
]);

/** The account that is the server's own on the host, so that the server can remove whatever a command writes. */
export function accountInside({ kind, rootless }: EngineTraits, server: Account): Account {
  if (!rootless) return server;
  return kind === "podman" ? { uid: 1000, gid: 1000 } : { uid: 0, gid: 0 };
}

/** The walls of every container. It has no network but its own loopback, or that of the container `beside`. */
export function confinement(engine: EngineTraits, account: Account, limits: Limits, beside?: string): string[] {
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
  const byName = [...secretNames, ...clientProxies.filter((name) => !(name in env))];
  const byValue = Object.entries(env).filter(([name]) => !secretNames.includes(name));
  return [...byName, ...byValue.map(([name, value]) => `${name}=${value}`)].map((variable) => `--env=${variable}`);
}
