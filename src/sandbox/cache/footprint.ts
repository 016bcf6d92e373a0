import type { Sha } from "../../git/objects.ts";

/** What setup was seen to do with a checkout. Paths are relative to the repository's root, which is ".". */
export type Footprint = {
  /** It asked git about the commit, or the file system does not tell what was read. */
  dependsOnCommit: boolean;
  read: ReadonlySet<string>;
  /** The folders whose entries it asked for. */
  listed: ReadonlySet<string>;
  /** What it made, changed or removed. A folder stands for all that is in it. */
  written: readonly string[];
  /** The files that were executable before it ran. */
  executable: ReadonlySet<string>;
};

/** The commands that ran, in order, and their footprint. */
export type Observed = { commands: string[]; footprint: Footprint };

/** Whether commands that were observed on one commit would do the same on another. */
export type SameInputs = (observed: Observed, from: Sha, to: Sha) => Promise<boolean>;

/** For commands that ran on a copy of what earlier ones left. The copy shows again what those wrote, and no more. */
export function after(earlier: Footprint, later: Footprint): Footprint {
  return {
    ...later,
    dependsOnCommit: earlier.dependsOnCommit || later.dependsOnCommit,
    read: new Set([...earlier.read, ...later.read]),
    listed: new Set([...earlier.listed, ...later.listed]),
  };
}
