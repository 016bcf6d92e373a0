import { commands } from "../run/commands.ts";
import type { Login } from "../run/issue.ts";
import type { CommandRefusal, NoticeContent } from "../run/notice.ts";
import { approvalBlockers, causeAndAdvice } from "../run/status/blockers.ts";
import type { RunWithStatus } from "../run/status/status-of.ts";
import { list } from "../text/rich-text.ts";
import { counted, listed, short } from "../text/wording.ts";
import { markdown, mentioned, table } from "./markdown.ts";
import { statusComment } from "./status-comment.ts";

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
      return `${you} Plain comments start nothing. To ask for a change, comment on the plan's lines, request changes in a review, or write \`/plan <text>\`.`;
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

export function refusalText(refusal: CommandRefusal): string {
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
