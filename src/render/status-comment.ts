import { describeBlocker } from "../run/status/blockers.ts";
import type { Status, Step, StepState } from "../run/status.ts";
import { addUsage, noUsage, tokensOf, type Usage } from "../run/usage.ts";
import { htmlText } from "../text/escape.ts";
import { paragraphs, t } from "../text/rich-text.ts";
import { figure, money } from "../text/wording.ts";
import { folded, line, markdown, markdownText, type Part, table } from "./markdown.ts";

const MAX_FOLLOW_UP_ROWS = 5;
const MAX_USAGE_ROWS = 50;

/** For the status comment, and for `/plan status`. */
export function statusComment(status: Status): string {
  const { phase, pull, steps, summary, verifiedHead, runningUsage } = status;
  // While jobs run, the description is left alone, and this comment, which changes anyway, has the figures.
  const isAtWork = pull === null || runningUsage !== undefined || (steps.length > 0 && !summary);
  const hasUsage = phase === "ended" ? !verifiedHead : isAtWork;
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

export function tokensUsed({ usage, runningUsage = [] }: Pick<Status, "usage" | "runningUsage">): string | null {
  const total = runningUsage.reduce<Usage>(addUsage, usage);
  const jobs = [...usage.byJob, ...runningUsage];
  if (tokensOf(total) === 0) return null;
  if (jobs.length < 2) return `<sub>${htmlText(describeUsage(total))}</sub>`;
  const earlier = jobs.slice(0, -MAX_USAGE_ROWS);
  const rest = earlier.length > 0 ? [{ ...earlier.reduce(addUsage, noUsage), title: "Earlier jobs" }] : [];
  const rows = [...rest, ...jobs.slice(-MAX_USAGE_ROWS)].map(({ title, input, cached, output, dollars }) => [
    title,
    ...[input, cached, output].map(figure),
    dollars === undefined ? "" : htmlText(money(dollars)),
  ]);
  const header = [
    ["Job", "In", "Cached", "Out", "Estimated cost"],
    ["---", "---:", "---:", "---:", "---:"],
  ];
  const columns = jobs.some(({ dollars }) => dollars !== undefined) ? 5 : 4;
  return folded(t`${describeUsage(total)}`, table([...header, ...rows].map((row) => row.slice(0, columns))));
}

export function describeUsage({ input, cached, output, dollars }: Usage): string {
  const cost = dollars === undefined ? "" : ` Estimated cost: ${money(dollars)}.`;
  return `${figure(input + output)} tokens: ${figure(input)} in (${figure(cached)} cached), ${figure(output)} out.${cost}`;
}
