import {
  type FileContent,
  type Files,
  fileContent,
  isDirectory,
  isSymbolicLink,
  maxFileBytes,
  refusal,
  repositoryPath,
} from "./files.ts";
import { type Sha, SUBMODULE_MODE } from "./objects.ts";
import { git, gitFailure, listedFiles, pathspec, searchWithGit, tryGit } from "./run-git.ts";

/** A commit's files, read from git's objects: there is no link to follow and nothing to run. */
export function commitFiles(gitDir: string, commit: Sha): Files {
  return {
    async list(given) {
      const directory = repositoryPath(given);
      if (directory.kind === "refused") return [];
      const args = ["--literal-pathspecs", "ls-tree", "-r", "-z", commit, ...pathspec(directory.path)];
      return listedFiles(await git(gitDir, args));
    },
    async read(given) {
      const file = repositoryPath(given);
      return file.kind === "refused" ? file : readFile(gitDir, commit, file.path);
    },
    search: (pattern, directory, limit) =>
      searchWithGit({ pattern, directory, limit, commit }, (args, limits) => tryGit(gitDir, args, limits)),
  };
}

export async function findEntry(gitDir: string, commit: Sha, path: string): Promise<{ mode: string; id: Sha } | null> {
  const entry = await git(gitDir, ["--literal-pathspecs", "ls-tree", "-z", commit, "--", path]);
  const [mode, , id] = entry.toString().split(/[ \t]/);
  return mode && id ? { mode, id } : null;
}

async function readFile(gitDir: string, commit: Sha, path: string): Promise<FileContent> {
  if (path === "") return isDirectory(path);
  const entry = await findEntry(gitDir, commit, path);
  if (entry === null) return { kind: "missing" };
  if (entry.mode === "040000") return isDirectory(path);
  if (entry.mode === SUBMODULE_MODE) return refusal(`${path} is a submodule, whose files are not fetched.`);

  const args = ["cat-file", "blob", entry.id];
  const blob = await tryGit(gitDir, args, { maxBytes: maxFileBytes + 1 });
  if (blob.exitCode !== 0 && !blob.cut) throw gitFailure(args, blob);
  return entry.mode === "120000" ? isSymbolicLink(path, blob.stdout.toString()) : fileContent(path, blob.stdout);
}
