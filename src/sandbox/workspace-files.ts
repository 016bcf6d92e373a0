import { listedFiles, pathspec, searchWithGit } from "../git/commit-files.ts";
import {
  type FileRefusal,
  fileContent,
  isDirectory,
  isSymbolicLink,
  maxFileBytes,
  refusal,
  repositoryPath,
  type WritableFiles,
} from "../git/files.ts";
import type { GitOutput } from "../git/run-git.ts";
import { expectSuccess, failureReason, type RunScript } from "./run-script.ts";
import { useScratchIndex } from "./work-tree.ts";

const exitCodes = { missing: 70, link: 71, directory: 72, special: 73 };

/** No part of the path may be a link: one could lead out of the work tree, or into `.git`. */
const inspectPath = `
rest=$1/ walked=.
while [ -n "$rest" ]; do
  walked=$walked/\${rest%%/*} rest=\${rest#*/}
  if [ -L "$walked" ]; then printf '%s\\0' "$walked"; readlink -n "$walked"; exit ${exitCodes.link}; fi
done
if [ -d "./$1" ]; then exit ${exitCodes.directory}; fi
if [ -e "./$1" ] && [ ! -f "./$1" ]; then exit ${exitCodes.special}; fi`;

const readScript = `${inspectPath}
[ -e "./$1" ] || exit ${exitCodes.missing}
exec head -c ${maxFileBytes + 1} "./$1"`;

const writeScript = `${inspectPath}
mkdir -p "$(dirname "./$1")"
cat > "./$1"`;

/** Runs git on an index of the files that exist now. `grep --untracked` would miss tracked files that are ignored. */
const gitScript = `${useScratchIndex}
git add --all --intent-to-add --ignore-errors 2>/dev/null || true
git "$@"`;

/** Every access runs in the sandbox. `root` is the work tree as commands see it, and so as they print it. */
export function workspaceFiles(run: RunScript, root: string, onWrite: (path: string) => void): WritableFiles {
  const fromRoot = (given: string): string => (`${given}/`.startsWith(`${root}/`) ? given.replace(root, ".") : given);
  return {
    async list(given) {
      const directory = repositoryPath(fromRoot(given));
      if (directory.kind === "refused") return [];
      const args = ["--literal-pathspecs", "ls-files", "--stage", "-z", ...pathspec(directory.path)];
      return listedFiles(expectSuccess(await run({ source: gitScript, args }), "list the files"));
    },

    async read(given) {
      const file = repositoryPath(fromRoot(given));
      if (file.kind === "refused") return file;
      const output = await run({ source: readScript, args: [file.path] });
      if (output.exitCode === exitCodes.missing) return { kind: "missing" };
      return output.exitCode === 0 ? fileContent(file.path, output.stdout) : explain(output, "read", file.path);
    },

    search: (pattern, directory, limit) =>
      searchWithGit({ pattern, directory: fromRoot(directory), limit, commit: null }, (args, limits) =>
        run({ source: gitScript, args, ...limits }),
      ),

    async write(given, text) {
      const file = repositoryPath(fromRoot(given));
      if (file.kind === "refused") return file;
      const output = await run({ source: writeScript, args: [file.path], input: Buffer.from(text), writes: true });
      if (output.exitCode !== 0) return explain(output, "write", file.path);
      onWrite(file.path);
      return { kind: "written" };
    },
  };
}

function explain(output: GitOutput, verb: string, path: string): FileRefusal {
  switch (output.exitCode) {
    case exitCodes.link: {
      const [link = "", target = ""] = output.stdout.toString().split("\0");
      return isSymbolicLink(link.slice("./".length), target);
    }
    case exitCodes.directory:
      return isDirectory(path);
    case exitCodes.special:
      return refusal(`${path} is not a regular file.`);
    default:
      return refusal(failureReason(output, `${verb} ${path}`));
  }
}
