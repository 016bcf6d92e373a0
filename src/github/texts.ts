import type { CommentUpdate, DescriptionUpdate } from "../run/effect.ts";
import type { Api, LateParameters } from "./connect.ts";

export async function writeComment({ octokit, at }: Api, { on, commentId, body }: CommentUpdate): Promise<void> {
  if (commentId === null) await octokit.rest.issues.createComment({ ...at, issue_number: on, body });
  else await octokit.rest.issues.updateComment({ ...at, comment_id: commentId, body });
}

/** GitHub has no conditional update, so the text that people share is read as late as it can be. */
export async function writeDescription({ octokit, at }: Api, { pull, rewrite }: DescriptionUpdate): Promise<void> {
  const lateParameters: LateParameters = async () => {
    const current = (await octokit.rest.pulls.get({ ...at, pull_number: pull })).data.body ?? "";
    const body = rewrite(current);
    return body === current ? null : { body };
  };
  await octokit.rest.pulls.update({ ...at, pull_number: pull, request: { lateParameters } });
}
