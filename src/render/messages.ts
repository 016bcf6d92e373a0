import type { Sha } from "../git/objects.ts";
import type { Question } from "../plan/plan.ts";
import { commands } from "../run/commands.ts";
import type { Effect, ViewUpdate } from "../run/effect.ts";
import type { Feedback, Reply } from "../run/feedback.ts";
import type { Approval, Ending } from "../run/intent.ts";
import type { Login } from "../run/issue.ts";
import type { CommandRefusal, NoticeContent } from "../run/notice.ts";
import type { PlannerQuestion } from "../run/result.ts";
import type { Facts } from "../run/situation.ts";
import { approvalBlockers, causeAndAdvice } from "../run/status/blockers.ts";
import { describeEnding, type RunWithStatus } from "../run/status/status-of.ts";
import type { Blocker } from "../run/status.ts";
import { keepStart } from "../text/cut.ts";
import { code, fenced } from "../text/escape.ts";
import { prose } from "../text/prose.ts";
import { list, paragraphs, quote, section, series, strong } from "../text/rich-text.ts";
import { counted, listed, short } from "../text/wording.ts";
import { line, markdown, markdownText, mentioned, table } from "./markdown.ts";
import { statusComment } from "./status-comment.ts";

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

export function nextSliceComment({ run: { intent } }: Facts, later: string[]): string {
  return markdown([
    `${mentioned(intent.request.by)} #${intent.pull} is merged. Comment \`/plan next\` to have the next slice planned, or close this issue.`,
    ...section(
      strong("Left for later"),
      later.map((slice) => quote(slice)),
    ),
  ]);
}

export function suggestionComment(reason: string, label: string): string {
  return `This issue may be worth a plan before any code: ${line(reason, 1_000)}\n\nA maintainer can add the label ${code(label)} or comment \`/plan\` to get one. If not, there is nothing to do.`;
}

export const labelDescription = "Agree a plan before any code is written";

const NO_RUN = "No run is under way. To start one, comment `/plan` on the issue.";

export function noticeText(
  to: Login[],
  says: Exclude<NoticeContent, { kind: "received" }>,
  situation: RunWithStatus | null,
): string {
  const you = mentioned(...to);
  switch (says.kind) {
    case "not-maintainer":
      return `${you} Only maintainers, who have write permission on this repository, can start, steer or approve a plan, so this started nothing. If there is no plan yet, one of them can comment \`/plan\` on the issue.`;
    case "answer-needs-maintainer":
      return `${you} The planner gets your answer as soon as a maintainer, who has write permission, replies here too.`;
    case "empty-repository":
      return `${you} This repository has no commit yet, so there is nothing to branch from. Push one, then comment \`/plan\`.`;
    case "issue-closed":
      return `${you} This issue is closed, so no run was started. Reopen it, then comment \`/plan\`.`;
    case "edited-since-label":
      return `${you} No run was started: the app did not hear of your label at the time, and the issue was edited since. Read it as it stands, then take the label off and put it on again, or comment \`/plan\`.`;
    case "too-many-runs":
      return `${you} No run was started: this repository already has ${counted(says.limit, "open run")}, which is this server's limit. Merge or close a plan's pull request, or ask the server's operator to raise \`PLANFIRST_MAX_RUNS\`. Then comment \`/plan\`.`;
    case "too-much-text":
      return `${you} No run was started: this issue and its comments come to ${says.characters.toLocaleString("en")} characters, and the planner takes at most ${says.limit.toLocaleString("en")}. Shorten the longest, such as pasted logs, then comment \`/plan\`; or sum them up in a new issue.`;
    case "stale-approval":
      return `${you} Your approval is of an older plan, so it started nothing: the plan changed${says.changedIn ? ` in ${short(says.changedIn)}` : ""}. Read the current plan and approve again to start.`;
    case "approval-waits":
      return markdown([
        `${you} Your approval has not started the work yet.`,
        ...list(situation ? approvalBlockers(situation).map(causeAndAdvice) : []),
      ]);
    case "approval-lapsed":
      return `${you} ${says.because === "edited" ? "The plan changed" : "There is new feedback"} since you approved, so the work is paused and the plan is back in review. Approve again to go on; verified tasks that the change does not affect are kept.`;
    case "pointer":
      return `${you} Plain comments start nothing. To ask for a change, comment on a file's lines, request changes in a review, or write \`/plan <text>\`.`;
    case "run-ended":
      return `${you} This run has ended, so your approval started nothing. To start afresh, comment \`/plan\` on the issue.`;
    case "help":
      return help();
    case "status":
      return situation ? statusComment(situation.status) : NO_RUN;
    case "step-in-remark":
      return `${you} This was applied to ${listed(says.targets)} alone, and ${says.step} was read as the start of your remark. If you meant it too, comment \`/plan ${says.verb} ${says.step}\`.`;
    case "cannot":
      return `${you} ${refusalText(says.refusal)}`;
  }
}

function refusalText(refusal: CommandRefusal): string {
  switch (refusal.kind) {
    case "no-run":
      return NO_RUN;
    case "not-approved":
      return "That applies to tasks under way, and no approved plan is in force. Approve the plan to start, or comment on its lines to change it.";
    case "unknown-task":
      return `The approved plan has no ${refusal.target}. It has ${listed(refusal.known, 13)}.`;
    case "skip-what":
      return refusal.open.length > 0
        ? `Name the task to skip, as in \`/plan skip ${refusal.open[0]} <reason>\`. Still open: ${listed(refusal.open, 13)}.`
        : "No task is left to skip, and the last verification cannot be skipped. `/plan quit` hands the pull request over as it is.";
    case "nothing-to": {
      const where = refusal.target ? ` in ${refusal.target}` : "";
      const { what, because } = commands[refusal.verb]?.nothingTo ?? {};
      return `There is nothing ${what}${where}: ${because}. \`/plan status\` shows where the run stands.`;
    }
  }
}

/** Commands with the same help share a row. */
export function help(): string {
  const rows = new Map([
    ["On an issue with no run: start one", ["[constraints]"]],
    ["Feedback: revises the plan, or changes the finished code", ["<text>"]],
  ]);
  for (const [verb, command] of Object.entries(commands)) {
    rows.set(command.help, [...(rows.get(command.help) ?? []), `${verb} ${command.arguments ?? ""}`.trim()]);
  }
  const cells = [...rows].map(([effect, uses]) => [uses.map((use) => `\`/plan ${use}\``).join(", "), effect]);
  return table([["Command", "Effect"], ["---", "---"], ...cells]);
}

const writes: Record<(Effect | ViewUpdate)["kind"], string> = {
  react: "add a reaction",
  "create-label": "create the label",
  "add-label": "put the label on the issue",
  "remove-labels": "take the label off the issue",
  comment: "write a comment",
  "open-pull": "open the pull request",
  reply: "reply to a review comment",
  "reply-in-review": "reply to review comments",
  "edit-comment": "edit a comment",
  "edit-reply": "edit a reply",
  "delete-comment": "delete a repeated comment",
  "delete-reply": "delete a repeated reply",
  resolve: "resolve a thread",
  suggest: "suggest answers to the open questions",
  "request-review": "request a review",
  dismiss: "dismiss an approval",
  "mark-ready": "mark the pull request ready",
  "mark-draft": "make the pull request a draft again",
  "close-pull": "close the pull request",
  description: "update the description",
  check: "write a check",
  "close-check": "close a check",
};

/** Follows "refused to". */
export function describeWrite(write: Effect | ViewUpdate): string {
  const whom = write.kind === "request-review" ? ` from ${listed([...write.users, ...write.teams], 10)}` : "";
  return writes[write.kind] + whom;
}
