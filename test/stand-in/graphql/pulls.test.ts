import { expect, test } from "vitest";
import { aGitHub, refusal } from "../fixture.ts";

const inRepository = (fields: string) => `{ repository(owner: "example-org", name: "sample") { ${fields} } }`;
const read = async (by, fields: string) =>
  (await by.graphql(inRepository(`pullRequest(number: 1) { ${fields} }`))).repository.pullRequest;
const errorOf = (type: string, message = "") => ({ errors: [{ type, message: expect.stringContaining(message) }] });

async function withThreads() {
  const github = await aGitHub();
  const { pull, id } = await github.aPull();
  const bot = github.client(github.standIn.addBot("rabbit"));
  const comments = [1, 2].map((line) => ({ path: "plan.md", line, body: "Why?" }));
  await bot.pulls.createReview({ ...pull, event: "COMMENT", comments });
  const { reviewThreads } = await read(github.app, "reviewThreads(first: 2) { nodes { id } }");
  const mutate = async (name: string, input: object, fields = "clientMutationId") => {
    const type = `${name.replace(/^./, (first) => first.toUpperCase())}Input!`;
    return (await github.app.graphql(`mutation($input: ${type}) { ${name}(input: $input) { ${fields} } }`, { input }))[
      name
    ];
  };
  const start = async () =>
    (await mutate("addPullRequestReview", { pullRequestId: id }, "pullRequestReview { id }")).pullRequestReview.id;
  const reply = (thread: number, pullRequestReviewId?: string) =>
    mutate("addPullRequestReviewThreadReply", {
      pullRequestReviewId,
      pullRequestReviewThreadId: reviewThreads.nodes[thread].id,
      body: "Because",
    });
  const submit = (pullRequestReviewId: string) =>
    mutate("submitPullRequestReview", { pullRequestReviewId, event: "COMMENT" });
  return { ...github, pull, bot, start, reply, submit };
}

test("another App's bot reviews and replies, and lacks its suffix only in GraphQL", async () => {
  const { app, bot, pull, lastPayload } = await withThreads();
  const [first] = (await app.pulls.listReviewComments(pull)).data;
  await bot.pulls.createReplyForReviewComment({ ...pull, comment_id: first.id, body: "Well?" });
  const user = { login: "rabbit[bot]", type: "Bot" };
  expect(lastPayload("pull_request_review_comment")).toMatchObject({ sender: user, comment: { user, body: "Well?" } });
  const { reviews } = await read(app, "reviews(first: 1) { nodes { author { __typename login } } }");
  expect(reviews.nodes).toEqual([{ author: { __typename: "Bot", login: "rabbit" } }]);
});

test("pending replies exist for their author alone, until they go out as one review", async () => {
  const { app, maintainer, pull, start, reply, submit, newEvents } = await withThreads();
  newEvents();
  const id = await start();
  await reply(0, id);
  await reply(1, id);
  const fields = `reviews(states: [PENDING], first: 1) { nodes { id comments(first: 100) { nodes { body } } } }
    reviewThreads(first: 1) { nodes { comments(first: 9) { nodes { pullRequestReview { fullDatabaseId state } } } } }`;
  const states = ({ reviewThreads }) =>
    reviewThreads.nodes[0].comments.nodes.map((node) => node.pullRequestReview.state);
  const [own, others] = [await read(app, fields), await read(maintainer, fields)];
  expect(own.reviews.nodes).toEqual([{ id, comments: { nodes: [{ body: "Because" }, { body: "Because" }] } }]);
  expect(states(own)).toEqual(["COMMENTED", "PENDING"]);
  expect([others.reviews.nodes, states(others), newEvents()]).toEqual([[], ["COMMENTED"], []]);

  await submit(id);
  expect(newEvents()).toEqual([
    "pull_request_review.submitted",
    ...Array(2).fill("pull_request_review_comment.created"),
  ]);
  const replies = (await maintainer.pulls.listReviewComments(pull)).data.filter((each) => each.in_reply_to_id);
  const [, review] = (await maintainer.pulls.listReviews(pull)).data;
  expect(replies.map((each) => each.pull_request_review_id)).toEqual([review.id, review.id]);
});

test("an author has one pending review, which takes every reply and is submitted once, not empty", async () => {
  const { start, reply, submit, newEvents } = await withThreads();
  const id = await start();
  await expect(start()).rejects.toMatchObject(errorOf("UNPROCESSABLE", "one pending review"));
  await expect(submit(id)).rejects.toMatchObject(errorOf("UNPROCESSABLE"));
  newEvents();
  await reply(0);
  expect(newEvents()).toEqual([]);
  await submit(id);
  await expect(submit(id)).rejects.toMatchObject(errorOf("VALIDATION"));
  await expect(reply(0, id)).rejects.toMatchObject(errorOf("VALIDATION"));
});

test("the merge state follows checks, the base and its rule, and is unknown under lag", async () => {
  const { standIn, repo, app, maintainer, aPull, commit } = await aGitHub();
  const { pull, head } = await aPull();
  const state = async () => Object.values(await read(app, "mergeStateStatus mergeable")).join(" ");
  await commit("trunk", { "other.md": "Text" });
  expect(await state()).toBe("CLEAN MERGEABLE");
  await maintainer.repos.createCommitStatus({ ...repo, sha: head, state: "failure" });
  expect(await state()).toBe("UNSTABLE MERGEABLE");
  standIn.faults.requireUpToDate = true;
  expect(await state()).toBe("BEHIND MERGEABLE");
  await expect(maintainer.pulls.merge(pull)).rejects.toMatchObject(refusal(405, "out of date"));
  await commit("trunk", { "plan.md": "Text" });
  expect(await state()).toBe("DIRTY CONFLICTING");
  Object.assign(standIn.faults, { lagMs: 60_000, steadyLag: true });
  await commit("trunk", { "other.md": "More" });
  expect(await state()).toBe("UNKNOWN UNKNOWN");
});

test("a number names an issue or a pull request, and a missing one leaves the rest of the data", async () => {
  const { repo, app, maintainer, aPull } = await aGitHub();
  await aPull();
  await maintainer.issues.create({ ...repo, title: "Idea" });
  await maintainer.issues.update({ ...repo, issue_number: 2, body: "Why" });
  const fields = "{ __typename ... on Issue { lastEditedAt } ... on PullRequest { lastEditedAt } }";
  const query = inRepository([1, 2, 3].map((n) => `n${n}: issueOrPullRequest(number: ${n}) ${fields}`).join(" "));
  const repository = {
    n1: { __typename: "PullRequest", lastEditedAt: null },
    n2: { __typename: "Issue", lastEditedAt: expect.any(String) },
    n3: null,
  };
  await expect(app.graphql(query)).rejects.toMatchObject({ ...errorOf("NOT_FOUND"), data: { repository } });
});
