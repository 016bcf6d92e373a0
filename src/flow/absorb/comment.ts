import { findMarked } from "../../core/effect.ts";
import type { Login, Remark } from "../../core/issue.ts";
import type { NoticeContent } from "../../core/notice.ts";
import { hasLiveRun } from "../../core/run.ts";
import type { Facts } from "../../core/situation.ts";
import { visibleText } from "../../core/visible-text.ts";
import { feedbackFrom } from "../feedback.ts";
import type { InputOf } from "../inputs.ts";
import { askKey } from "../keys.ts";
import { type Command, mayBeText, parseCommand } from "../parse-command.ts";
import { end } from "./ending.ts";
import { absorbFeedback, pointToCommand } from "./feedback.ts";
import { requestRun } from "./start.ts";
import { choose, isRefusal, resume, type Steered } from "./steer.ts";
import { type IssueFacts, refuseOutsider, tell, withIntent } from "./update.ts";

type CommentInput = InputOf<"comment">;

/** A comment in the conversation of the issue or its pull request: a command, an answer, or just talk. */
export function absorbComment(facts: IssueFacts, input: CommentInput, byMaintainer: boolean): IssueFacts {
  const command = parseCommand(input.body);
  if (!command) return hasLiveRun(facts) ? absorbTalk(facts, input, byMaintainer) : facts;
  if (!byMaintainer) return refuseOutsider(facts, input.by, input.on);
  if (command.verb === "help") return answer(facts, input, { kind: "help" });
  if (hasLiveRun(facts)) return absorbCommand(facts, input, command);

  const starts = input.on === facts.ref.number && (command.verb === "bare" || mayBeText(command));
  if (!starts) return answer(facts, input, { kind: "cannot", refusal: { kind: "no-run" } });
  const { by, at, issue, commentId } = input;
  const { label } = facts.snapshot.settingsFile.settings;
  return requestRun(facts, { by, at, issue, label, command: { commentId, constraints: command.text } });
}

function absorbTalk(facts: Facts, input: CommentInput, byMaintainer: boolean): Facts {
  if (input.on !== facts.ref.number) return byMaintainer ? pointToCommand(facts, input.by) : facts;
  if (!answersQuestions(facts, input)) return facts;
  if (byMaintainer) return withAnswer(facts, input, visibleText(input.body).trim());
  if (input.by !== facts.run.intent.request.issue.author) return facts;
  return tell(facts, { topic: "answer", to: [input.by], on: input.on }, { kind: "answer-needs-maintainer" });
}

function absorbCommand(facts: Facts, input: CommentInput, command: Command): Facts {
  if (command.verb === "status" || command.verb === "bare") return answer(facts, input, { kind: "status" });

  const steered = steer(facts, command, input.by);
  if (steered && !isRefusal(steered)) return acknowledge(steered, input);
  if (steered && !mayBeText(command)) return answer(facts, input, { kind: "cannot", refusal: steered });
  if (answersQuestions(facts, input)) return acknowledge(withAnswer(facts, input, command.text), input);

  const feedback = { ...feedbackFrom("comment", { ...input, id: input.commentId }), text: command.text };
  return acknowledge(absorbFeedback(facts, feedback, "command"), input);
}

function steer(facts: Facts, command: Command, by: Login): Steered | null {
  switch (command.verb) {
    case "quit":
      return end(facts, "quit", by);
    case "stop":
      return withIntent(facts, { stoppedBy: by });
    case "resume":
      return resume(facts);
    case "retry":
    case "skip":
    case "accept":
      return choose(facts, { ...command, by });
    default:
      return null;
  }
}

function questionsComment({ run, snapshot }: Facts): number | undefined {
  return run.intent.answer === null ? findMarked(snapshot.issue.comments, askKey(run))?.id : undefined;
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
  return withIntent(facts, { answer: [...fromAuthor, { by: input.by, text }] });
}

function acknowledge(facts: Facts, input: CommentInput): Facts {
  return answer(facts, input, { kind: "received", commentId: input.commentId });
}

function answer<F extends IssueFacts>(facts: F, { key, by, on }: CommentInput, says: NoticeContent): F {
  return tell(facts, { topic: key, to: [by], on }, says);
}
