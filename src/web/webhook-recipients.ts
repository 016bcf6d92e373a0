// Which issues a webhook from a repository concerns, and which event each of them gets.

import { z } from "zod";
import { isFailure } from "../github/merge-checks.ts";
import { addressedToApp } from "../run/address.ts";
import { parseExternalId } from "../run/effect.ts";
import type { Event } from "../run/event.ts";
import { ISSUE_BODY } from "../run/intent.ts";
import { GHOST, issueKey, type Login, type Timestamp, WHOLE_REPOSITORY } from "../run/issue.ts";
import type { IssueStore } from "../store/issues.ts";

/** What every webhook from a repository says. */
type Envelope = {
  action: string;
  by: Login;
  byPerson: boolean;
  now: Timestamp;
  repository: RepositoryPayload;
  appName?: string;
};

/** Finds the issues that a webhook concerns, each with its event. The event keeps what may change before it is read. */
export type Recipients = (issues: IssueStore, repositoryId: number) => Promise<Recipient[]>;
type Recipient = { number: number; event: Event; quietMs?: number };

/** The comments of a review, or several single ones, come as a burst of webhooks. */
const FEEDBACK_QUIET_MS = 750;

export const changed: Event = { kind: "changed" };

export const user = z.object({ login: z.string(), type: z.string().optional() });
export const withId = z.object({ id: z.number() });
const withHead = z.object({ head_sha: z.string() });

type RepositoryPayload = z.infer<typeof repositorySchema>;
const repositorySchema = withId.extend({ name: z.string(), owner: user, default_branch: z.string() });

export const repositoryPayload = z.object({ repository: repositorySchema });

/** By the name of the webhook. Each gives null if it concerns no issue. */
export const readers = {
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
  status: fromStatus,
};

const issueSchema = z
  .object({
    number: z.number(),
    title: z.string(),
    body: z.string().nullish(),
    user: user.nullish(),
    updated_at: z.string(),
    comments: z.number().optional(),
    pull_request: z.object({}).nullish(),
  })
  .transform(({ title, body, user, ...rest }) => ({
    ...rest,
    text: { title, body: body ?? "", author: user?.login ?? GHOST },
  }));

const issuePayload = z.object({ issue: issueSchema, label: z.object({ name: z.string() }).nullish() });

function fromIssue(payload: unknown, { action, by, byPerson, appName }: Envelope): Recipients | null {
  const { issue, label } = issuePayload.parse(payload);
  const { number, updated_at: at, text, comments: commentCount } = issue;
  // A line of the issue may well begin with `/plan`, as in a list of routes, so only a mention counts here.
  if (action === "opened" && byPerson && addressedToApp(text.body.replaceAll("/plan", ""), appName)) {
    return toIssue(number, { kind: "commented", by, at, commentId: ISSUE_BODY, url: "", body: "/plan", issue: text });
  }
  if (action === "opened") return byPerson ? toIssue(number, { kind: "opened", issue: text }) : null;
  if (action === "labeled") {
    if (!byPerson || !label) return null;
    return toIssue(number, { kind: "labelled", by, at, label: label.name, issue: text, commentCount });
  }
  // Whoever closes, transfers or deletes the issue or takes the label off, a bot too, ends the run.
  return toActiveIssue(number, action === "closed" ? { kind: "closed", at, pull: null } : changed);
}

const commentPayload = z.object({
  issue: issueSchema,
  comment: withId.extend({ html_url: z.string(), body: z.string(), created_at: z.string() }),
});

function fromComment(payload: unknown, { action, by, byPerson, appName }: Envelope): Recipients | null {
  const { issue, comment } = commentPayload.parse(payload);
  const { id: commentId, html_url: url, body, created_at: at } = comment;
  if (!byPerson) return null;
  if (issue.pull_request) return toPull(issue.number, changed);
  if (action !== "created" || !addressedToApp(body, appName)) return toActiveIssue(issue.number, changed);
  return toIssue(issue.number, { kind: "commented", by, at, commentId, url, body, issue: issue.text });
}

const pullPayload = z.object({
  pull_request: z.object({
    number: z.number(),
    updated_at: z.string(),
    head: z.object({ sha: z.string(), ref: z.string(), repo: withId.nullish() }),
  }),
  review: withId
    .extend({ state: z.string(), commit_id: z.string().nullish(), submitted_at: z.string().nullish() })
    .optional(),
});

function fromPull(payload: unknown, { action, byPerson, repository }: Envelope): Recipients | null {
  const { number, updated_at: at, head } = pullPayload.parse(payload).pull_request;
  if (action === "closed") return toPull(number, { kind: "closed", at, pull: number });
  const matters = byPerson || ["edited", "converted_to_draft", "ready_for_review"].includes(action);
  if (!["opened", "reopened", "synchronize"].includes(action)) return matters ? toPull(number, changed) : null;
  const branch = head.repo?.id === repository.id ? head.ref : null;
  return toPull(number, changed, { otherwise: { kind: "other-head", commit: head.sha, branch } });
}

function fromReview(payload: unknown, { action, by, byPerson }: Envelope): Recipients | null {
  const { pull_request, review } = pullPayload.parse(payload);
  const pull = pull_request.number;
  if (action === "submitted" && review?.state === "approved" && byPerson && review.commit_id && review.submitted_at) {
    const { id: reviewId, commit_id: commit, submitted_at: at } = review;
    return toPull(pull, { kind: "approved", by, at, pull, reviewId, commit });
  }
  // A bot's approval must be dismissed like any other, and a trusted bot's threads get a follow-up.
  return byPerson || action === "submitted" ? toPull(pull, changed, { quietMs: FEEDBACK_QUIET_MS }) : null;
}

const pushPayload = z.object({ ref: z.string() });

function fromPush(payload: unknown, { repository }: Envelope): Recipients | null {
  const { ref } = pushPayload.parse(payload);
  const branch = /^refs\/heads\/(.+)$/s.exec(ref)?.[1];
  if (branch === undefined) return null;
  return toLiveRuns(branch === repository.default_branch ? null : branch);
}

/** Storing the event also stores the repository's new name, for every run. */
function fromRepository(_payload: unknown, { action }: Envelope): Recipients | null {
  return action === "renamed" || action === "transferred" ? toLiveRuns(null) : null;
}

const checkRunPayload = z.object({
  check_run: z.object({ external_id: z.string().nullish() }),
  requested_action: z.object({ identifier: z.enum(["retry", "skip", "accept"]) }).optional(),
});

const completedCheckPayload = z.object({
  check_run: withHead.extend({
    conclusion: z.string().nullish(),
    check_suite: z.object({ head_branch: z.string().nullish() }).nullish(),
  }),
});

function fromCheckRun(payload: unknown, { action, by, byPerson, now }: Envelope): Recipients | null {
  if (action === "completed") {
    const { head_sha, conclusion, check_suite } = completedCheckPayload.parse(payload).check_run;
    return toRunsWithCi(head_sha, [check_suite?.head_branch], conclusion);
  }
  if (!byPerson || (action !== "requested_action" && action !== "rerequested")) return null;
  const { check_run, requested_action } = checkRunPayload.parse(payload);
  const check = parseExternalId(check_run.external_id ?? "");
  const button = requested_action?.identifier ?? "retry";
  return check ? toActiveIssue(check.issue, { kind: "clicked", by, at: now, button, check }) : null;
}

/** A click on "Re-run all checks" is for the run whose branch has the suite's commit. */
function fromCheckSuite(payload: unknown, { action, by, byPerson, now }: Envelope): Recipients | null {
  if (!byPerson || action !== "rerequested") return null;
  const commit = z.object({ check_suite: withHead }).parse(payload).check_suite.head_sha;
  return async (issues, repositoryId) =>
    (await issues.liveRuns(repositoryId))
      .filter(({ intent }) => intent.observed.commits.includes(commit))
      .map(({ issue: { number }, number: run }) => ({
        number,
        event: { kind: "clicked", by, at: now, button: "retry", check: { issue: number, run, target: null } },
      }));
}

const statusPayload = z.object({
  sha: z.string(),
  state: z.string(),
  branches: z.object({ name: z.string() }).array().default([]),
});

function fromStatus(payload: unknown): Recipients | null {
  const { sha, state, branches } = statusPayload.parse(payload);
  return state === "pending"
    ? null
    : toRunsWithCi(
        sha,
        branches.map(({ name }) => name),
        state,
      );
}

/** CI can be done before a pass has seen its commit. A result that passes is news only to a run whose CI was failing. */
function toRunsWithCi(commit: string, branches: unknown[], result: string | null | undefined): Recipients {
  return async (issues, repositoryId) =>
    (await issues.liveRuns(repositoryId))
      .filter(
        ({ intent }) =>
          intent.approval && (branches.includes(intent.branch) || intent.observed.commits.includes(commit)),
      )
      .filter(({ intent }) => isFailure(result) || intent.observed.ciFails)
      .map(({ issue }) => ({ number: issue.number, event: changed }));
}

function fromMergeGroup(payload: unknown, { action }: Envelope): Recipients | null {
  if (action !== "checks_requested") return null;
  const commit = z.object({ merge_group: withHead }).parse(payload).merge_group.head_sha;
  return toIssue(WHOLE_REPOSITORY, { kind: "other-head", commit, branch: null });
}

export function toIssue(number: number, event: Event): Recipients {
  return async () => [{ number, event }];
}

function toActiveIssue(number: number, event: Event): Recipients {
  return async (issues, repositoryId) =>
    (await issues.isActive(issueKey({ repositoryId, number }))) ? [{ number, event }] : [];
}

/** To the issue whose run has this pull request. If no run has it, the repository gets `otherwise`. */
function toPull(pull: number, event: Event, options: { otherwise?: Event; quietMs?: number } = {}): Recipients {
  return async (issues, repositoryId) => {
    const number = await issues.issueOfPull(repositoryId, pull);
    if (number !== null) return [{ number, event, quietMs: options.quietMs }];
    return options.otherwise ? [{ number: WHOLE_REPOSITORY, event: options.otherwise }] : [];
  };
}

/** To the run on this branch, or with null to every run. */
function toLiveRuns(branch: string | null): Recipients {
  return async (issues, repositoryId) =>
    (await issues.liveRuns(repositoryId))
      .filter(({ intent }) => branch === null || branch === intent.branch)
      .map(({ issue }) => ({ number: issue.number, event: changed }));
}
