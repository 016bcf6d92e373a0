import { describeBlocker } from "../run/status/blockers.ts";
import type { Status, Step, StepState } from "../run/status.ts";
import { addUsage, noUsage, type Usage } from "../run/usage.ts";
import { paragraphs, t } from "../text/rich-text.ts";
import { figure } from "../text/wording.ts";
import { folded, line, markdown, markdownText, type Part, table } from "./markdown.ts";

const MAX_FOLLOW_UP_ROWS = 5;
const MAX_USAGE_ROWS = 50;

/** For the status comment, and for `/plan status`. */
export function statusComment(status: Status): string {
  // While tasks run, the description is left alone, and this comment, which changes anyway, has the figures.
  const hasUsage = status.phase === "ended" ? !status.verifiedHead : status.steps.length > 0 && !status.summary;
  return markdown([`### ${status.title}`, ...statusParts(status), hasUsage && tokensUsed(status)]);
}

export function statusParts({ intro, blockers, steps, notes, links }: Status): Part[] {
  return [
    ...intro,
    ...blockers.flatMap(describeBlocker),
    steps.length > 0 && progressTable(steps),
    ...notes,
    links.map(markdownText).join(" · "),
  ];
}

const titlesOnIssue: Record<Status["phase"], string> = {
  planning: "Planning",
  asking: "Waiting for an answer",
  in_review: "The plan is in review",
  revising: "The plan is in review",
  implementing: "Implementing the approved plan",
  blocked: "Waiting for a maintainer",
  done: "Verified, and ready for code review",
  ended: "Ended",
};

/** Once there is a pull request the status lives there, and the issue points to it. */
export function statusOnIssue(status: Status): string {
  const { pull, phase, idle, unread } = status;
  if (pull === null) return statusComment(status);
  if (phase === "ended") return markdown([statusComment(status), `Its plan was in #${pull}.`]);
  const hasRedCi = phase === "done" && status.steps.some(({ kind }) => kind === "ci");
  const title = hasRedCi ? "Ready for code review, but CI fails" : titlesOnIssue[idle ? "blocked" : phase];
  return markdown([`### ${title}`, `The plan and its progress are in #${pull}.`, ...paragraphs(...unread)]);
}

const marks: Record<StepState, string> = {
  waiting: "⬜",
  paused: "⬜",
  running: "🔄",
  verified: "✅",
  blocked: "⚠️",
  failed: "❌",
  skipped: "⏭️",
};

function progressTable(steps: Step[]): string {
  const tooOld = steps.filter(({ kind }) => kind === "follow-up").slice(0, -MAX_FOLLOW_UP_ROWS);
  const rows = steps
    .filter((step) => !tooOld.includes(step))
    .map(({ kind, id, title, state, label }) => [
      title === null ? id : `${id}: ${line(title, 200)}`,
      kind === "follow-up" ? label : `${marks[state]} ${label}`,
    ]);
  return table([["Step", "State"], ["---", "---"], ...rows]);
}

export function tokensUsed({ usage }: Pick<Status, "usage">): string | null {
  if (usage.input + usage.output === 0) return null;
  if (usage.byJob.length < 2) return `<sub>${describeUsage(usage)}</sub>`;
  const earlier = usage.byJob.slice(0, -MAX_USAGE_ROWS);
  const rest = earlier.length > 0 ? [{ ...earlier.reduce(addUsage, noUsage), title: "Earlier jobs" }] : [];
  const rows = [...rest, ...usage.byJob.slice(-MAX_USAGE_ROWS)].map(({ title, input, cached, output }) => [
    title,
    ...[input, cached, output].map(figure),
  ]);
  const header = [
    ["Job", "In", "Cached", "Out"],
    ["---", "---:", "---:", "---:"],
  ];
  return folded(t`${describeUsage(usage)}`, table([...header, ...rows]));
}

export function describeUsage({ input, cached, output }: Usage): string {
  return `${figure(input + output)} tokens: ${figure(input)} in (${figure(cached)} cached), ${figure(output)} out.`;
}
