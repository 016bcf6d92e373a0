import type { Sha } from "./objects.ts";

export type Written<T> = { kind: "done"; value: T } | Refusal;

/** `final`: it is known that asking again will not change the answer. */
export type Refusal = { kind: "refused"; reason: string; final: boolean };

export const branchHasMoved: Refusal = { kind: "refused", reason: "The branch has moved.", final: false };

export type NewCommit = {
  parent: Sha;
  /** The second parent of a merge. */
  merged?: Sha;
  /** The tree that `files` change. For a merge it is the second parent's. */
  parentTree: Sha;
  message: string;
  /** `blob` is null for a deletion. */
  files: { path: string; mode: string; blob: Sha | null; read(blob: Sha): Promise<Buffer> }[];
};

/** `object` is the commit's text as git stores it, where the forge tells that. */
export type MadeCommit = { commit: Sha; tree: Sha; object?: string };

/** A run's branch, wherever it lives. There is no way to force it. */
export interface BranchWriter {
  head(): Promise<Sha | null>;
  /** Makes the commit, and moves nothing. */
  commit(commit: NewCommit): Promise<Written<MadeCommit>>;
  create(commit: Sha): Promise<Written<null>>;
  /** Refused unless the head is exactly `from`. */
  fastForward(from: Sha, to: Sha): Promise<Written<null>>;
  /** Whether a force-push has taken this child of `parent` off the branch. */
  wasForcedOff(commit: Sha, parent: Sha): Promise<boolean>;
  /** Merges another branch in. The value is null if there was nothing to merge. */
  merge(base: string): Promise<Written<Sha | null>>;
}
