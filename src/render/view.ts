import { findMarked, marker, type View } from "../run/effect.ts";
import type { Situation } from "../run/situation.ts";
import type { Comment } from "../run/snapshot.ts";
import { checks } from "./checks.ts";
import { description } from "./description.ts";
import { withBlock } from "./description-block.ts";
import { status, statusOnIssue } from "./status.ts";

/** What GitHub should show of a run. Comments and a description that are already right are left out. */
export function view(situation: Situation): View {
  const { ref, run, snapshot } = situation;
  const { issue, pull } = snapshot;
  const key = `${run.number}:status`;

  const statusComment = (on: number, comments: Comment[], text: string): View["comments"] => {
    const existing = findMarked(comments, key);
    const body = `${text}\n\n${marker(key)}`;
    return existing?.body === body ? [] : [{ on, commentId: existing?.id ?? null, body }];
  };
  const block = pull && description(situation);

  return {
    checks: checks(situation),
    comments: [
      ...(pull ? statusComment(pull.number, pull.comments, status(situation)) : []),
      ...(issue.gone ? [] : statusComment(ref.number, issue.comments, statusOnIssue(situation))),
    ],
    description:
      pull && block && withBlock(pull.body, block) !== pull.body
        ? { pull: pull.number, rewrite: (current) => withBlock(current, block) }
        : null,
  };
}
