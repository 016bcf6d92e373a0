import type { FileRefusal, WritableFiles } from "../git/files.ts";
import type { Sha } from "../git/objects.ts";
import type { CommandResult } from "../run/command-result.ts";
import type { SameInputs } from "./cache/footprint.ts";

/** The place where everything untrusted runs. It holds none of the app's secrets. */
export interface Sandbox {
  readonly name: string;
  /** False for `none`, which can enforce neither `readOnly` nor the lack of a network. */
  readonly confines: boolean;
  /** Only a container sandbox does. */
  readonly usesImage?: boolean;
  /** Rejects with a `SandboxError` if the image cannot be used. */
  open(checkout: Checkout): Promise<Workspace>;
}

export type Checkout = {
  /** The bare clone that holds `commit`. The workspace borrows its objects, read-only. */
  gitDir: string;
  commit: Sha;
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
};

/** A repository's setup. `timeoutMs` is for each command. */
export type SetupRequest = { commands: string[]; timeoutMs: number; sameInputs: SameInputs };

export type FrozenWork = { kind: "patch"; patch: Buffer } | FileRefusal;

/** A disposable checkout with its own home directory. Both last until `close`. */
export interface Workspace {
  readonly files: WritableFiles;
  /**
   * Runs the commands with a network, or copies what they left on the same inputs before. Returns the first that fails.
   * Other workspaces get a copy of the result, so this is refused once anything else has used the workspace.
   */
  setUp(setup: SetupRequest): Promise<CommandResult | null>;
  /** Runs a command in bash from the root. No process that it starts outlives it. */
  run(command: string, options: RunOptions): Promise<CommandResult>;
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

/** A fault of the image, the engine or the disk. The message gives the cause and the fix, and is fit to be posted. */
export class SandboxError extends Error {
  override readonly name = "SandboxError";
}
