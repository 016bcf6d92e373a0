import { findMarked, marker, type View } from "../run/effect.ts";
import type { Comment } from "../run/snapshot.ts";
import type { RunWithStatus } from "../run/status/status-of.ts";
import { checks } from "./checks.ts";
import { description, withBlock } from "./description.ts";
import { statusComment, statusOnIssue } from "./status-comment.ts";

/** What GitHub should show of a run. Comments and a description that are already right are left out. */
export function view(situation: RunWithStatus): View {
  const { ref, run, snapshot, status } = situation;
  const { issue, pull } = snapshot;
  const key = `${run.number}:status`;

  const updateOf = (on: number, comments: Comment[], text: string): View["texts"] => {
    const existing = findMarked(comments, key);
    const body = `${text}\n\n${marker(key)}`;
    return existing?.body === body ? [] : [{ kind: "comment", on, commentId: existing?.id ?? null, body }];
  };
  const block = pull && description(situation);
  const texts = [
    ...(pull ? updateOf(pull.number, pull.comments, statusComment(status)) : []),
    ...(issue.gone ? [] : updateOf(ref.number, issue.comments, statusOnIssue(status))),
  ];
  if (pull && block && withBlock(pull.body, block) !== pull.body) {
    texts.push({ kind: "description", pull: pull.number, replaces: pull.body, body: withBlock(pull.body, block) });
  }
  return { texts, checks: checks(status) };
}
