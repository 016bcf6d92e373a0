import type { Sha } from "../git/objects.ts";
import type { Question } from "../plan/plan.ts";
import type { Feedback, Reply } from "../run/feedback.ts";
import type { Approval, Ending } from "../run/intent.ts";
import type { Login } from "../run/issue.ts";
import type { PlannerQuestion } from "../run/result.ts";
import type { Facts } from "../run/situation.ts";
import { causeAndAdvice } from "../run/status/blockers.ts";
import { describeEnding, type RunWithStatus } from "../run/status/status-of.ts";
import type { Blocker } from "../run/status.ts";
import { keepStart } from "../text/cut.ts";
import { code, fenced } from "../text/escape.ts";
import { prose } from "../text/prose.ts";
import { paragraphs, quote, section, series, strong } from "../text/rich-text.ts";
import { short } from "../text/wording.ts";
import { line, markdown, markdownText, mentioned } from "./markdown.ts";

export function questionsComment(facts: RunWithStatus, questions: PlannerQuestion[]): string {
  const items = questions.map(({ text, choices }, index) =>
    [`${index + 1}. ${line(text, 1_500)}`, ...choices.map((choice) => `   - ${line(choice)}`)].join("\n"),
  );
  return markdown([
    `${mentioned(facts.run.intent.request.by)} The planner needs an answer before it can write a sensible plan.`,
    items.join("\n"),
    ...paragraphs(...facts.status.unread),
    "Reply here, in one comment. `/plan resume` leaves it to the planner's judgement.",
  ]);
}

export function blockerComment(to: Login[], blocker: Blocker): string {
  const { details, evidence } = blocker;
  return markdown([`${mentioned(...to)} ${markdownText(causeAndAdvice(blocker))}`, ...details, ...evidence]);
}

export function replyText({ outcome, text }: Reply, commit: Sha | null): string {
  if (outcome === "changed" && commit === null) {
    return "**Not changed.** The implementer reported a change for this but made none. Ask again with `/plan <text>`.";
  }
  const outcomes = {
    changed: `**Changed** in ${short(commit ?? "")}.`,
    answered: "**Answered.**",
    declined: "**Declined.**",
  };
  return markdown([outcomes[outcome], prose(keepStart(text, 4_000))]);
}

export function failedRevisionReply(reason: string): string {
  return `**Not changed.** The planner failed, so the plan is as it was. ${line(reason, 1_500)} Comment \`/plan retry\` to try again, or edit the plan by hand.`;
}

export function skippedFollowUpReply(by: Login): string {
  return `**Declined.** ${line(by)} skipped this follow-up, so nothing was changed.`;
}

export function unreportedReply(commit: Sha | null): string {
  return commit
    ? `The implementer was given this and made ${short(commit)}, but did not say how it dealt with it. Check that commit.`
    : "**Noted.** The implementer reported nothing on this. If it asked for a change that the code lacks, comment `/plan <text>`.";
}

export const unseenNoteReply =
  "**Noted.** No task started after this, so no implementer saw it. If it asks for a change, comment `/plan <text>`.";

/** Feedback that has no thread is answered in the conversation, with a quotation to say what is meant. */
export function conversationReply({ by, url, text }: Feedback, reply: string): string {
  return markdown([`> [${line(by)} wrote](${url}): ${line(text, 200)}`, reply]);
}

export const choicesIntro =
  "To choose an option instead of a default, commit its suggestion. If the defaults are fine, there is nothing to do here.";

/** `before` is what precedes the field's name on the line, so that the list keeps its shape. */
export function choiceComment(question: Question, option: string, before: string): string {
  const suggestion = fenced(`${before}Answer: ${option}`).replace(/^`+/, "$&suggestion");
  return markdown([`${question.id}: ${line(option)}`, suggestion]);
}

export function dismissalMessage({ commit, approvers }: Approval): string {
  return `The plan at ${short(commit)} is approved by ${markdownText(series(approvers))}, and that is recorded. Approvals are dismissed until the code is ready, so that none counts as approval of code that nobody has seen.`;
}

export function closingComment(facts: Facts, ending: Ending): string {
  return `${markdownText(describeEnding(facts, ending))} This pull request held only the plan, so it is closed; its branch is kept.`;
}

export function handoverComment(facts: Facts, ending: Ending): string {
  const unfinished = ending.unfinished ?? ["No approved plan was in force, so the code here may not match the plan."];
  return markdown([
    `${mentioned(facts.run.intent.request.by)} ${markdownText(describeEnding(facts, ending))} This pull request holds code, so it stays open and is yours now.`,
    ...section(
      strong("Not finished"),
      unfinished.map((item) => quote(item)),
    ),
  ]);
}

export function suggestionComment(reason: string, label: string): string {
  return `This issue may be worth a plan before any code: ${line(reason, 1_000)}\n\nA maintainer can add the label ${code(label)} or comment \`/plan\` to get one. If not, there is nothing to do.`;
}

export const labelDescription = "Agree a plan before any code is written";
