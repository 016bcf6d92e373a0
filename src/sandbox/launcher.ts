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
  /** The app's own git directory for the work tree. A command can change `.git`, but never this. */
  trustedGit: string;
  /** The objects of the server's clone. Never writable. */
  objects: string;
  /** The toolchains that the app installed. Never writable. */
  toolchains?: string;
  /** A shared install, whose `work` and `home` show through the workspace's own. Never written to. */
  below?: string;
};

export type Launch = {
  argv: string[];
  /** The environment. It may come from the repository, so no process outside the confinement may get it. */
  env: Record<string, string>;
  /** The operator's variables, with other names than `env`. They must stay out of the host's process list. */
  secretEnv?: Record<string, string>;
  readOnly: boolean;
  /** The address of a bridge. A confined process has no other network. */
  bridge?: string;
  /** Whether to mount the app's own git directory, which only its own scripts may see. */
  trustedGit: boolean;
  /** For a program that reads its input. It gets these mounts too. */
  attached?: { mounts: Mount[] };
};

/** A process to start on the host. */
export type HostProcess = {
  argv: string[];
  env: Record<string, string>;
  cwd: string;
  /** For the client of a container engine, whose work goes on when its process group is ended. */
  removeContainer?(): Promise<unknown>;
};

/** A way from the proxy's port inside the confinement to the server, for the length of one command. */
export type Bridge = { address: string; close(): Promise<void> };

/** All that differs between back ends: how a process is started in a workspace. */
export interface Launcher {
  readonly name: string;
  readonly confines: boolean;
  /** Whether it can mount a workspace over the directory `below`. It is asked with a real mount. */
  canOverlay?(): Promise<boolean>;
  /** For each process, if there is a limit. */
  readonly memoryMb?: number;
  /** Where a launched process finds the directories that the host has at `host`. */
  inside(host: WorkspacePaths): WorkspacePaths;
  /** Only where commands are confined. `accept` gets each connection that one makes to the proxy's port. */
  openBridge?(host: WorkspacePaths, accept: (connection: Duplex) => void, signal: AbortSignal): Promise<Bridge>;
  /** The process starts in the work tree. Ending it must end all that it started. */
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
  /** Holds the toolchains that the app installs. */
  toolchainDirectory: string;
  /** Where the operator installed a coding agent. */
  agentDirectory?: string;
  setup: SetupAccess;
};

export type UnixAccount = { uid: number; gid: number };

/** A directory or file of the host, and where a command finds it. */
export type Mount = { from: string; to: string; writable?: boolean; below?: string };

export const confinedPaths = {
  work: "/workspace",
  home: "/home/sandbox",
  tmp: "/tmp",
  trustedGit: "/planfirst/git",
  objects: "/planfirst/objects",
  toolchains: "/planfirst/toolchains",
} satisfies WorkspacePaths;

export function workspaceMounts(host: WorkspacePaths, { trustedGit, readOnly, attached }: Launch): Mount[] {
  const over = (name: string): Partial<Mount> => (host.below ? { below: join(host.below, name) } : {});
  return [
    { from: host.objects, to: confinedPaths.objects },
    ...(host.toolchains ? [{ from: host.toolchains, to: confinedPaths.toolchains }] : []),
    trustedGit
      ? { from: host.trustedGit, to: confinedPaths.trustedGit, writable: true }
      : { from: host.home, to: confinedPaths.home, writable: true, ...over("home") },
    { from: host.work, to: confinedPaths.work, writable: !readOnly, ...over("work") },
    ...(attached?.mounts ?? []),
  ];
}

/** An account of its own: Java takes the home directory from `passwd`, and PostgreSQL needs an entry there. */
export async function accountMounts(directory: string, { uid, gid }: UnixAccount): Promise<Mount[]> {
  const [passwd, group] = [join(directory, `passwd-${uid}-${gid}`), join(directory, `group-${uid}-${gid}`)];
  await writeFile(passwd, `sandbox:x:${uid}:${gid}::${confinedPaths.home}:/bin/bash\n`);
  await writeFile(group, `sandbox:x:${gid}:\n`);
  return [
    { from: passwd, to: "/etc/passwd" },
    { from: group, to: "/etc/group" },
  ];
}
