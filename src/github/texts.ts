import type { View } from "../core/effect.ts";
import type { Api } from "./connect.ts";

export async function writeComment(
  { octokit, at }: Api,
  { on, commentId, body }: View["comments"][number],
): Promise<void> {
  if (commentId === null) await octokit.rest.issues.createComment({ ...at, issue_number: on, body });
  else await octokit.rest.issues.updateComment({ ...at, comment_id: commentId, body });
}

export async function writeDescription(
  { octokit, at }: Api,
  { pull, rewrite }: NonNullable<View["description"]>,
): Promise<void> {
  const current = (await octokit.rest.pulls.get({ ...at, pull_number: pull })).data.body ?? "";
  const body = rewrite(current);
  if (body !== current) await octokit.rest.pulls.update({ ...at, pull_number: pull, body });
}
