import { compare, readCommit } from "../git/commits.ts";
import { diffTrees } from "../git/diff.ts";
import { mergeCommits } from "../git/merge.ts";
import type { Sha } from "../git/objects.ts";
import { writeRef } from "../git/repository.ts";
import { invalid, unprocessable } from "../http/refusal.ts";
import { latestRuns, latestStatuses } from "../json/checks.ts";
import type { MergeState } from "../json/pulls.ts";
import { type Account, branchHead, type Changes, type Hub, isPull, OWNER, type Pull, pullsOf } from "../state.ts";
import { emitChange } from "../webhooks/events.ts";
import { closeIssue, newIssue, recordEvent, reopenIssue } from "./issues.ts";
import { touch } from "./posts.ts";
import { dismissReview } from "./reviews.ts";
import { trackThread } from "./threads.ts";

type Proposal = { title: string; body: string; headRef: string; baseRef: string; draft: boolean };
type Ends = { baseSha: Sha; changes: Changes };

const CLOSING_KEYWORD = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)\b/gi;

/** Nothing if the two share no history. */
async function changesBetween(hub: Hub, base: Sha, headSha: Sha): Promise<Changes | undefined> {
  const { ahead, mergeBase } = await compare(hub.objects, base, headSha);
  if (!mergeBase) return undefined;
  const head = await readCommit(hub.objects, headSha);
  return { head, mergeBase, commits: ahead, diff: await diffTrees(hub.objects, mergeBase.tree, head.tree) };
}

/** The pull request as it was at one of its commits. */
export async function changesAt(hub: Hub, pull: Pull, commit: Sha | undefined): Promise<Changes> {
  if (commit === undefined || commit === pull.changes.head.sha) return pull.changes;
  const changes = pull.seenCommits.has(commit) && (await changesBetween(hub, pull.baseSha, commit));
  if (!changes) throw unprocessable("The commitOID is not part of the pull request");
  return changes;
}

/** Refuses two branches that cannot have an open pull request between them. */
async function checkEnds(hub: Hub, headRef: string, baseRef: string): Promise<Ends> {
  const [head, baseSha] = [branchHead(hub, headRef), branchHead(hub, baseRef)];
  if (!baseSha) throw invalid("PullRequest", `The branch ${baseRef} does not exist`, "base");
  if (!head) throw invalid("PullRequest", `The branch ${headRef} does not exist`, "head");
  if (pullsOf(hub).some((pull) => !pull.closed && pull.headRef === headRef && pull.baseRef === baseRef)) {
    throw invalid("PullRequest", `A pull request already exists for ${OWNER.login}:${headRef}.`);
  }
  const changes = await changesBetween(hub, baseSha, head);
  if (!changes) throw invalid("PullRequest", `The ${headRef} branch has no history in common with ${baseRef}`);
  if (changes.commits.length === 0) throw invalid("PullRequest", `No commits between ${baseRef} and ${headRef}`);
  return { baseSha, changes };
}

async function setEnds(hub: Hub, pull: Pull, ends: Ends): Promise<void> {
  Object.assign(pull, ends);
  touch(pull);
  const { head, commits } = ends.changes;
  for (const { sha } of commits) pull.seenCommits.add(sha);
  for (const thread of pull.threads) await trackThread(hub, thread, ends.changes);
  const ref = `refs/pull/${pull.number}/head`;
  if (hub.refs.get(ref) === head.sha) return;
  await writeRef(hub.objects.dir, ref, head.sha);
  hub.refs.set(ref, head.sha);
}

export async function openPull(hub: Hub, user: Account, { title, body, ...proposal }: Proposal): Promise<Pull> {
  const ends = await checkEnds(hub, proposal.headRef, proposal.baseRef);
  const pull: Pull = {
    ...newIssue(hub, user, title, body),
    ...proposal,
    ...ends,
    pullId: hub.nextId(),
    seenCommits: new Set(),
    forcePushes: [],
    mergeCommit: null,
    requestedUsers: [],
    requestedTeams: [],
    reviews: [],
    threads: [],
  };
  hub.issues.push(pull);
  await setEnds(hub, pull, ends);
  emitChange(hub, pull, "opened", user);
  return pull;
}

export async function reopenPull(hub: Hub, pull: Pull, by: Account): Promise<void> {
  if (!pull.closed) return;
  if (pull.mergeCommit) throw invalid("PullRequest", "state cannot be changed. The pull request is merged.", "state");
  await setEnds(hub, pull, await checkEnds(hub, pull.headRef, pull.baseRef));
  reopenIssue(hub, pull, by);
}

export async function retargetPull(hub: Hub, pull: Pull, by: Account, baseRef: string): Promise<void> {
  if (baseRef === pull.baseRef) return;
  if (pull.closed) throw invalid("PullRequest", "Cannot change the base branch of a closed pull request.", "base");
  const changes = { base: { ref: { from: pull.baseRef }, sha: { from: pull.baseSha } } };
  await setEnds(hub, pull, await checkEnds(hub, pull.headRef, baseRef));
  pull.baseRef = baseRef;
  emitChange(hub, pull, "edited", by, { changes });
}

export function setDraft(hub: Hub, pull: Pull, by: Account, draft: boolean): void {
  if (pull.draft === draft) return;
  pull.draft = draft;
  recordEvent(hub, pull, draft ? "convert_to_draft" : "ready_for_review", by);
  emitChange(hub, pull, draft ? "converted_to_draft" : "ready_for_review", by);
}

/** No check is required, so one that has not passed makes a pull request unstable, never blocked. */
export async function mergeStateOf(hub: Hub, pull: Pull): Promise<MergeState> {
  const [base, head] = [branchHead(hub, pull.baseRef), pull.changes.head.sha];
  if (pull.closed || !base || hub.isBehind) return "unknown";
  if (!(await mergeCommits(hub.objects, base, head))) return "dirty";
  if (hub.switches.requireUpToDate && (await compare(hub.objects, base, head)).behind > 0) return "behind";
  const results = [
    ...latestRuns(hub.checkRuns.filter(({ suite }) => suite.head.sha === head)).map(({ conclusion }) => conclusion),
    ...latestStatuses(hub, head).map(({ state }) => state),
  ];
  return results.every((result) => ["success", "neutral", "skipped"].includes(result ?? "")) ? "clean" : "unstable";
}

export function markMerged(hub: Hub, pull: Pull, by: Account, commit: Sha): void {
  if (pull.closed) return;
  pull.mergeCommit = commit;
  recordEvent(hub, pull, "merged", by, { commit_id: commit });
  closeIssue(hub, pull, by);
  if (pull.baseRef !== hub.defaultBranch) return;
  for (const [, number] of pull.body.matchAll(CLOSING_KEYWORD)) {
    const issue = hub.issues[Number(number) - 1];
    if (issue && !isPull(issue)) closeIssue(hub, issue, by);
  }
}

/** Brings the open pull requests from or into a branch in line with what just happened to it. */
export async function followBranch(hub: Hub, branch: string, by: Account): Promise<void> {
  for (const pull of pullsOf(hub)) {
    if (pull.closed || (pull.headRef !== branch && pull.baseRef !== branch)) continue;
    const [head, baseSha] = [branchHead(hub, pull.headRef), branchHead(hub, pull.baseRef)];
    const changes = head && baseSha && (await changesBetween(hub, baseSha, head));
    if (!changes) closeIssue(hub, pull, by);
    else if (pull.headRef === branch) await synchronize(hub, pull, by, { baseSha, changes });
    else if (changes.commits.length === 0) markMerged(hub, pull, by, baseSha);
  }
}

async function synchronize(hub: Hub, pull: Pull, by: Account, ends: Ends): Promise<void> {
  const [before, after] = [pull.changes.head.sha, ends.changes.head.sha];
  await setEnds(hub, pull, ends);
  emitChange(hub, pull, "synchronize", by, { before, after });
  for (const review of pull.reviews.filter(({ state }) => state === "APPROVED")) {
    if (hub.switches.dismissStaleApprovals) dismissReview(hub, pull, review, by, null);
    else if (hub.switches.repointApprovals) review.commit = after;
  }
  if (ends.changes.commits.length === 0) closeIssue(hub, pull, by);
}
