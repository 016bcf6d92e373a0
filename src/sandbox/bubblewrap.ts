import { existsSync, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Launch, Launcher, Places } from "./launcher.ts";
import { type Limits, processLimit, sizeLimits, temporaryBytes } from "./limits.ts";
import { behindBridge, proxyEnvironment } from "./network/bridge.ts";

const userId = "1000";

const inside: Places = {
  work: "/workspace",
  home: "/home/sandbox",
  tmp: "/tmp",
  ledger: "/planfirst/ledger",
  objects: "/planfirst/objects",
};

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
  ...["--cap-drop", "ALL", "--uid", userId, "--gid", userId],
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
  const mounts = [...temporaryMounts(limits), ...exposed.flatMap(expose), ...(await accountMounts(directory))];
  const outer = ["/bin/bash", "--norc", "-c", closeDescriptors, "bash", ...sizeLimits(limits)];
  const inner = [newSession, ...processLimit(limits)];
  return {
    name: "bubblewrap",
    confines: true,
    inside: () => inside,
    invocation: (host, launch) => ({
      argv: [
        ...[...outer, "bwrap", ...isolation, ...mounts, ...workspaceMounts(host, launch), ...variables(launch), "--"],
        ...[...inner, ...(launch.proxySocket ? behindBridge(proxySocket, launch.argv) : launch.argv)],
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

/** An account of its own: Java takes the home directory from `passwd`, and PostgreSQL refuses to run as root. */
async function accountMounts(directory: string): Promise<string[]> {
  const [passwd, group] = [join(directory, "passwd"), join(directory, "group")];
  await writeFile(passwd, `sandbox:x:${userId}:${userId}::${inside.home}:/bin/bash\n`);
  await writeFile(group, `sandbox:x:${userId}:\n`);
  return ["--ro-bind", passwd, "/etc/passwd", "--ro-bind", group, "/etc/group"];
}

function workspaceMounts(host: Places, launch: Launch): string[] {
  return [
    ...(launch.proxySocket ? ["--ro-bind", launch.proxySocket, proxySocket] : []),
    ...["--ro-bind", host.objects, inside.objects],
    ...(launch.ledger ? ["--bind", host.ledger, inside.ledger] : ["--bind", host.home, inside.home]),
    ...[launch.readOnly ? "--ro-bind" : "--bind", host.work, inside.work],
    ...["--remount-ro", "/", "--chdir", inside.work],
  ];
}

function variables({ env, secretEnv = {}, proxySocket }: Launch): string[] {
  const open = Object.entries(env).filter(([name]) => !(name in secretEnv));
  const proxy = proxySocket ? Object.entries(proxyEnvironment(env.JAVA_TOOL_OPTIONS)) : [];
  return [...open, ...proxy].flatMap(([name, value]) => ["--setenv", name, value]);
}
