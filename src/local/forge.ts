import type { Settings } from "../config/settings.ts";
import type { Forge } from "../engine/ports.ts";
import { git } from "../git/run-git.ts";
import type { Branch, PlanFile } from "../run/snapshot.ts";
import type { LocalBranch } from "./branch.ts";
import type { Session } from "./session.ts";

/** `plan` is the text that the user gave, which need not be on the branch. Null while there is none. */
export type LocalWork = { branch: LocalBranch; plan: PlanFile | null; settings?: Partial<Settings> };

/** The user's own repository as a forge: a branch, with no issue, pull request or checks to write to. */
export function localForge(session: Session, work: LocalWork): Forge {
  const { repository, clone } = session;
  const userAlone = { approvals: 1, approvers: undefined, selfApproval: true };
  const settingsFile = { settings: { ...session.settings, ...userAlone, ...work.settings }, problems: [] };
  const baseBranch = repository.branch ?? "HEAD";

  async function readBranch(): Promise<Branch | null> {
    const { base, head } = work.branch.state();
    if (head === base && !work.plan) return null;
    await Promise.all([clone.fetch(base), clone.fetch(head)]);
    const args = ["rev-list", "--reverse", "--topo-order", "--parents", `${base}..${head}`];
    const listed = String(await git(work.branch.gitDir, args));
    return {
      head,
      commits: (listed.match(/.+/g) ?? [])
        .map((line) => line.split(" "))
        .map(([sha = "", ...parents]) => ({ sha, parents })),
      changedPaths: (await clone.changes(base, head)).map(({ path }) => path),
      baseBranch,
      baseHead: base,
      mergeBase: base,
      behind: false,
      changedOnBase: [],
      plan: work.plan,
    };
  }

  return {
    readSnapshot: async () => ({
      repositoryUrl: "",
      defaultBranch: { name: baseBranch, head: repository.head },
      settingsFile,
      issue: { title: "", body: "", author: "", open: true, gone: false, labels: [], comments: [] },
      branch: await readBranch(),
      pull: null,
    }),
    readSettings: async () => settingsFile,
    maintainersAmong: async (logins) => new Set(logins),
    teamsOf: async () => [],
    readMergeChecks: async () => ({ ci: { failures: [], results: [], lacks: [] }, mustBeUpToDate: false }),
    readLinked: async () => null,
    readImages: async () => new Map(),
    planBlobAt: async () => null,
    lastChangeTo: async () => null,
    branchHeads: async () => new Map(),
    listChecks: async () => [],
    perform: async () => ({ kind: "done", value: null }),
    show: async () => ({ kind: "done", value: null }),
    hasRoom: async () => true,
    openClone: async () => clone,
    branch: () => work.branch,
  };
}
