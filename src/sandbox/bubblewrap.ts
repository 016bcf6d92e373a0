import { existsSync, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import type { Launch, Launcher } from "./launcher.ts";
import { accountMounts, confinedPlaces as inside, type Mount, workspaceMounts } from "./layout.ts";
import { type Limits, processLimit, sizeLimits, temporaryBytes } from "./limits.ts";
import { behindBridge, openSocketBridge } from "./network/bridge.ts";
import { proxyEnvironment } from "./network/proxy-port.ts";

/** Not root, as which PostgreSQL refuses to run. */
const account = { uid: 1000, gid: 1000 };

const proxySocket = "/planfirst/proxy.sock";

const systemDirectories = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];

/** Never all of `/etc`, nor all of `ssl`, `pki` or `maven`, which hold keys and passwords too. */
const etcEntries = [
  ...["alternatives", "ld.so.cache", "nsswitch.conf", "hosts", "localtime", "os-release", "protocols", "services"],
  ...["ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"],
  ...["pki/ca-trust", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf"],
  ...["fonts", "mime.types", "php", "maven/m2.conf", "maven/logging"],
];

/** A descriptor that the server was started with would reach a command through every wall. */
const closeDescriptors = `for fd in /proc/self/fd/*; do fd=\${fd##*/}; ((fd < 3)) || exec {fd}>&-; done; exec "$@"`;

/**
 * In place of `--new-session`, which also takes the sandbox's first process out of the group that the server kills.
 * If bubblewrap is ended while it starts, before `--die-with-parent` applies, that process would live on.
 */
const newSession = "/usr/bin/setsid";

const isolation = [
  ...["--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent"],
  ...["--cap-drop", "ALL", "--uid", String(account.uid), "--gid", String(account.gid)],
  ...["--proc", "/proc", "--dev", "/dev"],
];

/** The parts of the host that programs need in order to run at all. */
export function systemPaths(): string[] {
  const runtimeSettings = readdirSync("/etc").filter((name) => /^(java|python3)/.test(name));
  const etc = [...etcEntries, ...runtimeSettings].map((entry) => join("/etc", entry));
  return [...systemDirectories, ...etc].filter((path) => existsSync(path));
}

/** `exposed` is all that a command sees of the host, read-only. `directory` receives two small files. */
export async function createBubblewrap(exposed: string[], directory: string, limits: Limits): Promise<Launcher> {
  const accountFiles = await accountMounts(directory, account);
  const mounts = [...temporaryMounts(limits), ...exposed.flatMap(expose), ...accountFiles.flatMap(bind)];
  const outer = ["/bin/bash", "--norc", "-c", closeDescriptors, "bash", ...sizeLimits(limits)];
  const inner = [newSession, ...processLimit(limits)];
  return {
    name: "bubblewrap",
    confines: true,
    inside: () => inside,
    openBridge: (host, accept) => openSocketBridge(host.tmp, accept),
    invocation: (host, launch) => ({
      argv: [
        ...[...outer, "bwrap", ...isolation, ...mounts, ...workspaceMounts(host, launch).flatMap(bind)],
        ...(launch.bridge ? bind({ from: launch.bridge, to: proxySocket }) : []),
        ...["--remount-ro", "/", "--chdir", inside.work, ...variables(launch), "--"],
        ...[...inner, ...(launch.bridge ? behindBridge(proxySocket, launch.argv) : launch.argv)],
      ],
      // The command inherits this. --clearenv would not hide it, since it stays in /proc/1/environ.
      env: { PATH: process.env.PATH ?? "/usr/bin:/bin", ...launch.secretEnv },
      cwd: "/",
    }),
  };
}

/** `/dev` is a tmpfs too, and takes no size. */
function temporaryMounts(limits: Limits): string[] {
  const size = String(temporaryBytes(limits));
  return [...[inside.tmp, "/dev/shm"].flatMap((path) => ["--size", size, "--tmpfs", path]), "--remount-ro", "/dev"];
}

function expose(path: string): string[] {
  const mergedIntoUsr = systemDirectories.includes(path) && lstatSync(path).isSymbolicLink();
  return mergedIntoUsr ? ["--symlink", readlinkSync(path), path] : ["--ro-bind-try", path, path];
}

function bind({ from, to, writable }: Mount): string[] {
  return [writable ? "--bind" : "--ro-bind", from, to];
}

function variables({ env, secretEnv = {}, bridge }: Launch): string[] {
  const open = Object.entries(env).filter(([name]) => !(name in secretEnv));
  const proxy = bridge ? Object.entries(proxyEnvironment(env.JAVA_TOOL_OPTIONS)) : [];
  return [...open, ...proxy].flatMap(([name, value]) => ["--setenv", name, value]);
}
