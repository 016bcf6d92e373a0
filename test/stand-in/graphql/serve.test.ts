import { expect, test } from "vitest";
import { aGitHub, numbered, textOf } from "../fixture.ts";

const inRepository = (fields: string, variables = "") =>
  `query($owner: String!, $repo: String! ${variables}) { repository(owner: $owner, name: $repo) { ${fields} } }`;

const PULL = `${inRepository(`
  id databaseId nameWithOwner url
  defaultBranchRef { name target { oid } }
  plan: ref(qualifiedName: "refs/heads/plan") { name target { oid } }
  gone: ref(qualifiedName: "refs/heads/gone") { name }
  pullRequest(number: 1) {
    id number state merged isDraft title body baseRefName baseRefOid baseRef { name target { oid } } headRefName headRefOid
    labels(first: 10) { nodes { name } }
    comments(first: 10) { nodes { ...Text fullDatabaseId url } }
    reviews(first: 10) { nodes { ...Text fullDatabaseId url state submittedAt commit { oid } } }
    reviewThreads(first: 10) { nodes {
      id isResolved isOutdated path line startLine originalLine originalStartLine diffSide subjectType
      comments(first: 10) { nodes {
        ...Text fullDatabaseId url publishedAt diffHunk originalCommit { oid } commit { oid }
        pullRequestReview { fullDatabaseId state }
      } }
    } }
  }`)}
  fragment Text on Comment { id body createdAt lastEditedAt author { __typename login } viewerDidAuthor }`;

const RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { isResolved } } }";

async function withThread() {
  const github = await aGitHub();
  const opened = await github.aPull(undefined, { draft: true });
  const { data: comment } = await github.reviewer.pulls.createReviewComment({
    ...opened.pull,
    ...{ commit_id: opened.head, path: "plan.md", start_line: 2, line: 3, body: "Why?" },
  });
  const read = async (by = github.app) => (await by.graphql(PULL, github.repo)).repository;
  return { ...github, ...opened, comment, read };
}

test("GraphQL shows what REST wrote, under the same ids, with the app as a bare Bot", async () => {
  const { repo, app, pull, id, head, comment, commit, read } = await withThread();
  const reply = (await app.pulls.createReplyForReviewComment({ ...pull, comment_id: comment.id, body: "So" })).data;
  const { data: status } = await app.issues.createComment({ ...repo, issue_number: 1, body: "Old" });
  await app.issues.updateComment({ ...repo, comment_id: status.id, body: "New" });
  const next = await commit("plan", { "plan.md": textOf(numbered(10).with(2, "changed")) });

  const { pullRequest, ...repository } = await read();
  expect(repository).toMatchObject({
    defaultBranchRef: { name: "trunk" },
    plan: { target: { oid: next } },
    gone: null,
  });
  expect(pullRequest).toMatchObject({ id, state: "OPEN", isDraft: true, headRefOid: next });
  expect(pullRequest.comments.nodes).toMatchObject([
    { id: status.node_id, body: "New", lastEditedAt: expect.any(String) },
  ]);
  const [thread] = pullRequest.reviewThreads.nodes;
  expect(thread).toMatchObject({
    isOutdated: true,
    line: null,
    originalStartLine: 2,
    originalLine: 3,
    subjectType: "LINE",
  });
  expect(reply.user.login).toBe("planfirst[bot]");
  expect(thread.comments.nodes).toMatchObject([
    { fullDatabaseId: String(comment.id), viewerDidAuthor: false, lastEditedAt: null, originalCommit: { oid: head } },
    { id: reply.node_id, viewerDidAuthor: true, author: { __typename: "Bot", login: "planfirst" } },
  ]);
  for (const node of [
    pullRequest,
    thread,
    pullRequest.comments.nodes[0],
    pullRequest.reviews.nodes[0],
    thread.comments.nodes[0],
  ]) {
    expect(await app.graphql("query($id: ID!) { node(id: $id) { id } }", { id: node.id })).toEqual({
      node: { id: node.id },
    });
  }
});

test("a pending review and its threads show to their author alone", async () => {
  const { maintainer, pull, read } = await withThread();
  await maintainer.pulls.createReview({ ...pull, comments: [{ path: "plan.md", line: 1, body: "Draft" }] });
  const sizes = ({ pullRequest }) => [pullRequest.reviews.nodes.length, pullRequest.reviewThreads.nodes.length];
  expect([sizes(await read()), sizes(await read(maintainer))]).toEqual([
    [1, 1],
    [2, 2],
  ]);
});

test("a missing issue is null beside a NOT_FOUND error, and a pull request is not an issue", async () => {
  const { repo, app } = await withThread();
  const query = inRepository(
    "issue(number: 1) { id } pullRequest(number: 2) @include(if: $all) { id } name",
    "$all: Boolean!",
  );
  await expect(app.graphql(query, { ...repo, all: false })).rejects.toMatchObject({
    data: { repository: { issue: null, name: repo.repo } },
    errors: [{ type: "NOT_FOUND", path: ["repository", "issue"] }],
  });
});

test("a connection pages by cursor, and needs a size of at most 100", async () => {
  const { repo, maintainer } = await aGitHub();
  await maintainer.issues.create({ ...repo, title: "Idea" });
  for (const body of ["a", "b", "c"]) await maintainer.issues.createComment({ ...repo, issue_number: 1, body });
  const page = async (paging: string) => {
    const fields = `issue(number: 1) { comments${paging} { totalCount nodes { body } pageInfo { hasNextPage endCursor } } }`;
    return (await maintainer.graphql(inRepository(fields), repo)).repository.issue.comments;
  };
  const first = await page("(first: 2)");
  expect(first).toMatchObject({
    totalCount: 3,
    nodes: [{ body: "a" }, { body: "b" }],
    pageInfo: { hasNextPage: true },
  });
  const second = await page(`(first: 2, after: "${first.pageInfo.endCursor}")`);
  expect(second).toMatchObject({ nodes: [{ body: "c" }], pageInfo: { hasNextPage: false } });
  await expect(page("(first: 101)")).rejects.toThrow("exceeds the limit");
  await expect(page("")).rejects.toThrow("must provide a `first` or `last`");
});

test("a field or filter that the stand-in lacks is an error", async () => {
  const { repo, maintainer } = await withThread();
  await expect(maintainer.graphql(inRepository("description"), repo)).rejects.toThrow(
    "does not have Repository.description",
  );
  const filtered = inRepository('pullRequest(number: 1) { reviews(first: 1, author: "reviewer") { totalCount } }');
  await expect(maintainer.graphql(filtered, repo)).rejects.toThrow("argument author");
});

test("resolving a thread needs write access to contents too, and is logged as a write", async () => {
  const { standIn, app, outsider, client, mint, read } = await withThread();
  const [{ id }] = (await read()).pullRequest.reviewThreads.nodes;
  expect(standIn.requests.at(-1)).toMatchObject({ route: "POST /graphql", write: false });
  for (const by of [outsider, client(await mint({ permissions: { pull_requests: "write" } }))]) {
    await expect(by.graphql(RESOLVE, { id })).rejects.toMatchObject({ errors: [{ type: "FORBIDDEN" }] });
  }
  expect(await app.graphql(RESOLVE, { id })).toEqual({ resolveReviewThread: { thread: { isResolved: true } } });
  expect(standIn.requests.at(-1)).toMatchObject({ route: "POST /graphql", write: true });
  await app.graphql(RESOLVE.replace("resolve", "unresolve"), { id });
  expect((await read()).pullRequest.reviewThreads.nodes).toMatchObject([{ isResolved: false }]);
});

test("an approval survives marking a draft ready", async () => {
  const { app, reviewer, pull, id, read } = await withThread();
  await reviewer.pulls.createReview({ ...pull, event: "APPROVE" });
  await app.graphql(
    "mutation($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }",
    { id },
  );
  const { isDraft, reviews } = (await read()).pullRequest;
  expect([isDraft, reviews.nodes.at(-1).state]).toEqual([false, "APPROVED"]);
});
