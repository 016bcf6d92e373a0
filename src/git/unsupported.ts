import type { Sha, UnsupportedPath } from "./objects.ts";
import { records } from "./output.ts";
import { withIndex } from "./patches.ts";
import { git } from "./run-git.ts";

/** Git itself is asked, because any folder can have a `.gitattributes`, and a later line can undo an earlier one. */
export async function unsupportedPaths(gitDir: string, commit: Sha, paths: string[]): Promise<UnsupportedPath[]> {
  return withIndex(gitDir, commit, async (env) => {
    const input = Buffer.from(paths.map((path) => `${path}\0`).join(""));
    const [entries, filters] = await Promise.all([
      git(gitDir, ["ls-files", "--stage", "-z"], { env }).then(records),
      git(gitDir, ["check-attr", "--cached", "--stdin", "-z", "filter"], { env, input }).then(records),
    ]);
    const submodules = entries.flatMap((entry) => /^160000 [^\t]*\t(.*)$/s.exec(entry)?.[1] ?? []);
    return paths.flatMap((path, index): UnsupportedPath[] => {
      if (submodules.some((root) => `${path}/`.startsWith(`${root}/`))) return [{ path, reason: "submodule" }];
      // For each path git prints the path, the attribute's name and its value.
      return filters[3 * index + 2] === "lfs" ? [{ path, reason: "lfs" }] : [];
    });
  });
}
