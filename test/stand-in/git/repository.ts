import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Sha } from "./objects.ts";
import { gitEnv, runGit } from "./run.ts";

const CONFIG = `
[http]
  receivepack = true
[uploadpack]
  allowAnySHA1InWant = true
  allowFilter = true
[receive]
  hideRefs = refs/pull
  autogc = false
`;

const PRE_RECEIVE = `#!/bin/sh
refuse() { echo "$1" >&2; exit 1; }
none=0000000000000000000000000000000000000000
while read -r old new ref; do
  [ -z "$RULE_VIOLATION" ] || refuse "error: GH013: Repository rule violations found for $ref."
  if echo "$ref" | grep -Eq '^refs/(heads|tags)/[0-9a-f]{40}$'; then
    refuse "error: GH002: Sorry, branch or tag names consisting of 40 hex characters are not allowed."
  fi
  [ -n "$GUARD_WORKFLOWS" ] && [ "$new" != $none ] || continue
  [ "$old" != $none ] || old=$(git rev-parse --verify --quiet HEAD || git hash-object -t tree /dev/null)
  file=$(git diff-tree -r --name-only "$old" "$new" -- .github/workflows | head -n 1)
  [ -z "$file" ] || refuse "refusing to allow a GitHub App to create or update workflow \\\`$file\\\` without \\\`workflows\\\` permission"
done
`;

/** Copies the branches and tags of `from` into the empty folder `dir`, and returns the branch that `from` is on. */
export async function createRepository(from: string, dir: string): Promise<string> {
  const source = resolve(from);
  // HOME carries `safe.directory`, without which git refuses to read another user's repository.
  const env = { PATH: process.env.PATH, HOME: process.env.HOME };
  await runGit(env, ["clone", "--quiet", "--bare", "--template=", "--", source, dir]).catch((error) => {
    throw new Error(
      `Cannot copy the git repository at ${source}: ${String(error.stderr ?? "").trim() || error.message}`,
    );
  });
  const head = await runGit(env, ["-C", source, "symbolic-ref", "--quiet", "HEAD"]).catch(() => {
    throw new Error(`${source} is on no branch. Check out the one that should be the default branch.`);
  });
  await writeFile(join(dir, "HEAD"), `ref: ${head}`);
  await appendFile(join(dir, "config"), CONFIG);
  await mkdir(join(dir, "hooks"), { recursive: true });
  await writeFile(join(dir, "hooks", "pre-receive"), PRE_RECEIVE, { mode: 0o755 });
  return head.toString().trim().replace("refs/heads/", "");
}

export async function readRefs(dir: string): Promise<Map<string, Sha>> {
  const output = await runGit(gitEnv(dir), ["for-each-ref", "--format=%(refname) %(objectname)"]);
  const lines = output.toString().split("\n").filter(Boolean);
  return new Map(lines.map((line) => line.split(" ") as [string, Sha]));
}

/** Deletes the ref when there is no `sha`. */
export async function writeRef(dir: string, ref: string, sha: Sha | undefined): Promise<void> {
  await runGit(gitEnv(dir), sha ? ["update-ref", ref, sha] : ["update-ref", "-d", ref]);
}

export function isValidRef(dir: string, ref: string): Promise<boolean> {
  return runGit(gitEnv(dir), ["check-ref-format", ref]).then(
    () => Buffer.byteLength(ref) <= 255,
    () => false,
  );
}
