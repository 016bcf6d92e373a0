import { type BranchWriter, branchHasMoved, type Written } from "../git/branch-writer.ts";
import type { Sha } from "../git/objects.ts";
import { withIndex } from "../git/patches.ts";
import { git, gitSha } from "../git/run-git.ts";
import { JobFault } from "../jobs/context.ts";
import { branchStart } from "../run/begin-run.ts";
import { type UserRepository, userGit } from "./repository.ts";
import type { Session } from "./session.ts";

const NO_OBJECT = "0".repeat(40);

/** `name` is null until the user's repository has the branch. */
export type BranchState = { base: Sha; head: Sha; name: string | null };

/** A run's branch. Its commits are made in the private clone. */
export type LocalBranch = BranchWriter & {
  state(): BranchState;
  /** Where its history is whole. Of a partial clone, the private clone has single commits only. */
  gitDir: string;
  /** Adds a commit that is not worth creating the branch for, so that a run that achieves nothing leaves none. */
  addWithoutBranch(tree: Sha, message: string): Promise<void>;
};

export type BranchName = { prefix: string; slug: string };

/** The branch reaches the user's repository under a free name like `wanted`. With `forks`, its first move takes a new one. */
type Publishing = { wanted: BranchName; forks?: boolean; onMove(state: BranchState): Promise<void> };

/** Without `publishing`, the branch exists in the private clone alone. */
export function localBranch(
  { repository, clone }: Pick<Session, "repository" | "clone">,
  start: BranchState,
  publishing?: Publishing,
): LocalBranch {
  let state = start;

  async function commitTree(tree: Sha, parent: Sha, message: string): Promise<Sha> {
    const options = { env: await identity(repository), input: Buffer.from(`${message}\n`) };
    const commit = await gitSha(clone.gitDir, ["commit-tree", "-p", parent, tree], options);
    if (!publishing) return commit;
    // Copied at once, because the store names this commit and outlives the private clone.
    const range = Buffer.from(`${commit}\n^${parent}\n`);
    const pack = await git(clone.gitDir, ["pack-objects", "--revs", "--stdout", "--quiet"], { input: range });
    const copied = await userGit(repository.root, ["unpack-objects", "-q"], pack);
    if (!copied.ok) throw new JobFault(`The commit could not be copied into your repository: ${copied.stderr}`);
    return commit;
  }

  async function moveTo(head: Sha, creates = true): Promise<Written<null>> {
    let { name } = state;
    if (name && !(publishing?.forks && name === start.name)) await advance(repository, name, state.head, head);
    else if (publishing && (creates || name)) name = await createBranch(repository, publishing.wanted, head);
    state = { ...state, head, name };
    await publishing?.onMove(state);
    return { kind: "done", value: null };
  }

  return {
    state: () => state,
    gitDir: publishing ? repository.commonDir : clone.gitDir,
    addWithoutBranch: async (tree, message) => void (await moveTo(await commitTree(tree, state.head, message), false)),
    // The first draft creates its branch, and so must find none.
    head: async () => (publishing || state.head !== state.base ? state.head : null),
    async commit({ parent, message, files }) {
      const entries = files.map(({ path, mode, blob }) => `${blob ? `${mode} ${blob}` : `0 ${NO_OBJECT}`}\t${path}\0`);
      const tree = await withIndex(clone.gitDir, parent, async (env) => {
        await git(clone.gitDir, ["update-index", "-z", "--index-info"], { env, input: Buffer.from(entries.join("")) });
        return gitSha(clone.gitDir, ["write-tree"], { env });
      });
      return { kind: "done", value: { commit: await commitTree(tree, parent, message), tree } };
    },
    create: moveTo,
    fastForward: async (from, to) => (from === state.head ? moveTo(to) : branchHasMoved),
    wasForcedOff: async () => false,
    // The base is fixed for the whole run.
    merge: async () => ({ kind: "done", value: null }),
  };
}

/** Git refuses a name that is taken, so of two runs at once each gets its own. */
export async function createBranch({ root }: UserRepository, wanted: BranchName, commit: Sha): Promise<string> {
  const branches = async (): Promise<string[]> =>
    (await userGit(root, ["for-each-ref", "--format=%(refname:strip=2)", "refs/heads"])).stdout.split("\n");
  let name = freeBranchName(wanted, await branches());
  for (;;) {
    const made = await userGit(root, ["update-ref", "-m", "planfirst", `refs/heads/${name}`, commit, NO_OBJECT]);
    if (made.ok) return name;
    const next = freeBranchName(wanted, await branches());
    if (next === name) throw new JobFault(`The branch ${name} could not be created: ${made.stderr}`);
    name = next;
  }
}

export function freeBranchName({ prefix, slug }: BranchName, branches: string[]): string {
  for (let number = 1; ; number++) {
    const name = `${branchStart(prefix, branches)}${slug}${number > 1 ? `-${number}` : ""}`;
    if (!branches.some((taken) => `${taken}/`.startsWith(`${name}/`))) return name;
  }
}

/** Empty if the branch is checked out nowhere. */
export async function workTreeOf({ root }: UserRepository, name: string): Promise<string> {
  return (await userGit(root, ["for-each-ref", "--format=%(worktreepath)", `refs/heads/${name}`])).stdout;
}

async function advance(repository: UserRepository, name: string, from: Sha, to: Sha): Promise<void> {
  // Moving it would leave that work tree and its index behind, as if the user had undone the commit.
  const workTree = await workTreeOf(repository, name);
  if (workTree !== "") throw new JobFault(`${name} was checked out in ${workTree} meanwhile, so it is left as it is.`);
  const moved = await userGit(repository.root, ["update-ref", "-m", "planfirst", `refs/heads/${name}`, to, from]);
  if (!moved.ok) throw new JobFault(`${name} could not be moved, and is left as it is. Git says: ${moved.stderr}`);
}

/** The user's, if git has been told one. */
async function identity({ root }: UserRepository): Promise<Record<string, string>> {
  const env: Record<string, string> = {};
  for (const role of ["GIT_AUTHOR", "GIT_COMMITTER"]) {
    const { stdout } = await userGit(root, ["-c", "user.useConfigOnly=true", "var", `${role}_IDENT`]);
    const [, name = "planfirst", email = "planfirst@localhost"] = /^(.+) <(.*)> /.exec(stdout) ?? [];
    env[`${role}_NAME`] = name;
    env[`${role}_EMAIL`] = email;
  }
  return env;
}
