import { isUtf8 } from "node:buffer";
import { maxPatchBytes, patchTooLarge, refusal } from "../git/files.ts";
import type { Sha } from "../git/objects.ts";
import { checkedSha, patchOptions, records } from "../git/output.ts";
import { neverAdded } from "./check-out.ts";
import { expectSuccess, failureReason, type RunScript, succeeded } from "./run-script.ts";
import type { Workspace } from "./sandbox.ts";

/**
 * Lets a script stage files while the ledger's index goes on describing the checkout.
 * `-p` keeps the index's time, from which git knows which files it has to read again.
 */
export const useScratchIndex = `
export GIT_INDEX_FILE="$TMPDIR/index.$$"
trap 'rm -f "$GIT_INDEX_FILE"' EXIT
cp -p "$GIT_DIR/index" "$GIT_INDEX_FILE"`;

const listUntracked = `git ls-files -z --others --exclude-standard ${neverAdded.map((name) => `-x ${name}`).join(" ")}`;

/** Git ignores what is put into the empty folder of a submodule, so that work would be lost unseen. */
const listFilledSubmodules = `
git ls-files --stage -z | { grep -z '^160000' || true; } | while IFS= read -r -d '' entry; do
  path=\${entry#*$'\\t'}
  if [ -d "./$path" ] && [ ! -e "./$path/.git" ] && [ -n "$(ls -A "./$path")" ]; then echo "$path"; fi
done`;

const freezeScript = `${useScratchIndex}
git add --update
git update-index --add --replace -z --stdin
git diff-index --cached ${patchOptions.join(" ")} "$1" --`;

/** Tells the work from what setup left behind. Paths are held as Latin-1, which carries any bytes unchanged. */
export class Changes {
  readonly #run: RunScript;
  #leftovers = new Set<string>();

  constructor(run: RunScript) {
    this.#run = run;
  }

  async forget(): Promise<void> {
    const output = await this.#run({ source: `git read-tree --reset -u HEAD; ${listUntracked}`, writes: true });
    this.#leftovers = new Set(records(expectSuccess(output, "restore the tracked files"), "latin1"));
  }

  /** A file that is written on purpose is work, even if setup made it first. */
  claim(path: string): void {
    this.#leftovers.delete(Buffer.from(path).toString("latin1"));
  }

  async freeze(base: Sha): ReturnType<Workspace["freeze"]> {
    const [untracked, filled] = await Promise.all([
      this.#run({ source: listUntracked }),
      this.#run({ source: listFilledSubmodules }),
    ]);
    const [submodule] = filled.stdout.toString().split("\n");
    if (submodule) return refusal(`${submodule} is a submodule, so files in it cannot be committed. Delete them.`);
    if (!succeeded(untracked)) return refusal(failureReason(untracked, "list the new files"));
    const added = records(untracked.stdout, "latin1").filter((path) => !this.#leftovers.has(path));

    // Git lists a nested repository as a directory, and would record it as a submodule that nobody can fetch.
    const nested = added.find((path) => path.endsWith("/"));
    if (nested !== undefined) {
      const directory = Buffer.from(nested, "latin1").toString();
      return refusal(`${directory} is a git repository of its own. Delete ${directory}.git, or the whole directory.`);
    }

    const garbled = added.map((path) => Buffer.from(path, "latin1")).find((path) => !isUtf8(path));
    if (garbled) return refusal(`The name of ${garbled} is not UTF-8, so GitHub cannot take it. Rename or delete it.`);

    const input = Buffer.from(added.map((path) => `${path}\0`).join(""), "latin1");
    const diff = await this.#run({ source: freezeScript, args: [checkedSha(base)], input, maxBytes: maxPatchBytes });
    if (diff.cut) return patchTooLarge();
    return succeeded(diff) ? { kind: "patch", patch: diff.stdout } : refusal(failureReason(diff, "record the change"));
  }
}
