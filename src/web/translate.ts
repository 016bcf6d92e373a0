import type { Sha } from "../git/objects.ts";
import { parseCommand } from "../run/commands.ts";
import { parseExternalId } from "../run/effect.ts";
import type { Event } from "../run/event.ts";
import { type Login, type RepositoryRef, type Timestamp, WHOLE_REPOSITORY } from "../run/issue.ts";
import * as payloads from "./payloads.ts";

/** Whom a webhook concerns. All but the first are looked up among the app's own runs. */
type Recipient =
  | { kind: "issue"; number: number }
  | { kind: "live-issue"; number: number }
  /** `otherwise` is for a pull request that is not a run's. */
  | { kind: "pull"; number: number; otherwise?: Event }
  /** The run on this branch, or with null every run. */
  | { kind: "branch"; name: string | null }
  /** The run whose branch has this commit. Its event is a click on "Re-run all checks". */
  | { kind: "suite"; commit: Sha; by: Login; at: Timestamp };

export type Notification = { repository: RepositoryRef; address: Recipient; event: Event; quietMs?: number };

/** The comments of a review, or several single ones, come as a burst of webhooks. */
const FEEDBACK_QUIET_MS = 750;

const changed: Event = { kind: "changed" };

type Envelope = {
  action: string | undefined;
  by: Login;
  byPerson: boolean;
  now: Timestamp;
  repository: RepositoryRef;
  defaultBranch: string;
};

type Translation = Omit<Notification, "repository"> | null;

/** Says which issue to look at, and keeps what may change before then. Throws a `ZodError` for a malformed payload. */
export function translate(name: string, payload: unknown, now: Timestamp, appLogin: Login | null): Notification[] {
  const { action, installation, sender } = payloads.envelope.parse(payload);
  // The app's own writes tell it nothing new.
  if (sender?.login === appLogin) return [];
  if (name.startsWith("installation")) return installations(installation.id, action, payload);

  const { id, name: repo, owner, default_branch } = payloads.inRepository.parse(payload).repository;
  const repository = { installationId: installation.id, repositoryId: id, owner: owner.login, repo };
  const byPerson = sender?.type === "User";
  const sent: Envelope = { action, by: sender?.login ?? "", byPerson, now, repository, defaultBranch: default_branch };
  const translation = translators[name as RepositoryWebhook]?.(payload, sent);
  return translation ? [{ repository, ...translation }] : [];
}

const translators = {
  issues: fromIssue,
  issue_comment: fromComment,
  pull_request: fromPull,
  pull_request_review: fromReview,
  pull_request_review_comment: fromReview,
  push: fromPush,
  repository: fromRepository,
  check_run: fromCheckRun,
  check_suite: fromCheckSuite,
  merge_group: fromMergeGroup,
};

type RepositoryWebhook = keyof typeof translators;

export const webhookNames = [
  ...(["installation", "installation_repositories"] as const),
  ...(Object.keys(translators) as RepositoryWebhook[]),
];

/** The installation whose access this webhook says has changed, if any. */
export function accessChange(name: string, payload: unknown): number | null {
  if (!name.startsWith("installation")) return null;
  const { action = "", installation } = payloads.envelope.parse(payload);
  return ["suspend", "unsuspend", "deleted", "removed"].includes(action) ? installation.id : null;
}

function installations(installationId: number, action: string | undefined, payload: unknown): Notification[] {
  if (action !== "created" && action !== "added") return [];
  const { repositories, repositories_added } = payloads.installation.parse(payload);
  return [...repositories, ...repositories_added].map(({ id, full_name }) => {
    const [owner = "", repo = ""] = full_name.split("/");
    return { repository: { installationId, repositoryId: id, owner, repo }, ...toRepository({ kind: "installed" }) };
  });
}

function toRepository(event: Event): NonNullable<Translation> {
  return { address: { kind: "issue", number: WHOLE_REPOSITORY }, event };
}

function fromIssue(payload: unknown, { action, by, byPerson }: Envelope): Translation {
  const { issue, label } = payloads.issues.parse(payload);
  const { number, updated_at: at } = issue;
  const text = payloads.issueText(issue);
  if (action === "opened") {
    return byPerson ? { address: { kind: "issue", number }, event: { kind: "opened", issue: text } } : null;
  }
  if (action === "labeled") {
    if (!byPerson || !label) return null;
    const event: Event = { kind: "labelled", by, at, label: label.name, issue: text, commentCount: issue.comments };
    return { address: { kind: "issue", number }, event };
  }
  // Whoever closes, transfers or deletes the issue or takes the label off, a bot too, ends the run.
  return {
    address: { kind: "live-issue", number },
    event: action === "closed" ? { kind: "closed", at, pull: null } : changed,
  };
}

function fromComment(payload: unknown, { action, by, byPerson }: Envelope): Translation {
  const { issue, comment } = payloads.issueComment.parse(payload);
  const { number } = issue;
  if (!byPerson) return null;
  if (issue.pull_request) return { address: { kind: "pull", number }, event: changed };
  if (action !== "created" || !parseCommand(comment.body)) {
    return { address: { kind: "live-issue", number }, event: changed };
  }

  const { id: commentId, html_url: url, body, created_at: at } = comment;
  const event: Event = { kind: "commented", by, at, commentId, url, body, issue: payloads.issueText(issue) };
  return { address: { kind: "issue", number }, event };
}

function fromPull(payload: unknown, { action, byPerson, repository }: Envelope): Translation {
  const { number, updated_at: at, head } = payloads.pullRequest.parse(payload).pull_request;
  if (action === "closed") return { address: { kind: "pull", number }, event: { kind: "closed", at, pull: number } };
  if (action !== "opened" && action !== "reopened" && action !== "synchronize") {
    return byPerson ? { address: { kind: "pull", number }, event: changed } : null;
  }
  const branch = head.repo?.id === repository.repositoryId ? head.ref : null;
  return {
    address: { kind: "pull", number, otherwise: { kind: "other-head", commit: head.sha, branch } },
    event: changed,
  };
}

function fromReview(payload: unknown, { action, by, byPerson }: Envelope): Translation {
  const { pull_request, review } = payloads.pullRequest.parse(payload);
  const address: Recipient = { kind: "pull", number: pull_request.number };
  const approves = action === "submitted" && review?.state === "approved";
  if (approves && byPerson && review.commit_id && review.submitted_at) {
    const { id: reviewId, commit_id: commit, submitted_at: at } = review;
    return { address, event: { kind: "approved", by, at, pull: address.number, reviewId, commit } };
  }
  // A bot's approval starts nothing, but it must be dismissed like any other.
  return byPerson || approves ? { address, event: changed, quietMs: FEEDBACK_QUIET_MS } : null;
}

function fromPush(payload: unknown, { defaultBranch }: Envelope): Translation {
  const branch = /^refs\/heads\/(.+)$/s.exec(payloads.push.parse(payload).ref)?.[1];
  if (branch === undefined) return null;
  return { address: { kind: "branch", name: branch === defaultBranch ? null : branch }, event: changed };
}

/** Storing the event also stores the repository's new name, for every run. */
function fromRepository(_payload: unknown, { action }: Envelope): Translation {
  if (action !== "renamed" && action !== "transferred") return null;
  return { address: { kind: "branch", name: null }, event: changed };
}

function fromCheckRun(payload: unknown, { action, by, byPerson, now }: Envelope): Translation {
  if (!byPerson || (action !== "requested_action" && action !== "rerequested")) return null;
  const { check_run, requested_action } = payloads.checkRun.parse(payload);
  const check = parseExternalId(check_run.external_id ?? "");
  if (!check) return null;
  const event: Event = { kind: "clicked", by, at: now, button: requested_action?.identifier ?? "retry", check };
  return { address: { kind: "live-issue", number: check.issue }, event };
}

function fromCheckSuite(payload: unknown, { action, by, byPerson, now }: Envelope): Translation {
  if (!byPerson || action !== "rerequested") return null;
  const commit = payloads.checkSuite.parse(payload).check_suite.head_sha;
  return { address: { kind: "suite", commit, by, at: now }, event: changed };
}

function fromMergeGroup(payload: unknown, { action }: Envelope): Translation {
  if (action !== "checks_requested") return null;
  return toRepository({
    kind: "other-head",
    commit: payloads.mergeGroup.parse(payload).merge_group.head_sha,
    branch: null,
  });
}
