import { z } from "zod";

/** The id of a git commit, tree or blob. */
export type Sha = string;

export const SUBMODULE_MODE = "160000";

/** How one path differs between two trees. A rename is a deletion and an addition. */
export type FileChange = {
  path: string;
  status: "added" | "modified" | "deleted";
  /** Git's mode after the change, such as `100755`; for a deletion, the mode that the path had. */
  mode: string;
  oldBlob: Sha | null;
  newBlob: Sha | null;
  /** Both are 0 for a binary file. */
  linesAdded: number;
  linesRemoved: number;
};

/** A commit of the base, and the one at which a branch left it. */
export type BaseToMerge = z.infer<typeof baseToMergeSchema>;
export const baseToMergeSchema = z.object({ commit: z.string(), since: z.string() });

/** A path whose content lives outside the repository, where the app can neither read nor write it. */
export type UnsupportedPath = z.infer<typeof unsupportedPathSchema>;
export const unsupportedPathSchema = z.object({ path: z.string(), reason: z.enum(["submodule", "lfs"]) });
