/** The directories of one workspace. */
export type Places = {
  work: string;
  home: string;
  /** Temporary files, for a back end that has no private `/tmp` to offer. */
  tmp: string;
  /** The app's own git directory for the work tree. A command can do what it likes to `.git`, but not to this. */
  ledger: string;
  /** The objects of the server's clone. Never writable. */
  objects: string;
};

export type Launch = {
  argv: string[];
  /** The whole environment. It may come from the repository, so no process outside the confinement may get it. */
  env: Record<string, string>;
  readOnly: boolean;
  network: boolean;
  /** Only the app's own scripts see the ledger. */
  ledger: boolean;
};

/** A process to start on the host. */
export type Invocation = { argv: string[]; env: Record<string, string>; cwd: string };

/** All that differs between back ends: how a process is started in a workspace. */
export interface Launcher {
  readonly name: string;
  readonly confines: boolean;
  /** Where a launched process finds the directories that the host has at `host`. */
  inside(host: Places): Places;
  /** The process starts in the work tree. Ending the invocation's process group must end all that it started. */
  invocation(host: Places, launch: Launch): Invocation;
}
