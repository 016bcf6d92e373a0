import type { Duplex, Readable } from "node:stream";
import type { FileRefusal, WritableFiles } from "../git/files.ts";
import type { Sha } from "../git/objects.ts";
import type { Setup } from "../project/setup.ts";
import type { CommandResult } from "../run/command-result.ts";
import type { ProvidedTool, SetupReport } from "../run/setup-report.ts";

/** The place where everything untrusted runs. It holds none of the app's secrets. */
export interface Sandbox {
  readonly name: string;
  /** False for `none`, which can enforce neither `readOnly` nor the lack of a network. */
  readonly confines: boolean;
  /** Only a container sandbox does. */
  readonly usesImage?: boolean;
  /** Rejects with a `SandboxError` if the image cannot be used, and with a `SetupError` if setup fails. */
  open(checkout: Checkout): Promise<Workspace>;
}

export type Checkout = {
  /** The bare clone that holds `commit`. The workspace borrows its objects, read-only. */
  gitDir: string;
  commit: Sha;
  /** What `origin` is to commands. `url` holds no token. */
  origin?: { url: string; branch: string; commit: Sha };
  setup?: SetupRequest;
  /** Files that are part of a change even if git ignores them, or setup made them. */
  planned?: string[];
  /** The repository's own variables, for every command. */
  env: Record<string, string>;
  /** The image that the repository names. */
  image?: string | null;
  /** Hears at once of each host that a command with a network may not reach, since the command may then hang. */
  onRefusal?(reason: string): void;
  /** Ends whatever is running; the call that started it then rejects with the signal's reason. */
  signal: AbortSignal;
};

export type RunOptions = {
  timeoutMs: number;
  readOnly?: boolean;
  /** For setup: public hosts and those that the operator names, by way of a proxy, and the operator's variables. */
  network?: boolean;
  /** Commands, such as a database server, that start before this one, share its loopback and end with it. */
  services?: string[];
  /** For this command alone. The repository's variables win. */
  env?: Record<string, string>;
};

/** A coding agent that runs in a workspace. It talks over its standard streams, and can reach one port. */
export type Program = Pick<RunOptions, "timeoutMs" | "services"> & {
  /** `port` is on its loopback, and `home` is a directory that nothing has used. Its variables win over the repository's. */
  start(place: { port: number; home: string }): { command: string; env: Record<string, string> };
  /** Folders at the root that it sees as empty, if the sandbox confines. */
  hides: string[];
  input: Readable;
  onOutput(chunk: Buffer): void;
  /** Gets each connection to the port. */
  accept(connection: Duplex): void;
  signal: AbortSignal;
};

/** A repository's setup. `timeoutMs` is for each command. */
export type SetupRequest = Pick<Setup, "tools" | "install" | "build"> & { timeoutMs: number; shared: InstallSource };

/** The install is made on `commit`, and serves every checkout with the same `key`. */
export type InstallSource = { key: string; commit: Sha; isBase: boolean };

export type FrozenWork = { kind: "patch"; patch: Buffer } | FileRefusal;

/** A disposable checkout with its own home directory. Both last until `close`. */
export interface Workspace {
  /** The work tree as commands see it. */
  readonly directory: string;
  readonly files: WritableFiles;
  /** What came of the checkout's `setup`. */
  readonly setUp?: Pick<SetupReport, "tools" | "failed">;
  /** Runs a command in bash from the root. No process that it starts outlives it. */
  run(command: string, options: RunOptions): Promise<CommandResult>;
  /** Like `run`, but the result's output is what the program wrote to standard error. */
  attach(program: Program): Promise<CommandResult>;
  /** Keeps what commands have left so far, such as installed dependencies, out of every later `freeze`. */
  forgetChanges(): Promise<void>;
  /** The work tree as a binary patch against `base`, whatever the workspace's own git has staged or committed. */
  freeze(base: Sha): Promise<FrozenWork>;
  /** Makes the work tree hold what an earlier `freeze` saw, given as a tree of the clone. */
  restore(tree: Sha): Promise<void>;
  close(): Promise<void>;
}

export type SandboxChoice =
  | { kind: "ready"; sandbox: Sandbox }
  /**
   * `reason` gives the cause and the fix, for the operator's log and for the pull request. Where only the operator's
   * image is at fault, `forOwnImages` still serves a repository that names its own.
   */
  | { kind: "missing"; reason: string; forOwnImages?: Sandbox };

/** One of setup's commands failed. A tool that is lacking may be why. */
export class SetupError extends Error {
  readonly command: CommandResult;
  readonly tools: ProvidedTool[];

  constructor(command: CommandResult, tools: ProvidedTool[]) {
    super(`${command.command} failed.`);
    this.command = command;
    this.tools = tools;
  }
}

/** A fault of the image, the engine or the disk. The message gives the cause and the fix, and is fit to be posted. */
export class SandboxError extends Error {
  override readonly name = "SandboxError";
}
