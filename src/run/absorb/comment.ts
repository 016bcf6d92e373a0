import { visibleText } from "../../text/visible-text.ts";
import { firstDraft } from "../assess/planning.ts";
import { acknowledge, answer, mayBeText, obey, parseCommand } from "../commands.ts";
import { findMarked } from "../effect.ts";
import type { Input, InputOf } from "../inputs.ts";
import { ISSUE_BODY } from "../intent.ts";
import type { Remark } from "../issue.ts";
import { askKey } from "../keys.ts";
import type { CommandRefusal } from "../notice.ts";
import { hasLiveRun, hasRun, wasMarkedReady } from "../run.ts";
import type { Facts } from "../situation.ts";
import { sliceBefore } from "../slice.ts";
import { quitEndedRun } from "./ending.ts";
import { absorbFeedback, pointToCommand } from "./feedback.ts";
import { requestRun } from "./start.ts";
import { type IssueFacts, refuseOutsider, tell, withIntent } from "./update.ts";

type CommentInput = InputOf<"comment">;

/** A comment in the conversation of the issue or its pull request: a command, an answer, or just talk. */
export function absorbComment(facts: IssueFacts, input: CommentInput, byMaintainer: boolean): IssueFacts {
  const command = parseCommand(input.body, facts.snapshot.appName);
  if (!command) return hasLiveRun(facts) ? absorbTalk(facts, input, byMaintainer) : facts;
  if (!byMaintainer) return refuseOutsider(facts, input.by, input.on);
  if (hasLiveRun(facts)) {
    // The issue was opened with the label too.
    if (input.commentId === ISSUE_BODY) return facts;
    return obey(facts, command, input) ?? acknowledge(absorbText(facts, input, command.text), input);
  }
  if (command.verb === "help") return answer(facts, input, { kind: "help" });
  const quit = command.verb === "quit" && hasRun(facts) && quitEndedRun(facts, input.by);
  if (quit) return acknowledge(quit, input);

  const isNext = command.verb === "next" && (sliceBefore(facts)?.later.length ?? 0) > 0;
  if (!isNext && !(input.on === facts.ref.number && mayBeText(command))) {
    const refusal: CommandRefusal =
      command.verb === "next" ? { kind: "nothing-to", verb: "next", target: null } : noRun;
    return answer(facts, input, { kind: "cannot", refusal });
  }
  const { by, at, issue, commentId } = input;
  const { label } = facts.snapshot.settingsFile.settings;
  const constraints = isNext ? command.remark : command.text;
  return requestRun(facts, { by, at, issue, label, command: { commentId, constraints } });
}

const noRun = { kind: "no-run" } as const;

/** A maintainer's review after the run has ended. An approval of finished code needs no answer. */
export function absorbLateReview(facts: IssueFacts, input: Input): IssueFacts {
  if (input.kind === "feedback" && parseCommand(input.feedback.text, facts.snapshot.appName)) {
    return answer(facts, input, { kind: "cannot", refusal: noRun });
  }
  const ending = facts.run?.intent.ending;
  if (input.kind !== "approval" || ending?.verifiedHead !== null || ending.cause === "merged") return facts;
  if (facts.run?.intent.verdicts.some(({ reviewId }) => reviewId === input.reviewId)) return facts;
  return tell(facts, { topic: `ended:${input.by}`, to: [input.by] }, { kind: "run-ended" });
}

/** A review's body, or a comment in a thread. `/plan` works there as it does in the conversation. */
export function absorbReviewComment(facts: Facts, input: InputOf<"feedback">): Facts {
  const { feedback, review } = input;
  const command = parseCommand(feedback.text, facts.snapshot.appName);
  if (!command)
    return facts.run.intent.approval && input.answersPerson ? facts : absorbFeedback(facts, feedback, review);
  const via = review === "approved" && !wasMarkedReady(facts) ? review : "command";
  return obey(facts, command, input) ?? absorbFeedback(facts, { ...feedback, text: command.text }, via);
}

function absorbTalk(facts: Facts, input: CommentInput, byMaintainer: boolean): Facts {
  if (input.on !== facts.ref.number) return byMaintainer ? pointToCommand(facts, input.by) : facts;
  if (!answersQuestions(facts, input)) return facts;
  if (byMaintainer) return withAnswer(facts, input, visibleText(input.body).trim());
  if (input.by !== facts.run.intent.request.issue.author) return facts;
  return tell(facts, { topic: "answer", to: [input.by], on: input.on }, { kind: "answer-needs-maintainer" });
}

function absorbText(facts: Facts, input: CommentInput, text: string): Facts {
  if (answersQuestions(facts, input)) return withAnswer(facts, input, text);
  return absorbFeedback(facts, { ...input.feedback, text }, "command");
}

/** An answer may come in several comments, until the planner has written its draft. */
function questionsComment(facts: Facts): number | undefined {
  return firstDraft(facts) ? undefined : findMarked(facts.snapshot.issue.comments, askKey(facts.run))?.id;
}

function answersQuestions(facts: Facts, { commentId }: CommentInput): boolean {
  return commentId > (questionsComment(facts) ?? Number.POSITIVE_INFINITY);
}

/** A maintainer who replies has seen what the issue's author answered, so that goes to the planner too. */
function withAnswer(facts: Facts, input: CommentInput, text: string): Facts {
  const asked = questionsComment(facts) ?? 0;
  const { author } = facts.run.intent.request.issue;
  const fromAuthor = facts.snapshot.issue.comments
    .filter(
      ({ id, by, editedAt }) => id > asked && id < input.commentId && by === author && (editedAt ?? "") < input.at,
    )
    .map(({ by, body }): Remark => ({ by, text: visibleText(body).trim() }));
  const earlier = facts.run.intent.answer ?? [];
  const isNew = (remark: Remark): boolean =>
    !earlier.some((known) => known.by === remark.by && known.text === remark.text);
  return withIntent(facts, { answer: [...earlier, ...[...fromAuthor, { by: input.by, text }].filter(isNew)] });
}
