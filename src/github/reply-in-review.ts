import { z } from "zod";
import { type Effect, markerIn } from "../run/effect.ts";
import type { Api } from "./client.ts";

// REST cannot put replies to several threads into one review.

const findPending = `query PendingReview($id: ID!) {
  node(id: $id) { ... on PullRequest {
    reviews(states: [PENDING], first: 1) { nodes { id comments(first: 100) { nodes { body } } } }
  } }
}`;
const begin =
  "mutation ($id: ID!) { addPullRequestReview(input: { pullRequestId: $id }) { pullRequestReview { id } } }";
const reply = `mutation ($id: ID!, $threadId: ID!, $body: String!) {
  addPullRequestReviewThreadReply(input: { pullRequestReviewId: $id, pullRequestReviewThreadId: $threadId, body: $body }) {
    clientMutationId
  }
}`;
const submit =
  "mutation ($id: ID!) { submitPullRequestReview(input: { pullRequestReviewId: $id, event: COMMENT }) { clientMutationId } }";

const review = z.object({ id: z.string(), comments: z.object({ nodes: z.object({ body: z.string() }).array() }) });
const found = z.object({ node: z.object({ reviews: z.object({ nodes: review.array() }) }) });
const begun = z.object({ addPullRequestReview: z.object({ pullRequestReview: z.object({ id: z.string() }) }) });

/** Only the app sees its pending review, so after an interruption it goes on with that. */
export async function replyInReview(
  { octokit, redact }: Api,
  { nodeId, replies }: Extract<Effect, { kind: "reply-in-review" }>,
): Promise<void> {
  const [pending] = found.parse(await octokit.graphql(findPending, { id: nodeId })).node.reviews.nodes;
  const { id } =
    pending ?? begun.parse(await octokit.graphql(begin, { id: nodeId })).addPullRequestReview.pullRequestReview;
  const written = pending?.comments.nodes.map(({ body }) => markerIn(body)) ?? [];
  for (const { threadId, body } of replies) {
    if (!written.includes(markerIn(body))) await octokit.graphql(reply, { id, threadId, body: redact(body) });
  }
  await octokit.graphql(submit, { id });
}
