import type { BranchWriter, Written } from "../git/branch-writer.ts";
import type { Sha } from "../git/objects.ts";
import { withIndex } from "../git/patches.ts";
import { git, gitSha } from "../git/run-git.ts";
import { JobFault } from "../jobs/context.ts";
import { BRANCH_PREFIX } from "../run/begin-run.ts";
import { type Repository, userGit } from "./repository.ts";
import type { Session } from "./session.ts";

const NO_OBJECT = "0".repeat(40);

/**
 * A new branch in the user's repository. Commits are made in the private clone, and copied over as the branch moves.
 * It first appears with the first of them, so a run that achieves nothing leaves nothing behind.
 */
export type LocalBranch = BranchWriter & {
  name(): string | null;
  /** Oldest first. */
  commits(): { sha: Sha; parents: Sha[] }[];
  /** Adds a commit that is not worth a branch by itself. It is copied over with the next. */
  holdBack(tree: Sha, message: string): Promise<void>;
};

export function localBranch({ repository, clone }: Pick<Session, "repository" | "clone">, slug: string): LocalBranch {
  const { root, head: base } = repository;
  const commits: { sha: Sha; parents: Sha[] }[] = [];
  let name: string | null = null;
  const tip = (): Sha => commits.at(-1)?.sha ?? base;
  const append = (sha: Sha): void => void commits.push({ sha, parents: [tip()] });

  async function commitTree(tree: Sha, parent: Sha, message: string): Promise<Sha> {
    const options = { env: await identity(repository), input: Buffer.from(`${message}\n`) };
    return gitSha(clone.gitDir, ["commit-tree", "-p", parent, tree], options);
  }

  async function moveTo(commit: Sha): Promise<Written<null>> {
    const wanted = Buffer.from(`${commit}\n^${name ? tip() : base}\n`);
    const pack = await git(clone.gitDir, ["pack-objects", "--revs", "--stdout", "--quiet"], { input: wanted });
    const copied = await userGit(root, ["unpack-objects", "-q"], pack);
    if (!copied.ok) throw new JobFault(`The commit could not be copied into your repository: ${copied.stderr}`);
    if (name) await advance(repository, name, tip(), commit);
    else name = await createBranch(repository, slug, commit);
    append(commit);
    return { kind: "done", value: null };
  }

  return {
    name: () => name,
    commits: () => [...commits],
    holdBack: async (tree, message) => append(await commitTree(tree, tip(), message)),
    head: async () => tip(),
    async commit({ parent, message, files }) {
      const entries = files.map(({ path, mode, blob }) => `${blob ? `${mode} ${blob}` : `0 ${NO_OBJECT}`}\t${path}\0`);
      const tree = await withIndex(clone.gitDir, parent, async (env) => {
        await git(clone.gitDir, ["update-index", "-z", "--index-info"], { env, input: Buffer.from(entries.join("")) });
        return gitSha(clone.gitDir, ["write-tree"], { env });
      });
      return { kind: "done", value: { commit: await commitTree(tree, parent, message), tree } };
    },
    create: moveTo,
    fastForward: async (from, to) =>
      from === tip() ? moveTo(to) : { kind: "refused", reason: "The branch has moved." },
    wasForcedOff: async () => false,
    // The branch starts at the base, which is fixed for the whole run.
    merge: async () => ({ kind: "done", value: null }),
  };
}

/** Git refuses a name that is taken, so of two runs at once each gets its own. */
async function createBranch({ root }: Repository, slug: string, commit: Sha): Promise<string> {
  const branches = async (): Promise<string[]> =>
    (await userGit(root, ["for-each-ref", "--format=%(refname:strip=2)", "refs/heads"])).stdout.split("\n");
  let name = freeBranchName(slug, await branches());
  for (;;) {
    const made = await userGit(root, ["update-ref", "-m", "planfirst", `refs/heads/${name}`, commit, NO_OBJECT]);
    if (made.ok) return name;
    const next = freeBranchName(slug, await branches());
    if (next === name) throw new JobFault(`The branch ${name} could not be created: ${made.stderr}`);
    name = next;
  }
}

export function freeBranchName(slug: string, branches: string[]): string {
  // Git cannot hold both a branch and one below it.
  const prefix = BRANCH_PREFIX + (branches.includes(BRANCH_PREFIX) ? "-" : "/");
  for (let number = 1; ; number++) {
    const name = `${prefix}${slug}${number > 1 ? `-${number}` : ""}`;
    if (!branches.some((taken) => `${taken}/`.startsWith(`${name}/`))) return name;
  }
}

async function advance({ root }: Repository, name: string, from: Sha, to: Sha): Promise<void> {
  const ref = `refs/heads/${name}`;
  // Moving it would leave that work tree and its index behind, as if the user had undone the commit.
  const { stdout: workTree } = await userGit(root, ["for-each-ref", "--format=%(worktreepath)", ref]);
  if (workTree !== "") throw new JobFault(`${name} was checked out in ${workTree} meanwhile, so it is left as it is.`);
  const moved = await userGit(root, ["update-ref", "-m", "planfirst", ref, to, from]);
  if (!moved.ok) throw new JobFault(`${name} could not be moved, and is left as it is. Git says: ${moved.stderr}`);
}

/** The user's, if git has been told one. */
async function identity({ root }: Repository): Promise<Record<string, string>> {
  const env: Record<string, string> = {};
  for (const role of ["GIT_AUTHOR", "GIT_COMMITTER"]) {
    const { stdout } = await userGit(root, ["-c", "user.useConfigOnly=true", "var", `${role}_IDENT`]);
    const [, name = "planfirst", email = "planfirst@localhost"] = /^(.+) <(.*)> /.exec(stdout) ?? [];
    env[`${role}_NAME`] = name;
    env[`${role}_EMAIL`] = email;
  }
  return env;
}
