import { expect, test } from "vitest";
import { ZodError } from "zod";
import { translate } from "../../src/web/translate.ts";

const THEN = "2026-01-01T00:00:00Z";
const NOW = "2026-01-01T00:00:09Z";
const person = { login: "maintainer", type: "User" };
const bot = { login: "helper[bot]", type: "Bot" };
const app = { login: "planfirst[bot]", type: "Bot" };

const issue = { number: 1, title: "Add a banner", body: null, user: null, updated_at: THEN };
const frozen = { title: "Add a banner", body: "", author: "ghost" };
const pull = (repo) => ({ number: 2, updated_at: THEN, head: { sha: "abc", ref: "topic", repo } });
const comment = (body: string) => ({ id: 5, html_url: "url", body, created_at: THEN });

/** Holds what every kind of webhook needs, so that a test gives only what matters to it. */
const common = {
  installation: { id: 7 },
  sender: person,
  repository: { id: 9, name: "sample", owner: { login: "example-org" }, default_branch: "release/1.0" },
  issue,
  label: { name: "plan first" },
  comment: comment("/plan No Redis."),
  pull_request: pull({ id: 9 }),
  review: { id: 6, state: "approved", commit_id: "old", submitted_at: THEN },
  check_run: { external_id: "1/3/T2/digest" },
  check_suite: { head_sha: "abc" },
  merge_group: { head_sha: "abc" },
};

function translated(webhook: string, payload = {}) {
  const [name, action] = webhook.split(".");
  return translate(name, { ...common, action, ...payload }, NOW, app.login);
}

const theIssue = { kind: "issue", number: 1 };
const ifLive = { kind: "live-issue", number: 1 };
const thePull = { kind: "pull", number: 2 };
const changed = { kind: "changed" };
const otherHead = (branch: string | null) => ({ kind: "other-head", commit: "abc", branch });
const click = (button: string) => ({ kind: "clicked", at: NOW, button, check: { issue: 1, run: 3, target: "T2" } });

test.each([
  ["issues.opened", {}, theIssue, { kind: "opened", issue: frozen }],
  [
    "issues.labeled",
    {},
    theIssue,
    { kind: "labelled", by: "maintainer", at: THEN, label: "plan first", issue: frozen },
  ],
  ["issues.edited", {}, ifLive, changed],
  ["issues.unlabeled", { sender: bot }, ifLive, changed],
  ["issues.closed", { sender: bot }, ifLive, { kind: "closed", at: THEN, pull: null }],
  ["issue_comment.created", {}, theIssue, { kind: "commented", commentId: 5, body: "/plan No Redis.", issue: frozen }],
  ["issue_comment.created", { comment: comment("/planet") }, ifLive, changed],
  ["issue_comment.edited", {}, ifLive, changed],
  ["issue_comment.created", { issue: { ...issue, number: 2, pull_request: {} } }, thePull, changed],
  ["pull_request.closed", { sender: bot }, thePull, { kind: "closed", at: THEN, pull: 2 }],
  ["pull_request.synchronize", {}, { ...thePull, otherwise: otherHead("topic") }, changed],
  ["pull_request.opened", { pull_request: pull({ id: 10 }) }, { ...thePull, otherwise: otherHead(null) }, changed],
  ["pull_request_review.submitted", {}, thePull, { kind: "approved", reviewId: 6, commit: "old", at: THEN }],
  ["pull_request_review.submitted", { sender: bot }, thePull, changed],
  ["pull_request_review.edited", {}, thePull, changed],
  ["push", { ref: "refs/heads/release/1.0" }, { kind: "branch", name: null }, changed],
  ["push", { ref: "refs/heads/planfirst/1" }, { kind: "branch", name: "planfirst/1" }, changed],
  ["check_run.rerequested", {}, ifLive, click("retry")],
  ["check_run.requested_action", { requested_action: { identifier: "skip" } }, ifLive, click("skip")],
  ["check_suite.rerequested", {}, { kind: "suite", commit: "abc", by: "maintainer", at: NOW }, changed],
  ["merge_group.checks_requested", {}, { kind: "issue", number: 0 }, otherHead(null)],
])("%s with %j says where to look, and freezes what could change", (webhook, payload, address, event) => {
  const repository = { installationId: 7, repositoryId: 9, owner: "example-org", repo: "sample" };
  expect(translated(webhook, payload)).toMatchObject([{ repository, address, event }]);
});

test.each([
  ["issues.labeled", { sender: bot }],
  ["issues.opened", { sender: bot }],
  ["issue_comment.created", { sender: bot }],
  ["pull_request_review_comment.created", { sender: bot }],
  ["issues.unlabeled", { sender: app }],
  ["pull_request.closed", { sender: app }],
  ["push", { ref: "refs/heads/planfirst/1", sender: app }],
  ["push", { ref: "refs/tags/v1" }],
  ["check_run.completed", {}],
  ["check_run.rerequested", { check_run: { external_id: "another app's" } }],
  ["installation.deleted", { repositories: [{ id: 9, full_name: "example-org/sample" }] }],
  ["star.created", {}],
])("%s with %j concerns nobody", (webhook, payload) => {
  expect(translated(webhook, payload)).toEqual([]);
});

test.each([
  ["installation.created", "repositories"],
  ["installation_repositories.added", "repositories_added"],
])("%s concerns each of its repositories", (webhook, field) => {
  const repositories = ["one", "two"].map((name, id) => ({ id, full_name: `example-org/${name}` }));
  expect(translated(webhook, { repository: undefined, [field]: repositories })).toMatchObject(
    ["one", "two"].map((repo) => ({ repository: { owner: "example-org", repo }, event: { kind: "installed" } })),
  );
});

test("a payload of the wrong shape is refused", () => {
  expect(() => translated("issues.labeled", { issue: { number: "1" } })).toThrow(ZodError);
});
