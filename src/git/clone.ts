import type { Files } from "./files.ts";
import type { FileChange, Sha, UnsupportedPath } from "./objects.ts";

/** Where a repository is fetched from. `token` is called for each fetch, so that it is never stale. */
export type Remote = { repositoryId: number; url: string; token(): Promise<string> };

export type Applied =
  /** `commit` exists in this clone only: `tree` on top of the commit that the patch was applied to. */
  | { kind: "applied"; tree: Sha; commit: Sha }
  | { kind: "conflict"; paths: string[] }
  /** Too large, malformed, or aimed at `.git` or outside the repository. */
  | { kind: "refused"; reason: string };

/** The server's own bare clone. It has no work tree, and nothing untrusted ever writes to it. */
export interface Clone {
  readonly gitDir: string;
  /** Makes a commit available to the other methods. Free if it already is; safe to call concurrently. */
  fetch(commit: Sha): Promise<void>;
  files(commit: Sha): Files;
  treeOf(commit: Sha): Promise<Sha>;
  messageOf(commit: Sha): Promise<string>;
  readBlob(blob: Sha): Promise<Buffer>;
  /** A patch that gives one file new text, or with null deletes it. Empty if that changes nothing. */
  patchFile(commit: Sha, path: string, text: string | null): Promise<Buffer>;
  /** Merges three ways where the patch was made for another commit, which must have been fetched. */
  apply(patch: Buffer, onto: Sha): Promise<Applied>;
  /** A commit in this clone only, with some of what `changes` reported on top of `onto`. */
  withChanges(onto: Sha, changes: FileChange[]): Promise<Sha>;
  /** `from` and `to` are commits or trees. */
  changes(from: Sha, to: Sha): Promise<FileChange[]>;
  /** Those of `paths`, which need not exist, that lie in a submodule or that Git LFS stores. */
  unsupported(commit: Sha, paths: string[]): Promise<UnsupportedPath[]>;
  /** A unified diff to read, cut at a line's end after `maxBytes`, with the cut marked. */
  diff(from: Sha, to: Sha, maxBytes: number): Promise<string>;
}
