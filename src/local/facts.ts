import type { Approved } from "../run/assess/approved.ts";
import { beginRun } from "../run/begin-run.ts";
import type { Approval } from "../run/intent.ts";
import type { Result } from "../run/result.ts";
import { emptyInbox, type IssueRecord } from "../run/run.ts";
import type { Branch, Snapshot } from "../run/snapshot.ts";
import type { LocalBranch } from "./branch.ts";
import { requestFor } from "./planner.ts";
import type { Session } from "./session.ts";

/** A run whose plan the user has approved. `planOnBranch`: the branch began with a file at `planPath`. */
export type LocalRun = {
  approval: Approval;
  planPath: string;
  planOnBranch: boolean;
  branch: LocalBranch;
  results: Result[];
};

const noIssue: IssueRecord = {
  ref: { installationId: 0, repositoryId: 0, owner: "", repo: "", number: 0 },
  inbox: emptyInbox,
  run: null,
  earlyResults: [],
  effectsDone: new Map(),
};

/** The run as the server's rules know one: an approved plan on a branch, with no pull request and nobody else about. */
export async function readFacts(session: Session, local: LocalRun): Promise<Approved> {
  const { repository, settings, usage } = session;
  const { approval, planPath } = local;
  // Both at one moment, since jobs go on meanwhile: a commit that landed and is not on the branch counts as removed.
  const [results, commits] = [[...local.results], local.branch.commits()];

  const branch = await readBranch(session, local, commits);
  const request = requestFor(approval.plan.title);
  const snapshot: Snapshot = {
    repositoryUrl: "",
    defaultBranch: { name: repository.branch ?? "HEAD", head: repository.head },
    settingsFile: { settings, problems: [] },
    issue: { ...request.issue, open: true, gone: false, labels: [], comments: [] },
    branch,
    pull: null,
    otherPlans: [],
  };
  const { number, intent } = beginRun(noIssue, request, snapshot, { maintainers: new Set(), branches: [] });
  const run = { number, intent: { ...intent, planPath, approval, approvals: 1 }, results, usage };
  return { ...noIssue, run, snapshot, approval, branch };
}

async function readBranch(
  { repository, clone }: Session,
  local: LocalRun,
  commits: Branch["commits"],
): Promise<Branch> {
  const { plan, planBlob: blob, planText: text } = local.approval;
  const head = commits.at(-1)?.sha ?? repository.head;
  return {
    head,
    commits,
    changedPaths: (await clone.changes(repository.head, head)).map(({ path }) => path),
    baseBranch: repository.branch ?? "HEAD",
    mergeBase: repository.head,
    behind: false,
    changedOnBase: [],
    plan: local.planOnBranch ? { plan, problems: [], blob, text } : null,
  };
}
