import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, lstatSync, mkdtempSync, readdirSync, readlinkSync } from "node:fs";
import { mkdir, open, readFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import type { GitOutput } from "../git/run-git.ts";
import { createDirectories } from "./directories.ts";
import { accountMounts, type Bridge, confinedPaths, type Launcher, type Mount, workspaceMounts } from "./launcher.ts";
import { type ResourceLimits, sizeLimits, temporaryBytes, withinOwn } from "./limits.ts";
import { maxConnections, proxyAddress } from "./proxy.ts";
import { runScript, succeeded } from "./supervise.ts";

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

/** A descriptor that the server was started with would be inherited by a command, whatever the namespaces. */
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
export async function createBubblewrap(
  exposed: string[],
  directory: string,
  limits: ResourceLimits,
): Promise<Launcher> {
  const accountFiles = await accountMounts(directory, account);
  const tmpfs = (path: string): string[] => ["--size", String(temporaryBytes(limits)), "--tmpfs", path];
  // `/dev` is a tmpfs too, whose size cannot be limited, so it is read-only.
  const temporary = [...tmpfs(confinedPaths.tmp), ...tmpfs("/dev/shm"), "--remount-ro", "/dev"];
  const mounts = [...temporary, ...exposed.flatMap(expose), ...accountFiles.flatMap(bind)];
  const outer = ["/bin/bash", "--norc", "-c", `${sizeLimits(limits)} || exit; ${closeDescriptors}`, "bash"];
  // Set inside the user namespace, where only the command's own processes count. Linux exempts a server that is root.
  const inner = [newSession, "/usr/bin/prlimit", `--nproc=${withinOwn("processes", limits.processes)}`, "--"];
  let overlays: Promise<boolean> | undefined;
  const launcher: Launcher = {
    name: "bubblewrap",
    confines: true,
    canOverlay: () => (overlays ??= overlayWorks(launcher, directory)),
    memoryMb: limits.memoryMb,
    inside: () => confinedPaths,
    openBridge: (host, accept) => openSocketBridge(host.tmp, accept),
    hostProcess: (host, launch) => ({
      argv: [
        ...[...outer, "bwrap", ...isolation, ...mounts, ...workspaceMounts(host, launch).flatMap(bind)],
        ...(launch.bridge ? bind({ from: launch.bridge, to: proxySocket }) : []),
        ...["--remount-ro", "/", "--chdir", confinedPaths.work],
        ...Object.entries(launch.env).flatMap(([name, value]) => ["--setenv", name, value]),
        ...["--", ...inner, ...(launch.bridge ? behindBridge(proxySocket, launch.argv) : launch.argv)],
      ],
      // The command inherits this. --clearenv would not hide it, since it stays in /proc/1/environ.
      env: { PATH: process.env.PATH ?? "/usr/bin:/bin", ...launch.secretEnv },
      cwd: "/",
    }),
  };
  return launcher;
}

function expose(path: string): string[] {
  const mergedIntoUsr = systemDirectories.includes(path) && lstatSync(path).isSymbolicLink();
  return mergedIntoUsr ? ["--symlink", readlinkSync(path), path] : ["--ro-bind-try", path, path];
}

function bind({ from, to, writable, below }: Mount): string[] {
  if (!below) return [writable ? "--bind" : "--ro-bind", from, to];
  if (!writable) return ["--overlay-src", below, "--overlay-src", from, "--ro-overlay", to];
  // The kernel needs an empty directory beside `from`, and clears it at each mount, so mounts cannot share one.
  return ["--overlay-src", below, "--overlay", from, mkdtempSync(`${from}-overlay-`), to];
}

/** That takes bubblewrap 0.11, Linux 5.11 and a file system with extended attributes. */
async function overlayWorks(launcher: Launcher, directory: string): Promise<boolean> {
  // With the index on, Linux refuses a mount while that of the command before is still being taken down.
  if ((await readFile("/sys/module/overlay/parameters/index", "utf8").catch(() => "")).startsWith("Y")) return false;
  const [below, above] = await Promise.all([createDirectories(directory), createDirectories(directory)]);
  try {
    await mkdir(join(below.paths.work, "old/inside"), { recursive: true });
    const host = { ...above.paths, objects: above.paths.tmp, below: below.root };
    const run = (source: string, readOnly: boolean): Promise<GitOutput> =>
      runScript({ source }, new AbortController().signal, (argv) =>
        launcher.hostProcess(host, { argv, env: { PATH: "/usr/bin:/bin" }, readOnly, trustedGit: false }),
      );
    return succeeded(await run("rm -r old; mkdir old", false)) && succeeded(await run("[ ! -e old/inside ]", true));
  } finally {
    await Promise.all([below.remove(), above.remove()]);
  }
}

// Few programs can use a proxy on a Unix socket, so inside bubblewrap a port of its own loopback leads there.

const forwarder = `
const net = require("node:net");
net.createServer({ allowHalfOpen: true }, (client) => {
  const proxy = net.connect({ path: process.argv[1], allowHalfOpen: true });
  client.on("error", () => proxy.destroy()).pipe(proxy).on("error", () => client.destroy()).pipe(client);
}).listen(${proxyAddress.port}, "${proxyAddress.host}", () => console.log("ready"));`;

/** The forwarder gets no variables, since NODE_OPTIONS is the repository's to set. It ends with the sandbox. */
const startScript = `read -r _ < <(/usr/bin/env -i "$1" -e "$2" "$3" &) || exit; shift 3; exec "$@"`;

/** Starts `argv` once the port leads to `socket`, which is a path inside the sandbox. */
function behindBridge(socket: string, argv: string[]): string[] {
  return ["/bin/bash", "--norc", "-c", startScript, "bash", process.execPath, forwarder, socket, ...argv];
}

/** Listens on a new socket in `directory`. Linux only. */
export async function openSocketBridge(directory: string, accept: (connection: Duplex) => void): Promise<Bridge> {
  const server = createServer({ allowHalfOpen: true }, accept);
  server.maxConnections = maxConnections;
  // A socket's path has at most 107 bytes. By way of a descriptor it is short, wherever the directory is.
  const handle = await open(directory, "r");
  const name = `${randomUUID()}.sock`;
  const close = async (): Promise<void> => {
    server.close();
    await handle.close();
  };
  try {
    await once(server.listen(`/proc/self/fd/${handle.fd}/${name}`), "listening");
    return { address: join(directory, name), close };
  } catch (error) {
    await close();
    throw error;
  }
}
