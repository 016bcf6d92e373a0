import type { Written } from "../git/branch-writer.ts";
import type { Effect } from "../run/effect.ts";
import { compareTimes } from "../run/issue.ts";
import type { Api } from "./client.ts";
import { orNotFound, orRefusal, refusalOf } from "./errors.ts";
import { replyInReview } from "./reply-in-review.ts";

type EffectOf<Kind extends Effect["kind"]> = Extract<Effect, { kind: Kind }>;

/** `value` is the pull request's number after `open-pull`. Throws where it is unknown whether the write was made. */
export function perform(api: Api, issue: number, effect: Effect): Promise<Written<number | null>> {
  return orRefusal(effect.kind === "open-pull" ? openPull(api, effect) : write(api, issue, effect).then(() => null));
}

async function write(api: Api, issue: number, effect: Exclude<Effect, { kind: "open-pull" }>): Promise<unknown> {
  const { octokit, at } = api;
  const { issues, pulls, reactions } = octokit.rest;
  switch (effect.kind) {
    case "react":
      return effect.commentId === null
        ? reactions.createForIssue({ ...at, issue_number: issue, content: "eyes" })
        : reactions.createForIssueComment({ ...at, comment_id: effect.commentId, content: "eyes" });
    case "create-label":
      return issues.createLabel({ ...at, name: effect.label, description: effect.description, color: "1d76db" });
    case "add-label":
      return issues.addLabels({ ...at, issue_number: issue, labels: [effect.label] });
    case "remove-labels":
      return Promise.all(
        effect.labels.map((name) => orNotFound(issues.removeLabel({ ...at, issue_number: issue, name }))),
      );
    case "comment":
      return issues.createComment({ ...at, issue_number: effect.on, body: effect.body });
    case "reply": {
      const { pull, commentId, body } = effect;
      return pulls.createReplyForReviewComment({ ...at, pull_number: pull, comment_id: commentId, body });
    }
    case "reply-in-review":
      return replyInReview(api, effect);
    case "edit-comment":
      return issues.updateComment({ ...at, comment_id: effect.commentId, body: effect.body });
    case "edit-reply":
      return pulls.updateReviewComment({ ...at, comment_id: effect.commentId, body: effect.body });
    case "delete-comment":
      return orNotFound(issues.deleteComment({ ...at, comment_id: effect.commentId }));
    case "delete-reply":
      return orNotFound(pulls.deleteReviewComment({ ...at, comment_id: effect.commentId }));
    case "resolve":
      return mutate(api, "resolveReviewThread", "threadId", effect.threadId);
    case "suggest":
      return suggest(api, effect);
    case "request-review":
      return requestReview(api, effect);
    case "dismiss": {
      const { pull, reviewId, message } = effect;
      return pulls.dismissReview({ ...at, pull_number: pull, review_id: reviewId, message });
    }
    case "mark-ready":
      if (effect.title) await pulls.update({ ...at, pull_number: effect.pull, title: effect.title });
      return effect.draft && mutate(api, "markPullRequestReadyForReview", "pullRequestId", effect.nodeId);
    case "mark-draft":
      return mutate(api, "convertPullRequestToDraft", "pullRequestId", effect.nodeId);
    case "close-pull":
      return pulls.update({ ...at, pull_number: effect.pull, state: "closed" });
  }
}

function mutate({ octokit }: Api, mutation: string, field: string, id: string): Promise<unknown> {
  return octokit.graphql(`mutation ($id: ID!) { ${mutation}(input: { ${field}: $id }) { clientMutationId } }`, { id });
}

async function openPull(api: Api, effect: EffectOf<"open-pull">): Promise<number> {
  const { octokit, at, app } = api;
  const { branch: head } = effect;
  if (effect.isFirst) {
    // The read that showed none may have lagged.
    const exists = (error: Error): null | Promise<never> =>
      /already exists/i.test(error.message) ? null : Promise.reject(error);
    const created = await createPull(api, effect).catch(exists);
    if (created !== null) return created;
  }
  // A closed one counts too: if a person closed it before the app knew its number, that ends the run.
  const existing = await octokit.rest.pulls.list({ ...at, head: `${at.owner}:${head}`, state: "all" });
  const ours = existing.data.find(
    ({ user, created_at }) => user?.login === `${app.slug}[bot]` && compareTimes(created_at, effect.since) >= 0,
  );
  return ours?.number ?? createPull(api, effect);
}

async function createPull({ octokit, at }: Api, effect: EffectOf<"open-pull">): Promise<number> {
  const { branch: head, base, body } = effect;
  try {
    return (await octokit.rest.pulls.create({ ...at, head, base, body, title: effect.title, draft: true })).data.number;
  } catch (error) {
    if (!(error instanceof Error && /draft pull requests are not supported/i.test(error.message))) throw error;
    return (await octokit.rest.pulls.create({ ...at, head, base, body, title: effect.titleIfNoDrafts })).data.number;
  }
}

function suggest({ octokit, at }: Api, { pull, commit, path, body, comments }: EffectOf<"suggest">): Promise<unknown> {
  const onLines = comments.map(({ from, to, body }) => {
    const start = from < to && { start_line: from, start_side: "RIGHT" };
    return { path, body, line: to, side: "RIGHT", ...start };
  });
  const review = { commit_id: commit, event: "COMMENT" as const, body, comments: onLines };
  return octokit.rest.pulls.createReview({ ...at, pull_number: pull, ...review });
}

/** GitHub refuses the whole list for one name that it does not accept, so then each is asked alone, and the refusal is still reported. */
async function requestReview({ octokit, at }: Api, { pull, users, teams }: EffectOf<"request-review">): Promise<void> {
  const request = (reviewers: string[], team_reviewers: string[]): Promise<unknown> =>
    octokit.rest.pulls.requestReviewers({ ...at, pull_number: pull, reviewers, team_reviewers });

  try {
    await request(users, teams);
  } catch (error) {
    if (refusalOf(error) && users.length + teams.length > 1) {
      for (const user of users) await orRefusal(request([user], []));
      for (const team of teams) await orRefusal(request([], [team]));
    }
    throw error;
  }
}
