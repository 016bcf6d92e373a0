import { afterAll, expect, test, vi } from "vitest";
import { ZodError } from "zod";
import { issueKey } from "../../src/run/issue.ts";
import { createIntake } from "../../src/web/intake.ts";

const THEN = "2026-01-01T00:00:00Z";
const NOW = "2026-01-01T00:00:09.000Z";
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

vi.useFakeTimers({ toFake: ["Date"], now: new Date(NOW) });
afterAll(() => vi.useRealTimers());

const aRun = (number, commit) => ({
  issue: { number },
  number: 3,
  intent: { branch: `planfirst/${number}`, observed: { commits: [commit] } },
});

/** Issue 1 has a run with pull request 2, and issue 4 has a run too. */
const withRuns = {
  isActive: async (key) => key === issueKey({ repositoryId: 9, number: 1 }),
  issueOfPull: async (repositoryId, number) => (repositoryId === 9 && number === 2 ? 1 : null),
  liveRuns: async (repositoryId) => (repositoryId === 9 ? [aRun(1, "abc"), aRun(4, "def")] : []),
  inProgress: async () => [],
};
const withoutRuns = { isActive: async () => false, issueOfPull: async () => null, liveRuns: async () => [] };

async function received(webhook: string, payload = {}, issues = withRuns) {
  const [name, action] = webhook.split(".");
  const all = [];
  const engine = { receive: async (issue, { event }) => all.push({ ...issue, event }) };
  const intake = createIntake({ engine, issues, appLogin: app.login, owners: null });
  await intake({ id: "delivery", name, payload: { ...common, action, ...payload } });
  return all;
}

// Who gets an event while those runs are live, and who gets which while there are none.
const theIssue = (event) => ({ live: [1], otherwise: [{ number: 1, event }] });
const theRepository = (event) => ({ live: [0], otherwise: [{ number: 0, event }] });
const theRun = () => ({ live: [1], otherwise: [] });
const everyRun = () => ({ live: [1, 4], otherwise: [] });
const theRunOrElse = (event) => () => ({ live: [1], otherwise: [{ number: 0, event }] });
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
  ["issues.edited", {}, theRun, changed],
  ["issues.unlabeled", { sender: bot }, theRun, changed],
  ["issues.closed", { sender: bot }, theRun, { kind: "closed", at: THEN, pull: null }],
  ["issue_comment.created", {}, theIssue, { kind: "commented", commentId: 5, body: "/plan No Redis.", issue: frozen }],
  ["issue_comment.created", { comment: comment("/planet") }, theRun, changed],
  ["issue_comment.edited", {}, theRun, changed],
  ["issue_comment.created", { issue: { ...issue, number: 2, pull_request: {} } }, theRun, changed],
  ["pull_request.closed", { sender: bot }, theRun, { kind: "closed", at: THEN, pull: 2 }],
  ["pull_request.synchronize", {}, theRunOrElse(otherHead("topic")), changed],
  ["pull_request.opened", { pull_request: pull({ id: 10 }) }, theRunOrElse(otherHead(null)), changed],
  ["pull_request_review.submitted", {}, theRun, { kind: "approved", reviewId: 6, commit: "old", at: THEN }],
  ["pull_request_review.submitted", { sender: bot }, theRun, changed],
  ["pull_request_review.edited", {}, theRun, changed],
  ["push", { ref: "refs/heads/release/1.0" }, everyRun, changed],
  ["push", { ref: "refs/heads/planfirst/1" }, theRun, changed],
  ["check_run.rerequested", {}, theRun, click("retry")],
  ["check_run.requested_action", { requested_action: { identifier: "skip" } }, theRun, click("skip")],
  [
    "check_suite.rerequested",
    {},
    theRun,
    { ...click("retry"), by: "maintainer", check: { issue: 1, run: 3, target: null } },
  ],
  ["merge_group.checks_requested", {}, theRepository, otherHead(null)],
])("%s with %j says where to look, and freezes what could change", async (webhook, payload, recipients, event) => {
  const repository = { installationId: 7, repositoryId: 9, owner: "example-org", repo: "sample" };
  const { live, otherwise } = recipients(event);
  expect(await received(webhook, payload)).toMatchObject(live.map((number) => ({ ...repository, number, event })));
  expect(await received(webhook, payload, withoutRuns)).toMatchObject(otherwise);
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
  ["check_run.completed", { check_run: { head_sha: "of another pull request", conclusion: "failure" } }],
  ["check_run.rerequested", { check_run: { external_id: "another app's" } }],
  ["installation.deleted", { repositories: [{ id: 9, full_name: "example-org/sample" }] }],
  ["star.created", {}],
])("%s with %j concerns nobody", async (webhook, payload) => {
  expect(await received(webhook, payload)).toEqual([]);
});

test.each([
  ["installation.created", "repositories"],
  ["installation_repositories.added", "repositories_added"],
])("%s concerns each of its repositories", async (webhook, field) => {
  const repositories = ["one", "two"].map((name, id) => ({ id, full_name: `example-org/${name}` }));
  expect(await received(webhook, { repository: undefined, [field]: repositories })).toMatchObject(
    ["one", "two"].map((repo) => ({ owner: "example-org", repo, event: { kind: "installed" } })),
  );
});

test("a payload of the wrong shape is refused", async () => {
  await expect(received("issues.labeled", { issue: { number: "1" } })).rejects.toThrow(ZodError);
});

test("an owner who is not served is logged, once", async () => {
  const [warn, receive] = [vi.fn(), vi.fn()];
  const intake = createIntake({
    engine: { receive },
    issues: withRuns,
    appLogin: null,
    owners: ["other"],
    log: { warn },
  });
  for (const id of ["1", "2"]) await intake({ id, name: "issues", payload: { ...common, action: "labeled" } });
  expect(warn.mock.calls).toEqual([[{ owner: "example-org" }, expect.stringContaining("PLANFIRST_OWNERS")]]);
  expect(receive).not.toHaveBeenCalled();
});
