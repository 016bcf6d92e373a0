import { existsSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import type { Toolchains } from "./toolchains.ts";

/** The directories of one workspace. */
export type WorkspacePaths = {
  work: string;
  home: string;
  /** Temporary files: the proxy's socket, or a command's own where the back end has no private `/tmp` to offer. */
  tmp: string;
  /** The app's own git directory for the work tree. A command can do what it likes to `.git`, but not to this. */
  trustedGit: string;
  /** The objects of the server's clone. Never writable. */
  objects: string;
};

export type Launch = {
  argv: string[];
  /** The environment. It may come from the repository, so no process outside the confinement may get it. */
  env: Record<string, string>;
  /** The operator's variables, which win over `env`. They must stay out of the host's process list. */
  secretEnv?: Record<string, string>;
  readOnly: boolean;
  /** The address of a bridge. A confined process has no other network. */
  bridge?: string;
  /** Only the app's own scripts see the ledger. */
  trustedGit: boolean;
};

/** A process to start on the host. */
export type HostProcess = {
  argv: string[];
  env: Record<string, string>;
  cwd: string;
  /** For the client of a container engine, whose work goes on when its process group is ended. */
  removeContainer?(): Promise<void>;
};

/** A way from the proxy's port inside the confinement to the server, for the length of one command. */
export type Bridge = { address: string; close(): Promise<void> };

/** All that differs between back ends: how a process is started in a workspace. */
export interface Launcher {
  readonly name: string;
  readonly confines: boolean;
  /** Where a launched process finds the directories that the host has at `host`. */
  inside(host: WorkspacePaths): WorkspacePaths;
  /** Only where commands are confined. `accept` gets each connection that one makes to the proxy's port. */
  openBridge?(host: WorkspacePaths, accept: (connection: Duplex) => void, signal: AbortSignal): Promise<Bridge>;
  /** The process starts in the work tree. Ending the invocation must end all that it started. */
  hostProcess(host: WorkspacePaths, launch: Launch): HostProcess;
}

/** What the operator gives to commands with a network: private hosts that they may reach, and variables. */
export type SetupAccess = { hosts: string[]; env: Record<string, string> };

export type BackEnd = {
  launcher: Launcher;
  toolchains: Toolchains;
  /** Of the image that holds the toolchains, if one does. */
  imageId?: string;
  /** Holds the workspaces. */
  directory: string;
  setup: SetupAccess;
};

// What a confined command finds where, whichever back end confines it.

export type UnixAccount = { uid: number; gid: number };

/** A directory or file of the host, and where a command finds it. */
export type Mount = { from: string; to: string; writable?: boolean };

export const confinedPaths: WorkspacePaths = {
  work: "/workspace",
  home: "/home/sandbox",
  tmp: "/tmp",
  trustedGit: "/planfirst/ledger",
  objects: "/planfirst/objects",
};

export function workspaceMounts(host: WorkspacePaths, { trustedGit, readOnly }: Launch): Mount[] {
  const mount = (place: keyof WorkspacePaths, writable: boolean): Mount => ({
    from: host[place],
    to: confinedPaths[place],
    writable,
  });
  return [mount("objects", false), mount(trustedGit ? "trustedGit" : "home", true), mount("work", !readOnly)];
}

/** An account of its own: Java takes the home directory from `passwd`, and PostgreSQL needs an entry there. */
export async function accountMounts(directory: string, { uid, gid }: UnixAccount): Promise<Mount[]> {
  const files = { passwd: `sandbox:x:${uid}:${gid}::${confinedPaths.home}:/bin/bash\n`, group: `sandbox:x:${gid}:\n` };
  return Promise.all(
    Object.entries(files).map(async ([name, text]) => {
      const from = join(directory, `${name}-${uid}-${gid}`);
      await writeFile(from, text);
      return { from, to: `/etc/${name}` };
    }),
  );
}

export type ResourceLimits = { memoryMb: number; processes: number };

export const defaultLimits: ResourceLimits = { memoryMb: 8192, processes: 2048 };

const ownLimits = "/proc/self/limits";
const mebibyte = 2 ** 20;
const maxFileBytes = 4096 * mebibyte;
const maxTemporaryMb = 2048;

/** For each process. A limit on address space would break WebAssembly, Java and Go, which reserve more than they use. */
export function sizeLimits({ memoryMb }: ResourceLimits): string[] {
  const data = withinOwn("data size", memoryMb * mebibyte);
  return ["prlimit", `--data=${data}`, `--fsize=${withinOwn("file size", maxFileBytes)}`, "--core=0", "--"];
}

/**
 * To be set inside the user namespace, where only the command's own processes and threads count. Outside, all of the
 * server's would. Linux exempts a server that runs as root.
 */
export function processLimit({ processes }: ResourceLimits): string[] {
  return ["/usr/bin/prlimit", `--nproc=${withinOwn("processes", processes)}`, "--"];
}

/** The same limits as a bash command, for a container: neither its image nor the host need have prlimit. */
export function shellLimits(limits: ResourceLimits, also: { processes: boolean }): string {
  const data = Math.floor(withinOwn("data size", limits.memoryMb * mebibyte) / 1024);
  const fileSize = Math.floor(withinOwn("file size", maxFileBytes) / 1024);
  return `ulimit -d ${data} -f ${fileSize} -c 0${also.processes ? ` -u ${withinOwn("processes", limits.processes)}` : ""}`;
}

/** Files in a tmpfs are memory that no process is charged for. */
export function temporaryBytes({ memoryMb }: ResourceLimits): number {
  return Math.min(memoryMb, maxTemporaryMb) * mebibyte;
}

/** Asking for more than the server's own hard limit fails. Where Linux is a virtual machine, that limit has no say. */
export function withinOwn(resource: string, wanted: number): number {
  if (!existsSync(ownLimits)) return wanted;
  const hard = new RegExp(`^Max ${resource} +\\S+ +(\\d+)`, "m").exec(readFileSync(ownLimits, "utf8"))?.[1];
  return Math.min(wanted, Number(hard ?? Number.MAX_SAFE_INTEGER));
}
