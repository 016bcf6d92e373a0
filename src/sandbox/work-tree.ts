import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { appendFile, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { maxPatchBytes, patchTooLarge, refusal } from "../git/files.ts";
import type { Sha } from "../git/objects.ts";
import { checkedSha, git, patchOptions, records } from "../git/run-git.ts";
import { isLockFile } from "../proof/file-kinds.ts";
import type { WorkspacePaths } from "./launcher.ts";
import type { Checkout, FrozenWork } from "./sandbox.ts";
import { expectSuccess, failureReason, type RunScript, succeeded } from "./supervise.ts";

/** Never part of a change unless the repository tracks them, whatever its `.gitignore` says. */
const neverAdded = ["node_modules", "__pycache__", ".pytest_cache", ".venv"];

const config = `[core]
repositoryformatversion = 0
bare = false
[gc]
auto = 0
[user]
name = planfirst
email = planfirst@localhost
`;

/** These conversions do not always give back the committed bytes, and `-diff` would hide a file from search. */
const attributes = "* -ident -working-tree-encoding !diff\n";

/** Without the refresh, git would also rewrite files that were only touched, and a build would look out of date. */
const resetToHead = "git update-index -q --refresh; git read-tree --reset -u HEAD";

/** Also prints the files that were committed with CRs although their attributes tell git to drop them. */
const checkOutScript = String.raw`
${resetToHead}
git grep --cached -lz $'\r' -- ':(attr:text)' ':(attr:!text eol=lf)' ':(attr:!text eol=crlf)' || [ $? = 1 ]
cp -Rp "$GIT_DIR/." .git`;

/** The clone's tags, and the base as `origin` has it. */
async function refsOf({ gitDir, origin }: Checkout): Promise<Record<string, string>> {
  const tags = await git(gitDir, ["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"]);
  if (!origin) return { "packed-refs": String(tags), config };
  const base = `refs/remotes/origin/${origin.branch}`;
  const remote = `[remote "origin"]\nurl = ${JSON.stringify(origin.url)}\nfetch = +refs/heads/*:refs/remotes/origin/*\n`;
  return {
    "packed-refs": `${checkedSha(origin.commit)} ${base}\n${tags}`,
    "refs/remotes/origin/HEAD": `ref: ${base}\n`,
    config: config + remote,
  };
}

/** Fills the work tree and both git directories. `objects` is where a command finds the clone's objects. */
export async function checkOut(
  checkout: Checkout,
  host: WorkspacePaths,
  objects: string,
  run: RunScript,
): Promise<void> {
  const shallow = join(checkout.gitDir, "shallow");
  const skeleton = {
    HEAD: "ref: refs/heads/work\n",
    "refs/heads/work": `${checkedSha(checkout.commit)}\n`,
    ...(await refsOf(checkout)),
    "objects/info/alternates": `${objects}\n`,
    "info/exclude": `${neverAdded.join("\n")}\n`,
    "info/attributes": attributes,
    // Tells git where the clone's history ends. A clone that has all of it has no such file.
    ...(existsSync(shallow) && { shallow: await readFile(shallow, "utf8") }),
  };
  const fill = async (): Promise<Buffer> =>
    expectSuccess(await run({ source: checkOutScript, writes: true }), `check out ${checkout.commit}`);

  await writeFiles(host.trustedGit, skeleton);
  const unnormalised = records(await fill(), "latin1");
  if (unnormalised.length > 0) {
    // Git would report every line of these files as changed, so they are checked out again and kept as they are.
    const exemptions = unnormalised.map((path) => `${exactPattern(path)} -text\n`);
    await appendFile(join(host.trustedGit, "info/attributes"), exemptions.join(""));
    await rm(join(host.trustedGit, "index"));
    await fill();
  }
}

async function writeFiles(directory: string, files: Record<string, string>): Promise<void> {
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(directory, name)), { recursive: true });
    await writeFile(join(directory, name), text);
  }
}

/** A gitattributes pattern that matches one path, which has one character for each of its bytes. */
function exactPattern(path: string): string {
  const literal = path.replace(/[\\*?[]/g, "\\$&");
  return `"/${literal.replace(/[^\w./-]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`)}"`;
}

/**
 * Lets a script stage files while the app's own index goes on describing the checkout.
 * `-p` keeps the index's time, from which git knows which files it has to read again.
 */
export const useScratchIndex = `
export GIT_INDEX_FILE="$TMPDIR/index.$$"
trap 'rm -f "$GIT_INDEX_FILE"' EXIT
cp -p "$GIT_DIR/index" "$GIT_INDEX_FILE"`;

const listUntracked = `git ls-files -z --others --exclude-standard ${neverAdded.map((name) => `-x ${name}`).join(" ")}`;

/** Git does not record work in a submodule's folder, so it would be lost unseen. */
const listFilledSubmodules = `
git ls-files --stage -z | { grep -z '^160000' || true; } | while IFS= read -r -d '' entry; do
  path=\${entry#*$'\\t'}
  if [ -e "./$path/.git" ]; then work=$(unset GIT_DIR GIT_WORK_TREE; git -C "./$path" diff-files --name-only -G.)
  else work=$(ls -A "./$path" 2> /dev/null || true); fi
  [ -z "$work" ] || echo "$path"
done`;

const listPlanned = '[ $# = 0 ] || git --literal-pathspecs ls-files -z --others -- "$@"';

/** Package managers write one unasked. Go's is different: nothing builds without it. */
const isUnaskedLockFile = (path: string): boolean => isLockFile(path) && !path.endsWith(".sum");

const freezeScript = `${useScratchIndex}
git add --update
git update-index --add --replace -z --stdin
git diff-index --cached ${patchOptions.join(" ")} "$1" --`;

/** Returns the untracked files that remain. Their paths are Latin-1, which carries any bytes unchanged. */
export async function resetTrackedFiles(run: RunScript): Promise<Set<string>> {
  const output = await run({ source: `${resetToHead}; ${listUntracked}`, writes: true });
  return new Set(records(expectSuccess(output, "restore the tracked files"), "latin1"));
}

/** Until the index is refreshed, each script has to read again the files that were written in the checkout's last second. */
const restoreScript = `git update-index -q --refresh${useScratchIndex}
git update-index --add --replace -z --stdin
git read-tree --reset -u "$1"
git diff-index --cached --name-only -z HEAD --`;

/** `Workspace.restore`. Returns the `leftovers` that are no part of the tree. */
export async function restoreWorkTree(run: RunScript, tree: Sha, leftovers: Set<string>): Promise<Set<string>> {
  const untracked = records(expectSuccess(await run({ source: listUntracked }), "list the new files"), "latin1");
  // Git removes only files that its index knows.
  const input = Buffer.from(untracked.flatMap((path) => (leftovers.has(path) ? [] : `${path}\0`)).join(""), "latin1");
  const output = await run({ source: restoreScript, args: [checkedSha(tree)], input, writes: true });
  const restored = new Set(records(expectSuccess(output, "restore the work"), "latin1"));
  return new Set([...leftovers].filter((path) => !restored.has(path)));
}

/** `Workspace.freeze`, without the `leftovers` that `resetTrackedFiles` found. */
export async function freezeWorkTree(
  run: RunScript,
  base: Sha,
  leftovers: Set<string>,
  planned: string[],
): Promise<FrozenWork> {
  const lists = [`${listFilledSubmodules} || true`, listUntracked, listPlanned];
  const untracked = await run({ source: lists.join("; printf '\\0'; "), args: planned });
  const [filled = "", ...listed] = records(untracked.stdout, "latin1");
  const [submodule] = Buffer.from(filled, "latin1").toString().split("\n");
  if (submodule)
    return refusal(`${submodule} is a submodule, so files in it cannot be committed. Undo your changes there.`);
  if (!succeeded(untracked)) return refusal(failureReason(untracked, "list the new files"));
  const [seen, wanted] = [listed.slice(0, listed.indexOf("")), listed.slice(listed.indexOf("") + 1)];
  const added = [...new Set([...seen.filter((path) => !leftovers.has(path) && !isUnaskedLockFile(path)), ...wanted])];

  // Git lists a nested repository as a directory, and would record it as a submodule that nobody can fetch.
  const nested = added.find((path) => path.endsWith("/"));
  if (nested !== undefined) {
    const directory = Buffer.from(nested, "latin1").toString();
    return refusal(`${directory} is a git repository of its own. Delete ${directory}.git, or the whole directory.`);
  }

  const garbled = added.map((path) => Buffer.from(path, "latin1")).find((path) => !isUtf8(path));
  if (garbled) return refusal(`The name of ${garbled} is not UTF-8, so GitHub cannot take it. Rename or delete it.`);

  const input = Buffer.from(added.map((path) => `${path}\0`).join(""), "latin1");
  const diff = await run({ source: freezeScript, args: [checkedSha(base)], input, maxBytes: maxPatchBytes });
  if (diff.cut) return patchTooLarge;
  return succeeded(diff) ? { kind: "patch", patch: diff.stdout } : refusal(failureReason(diff, "record the change"));
}
