import type { PlanChange } from "../plan/plan.ts";
import type { Check } from "../run/check.ts";
import {
  FOLLOW_UP,
  type Implementation,
  isImplementation,
  type Revision,
  type Situation,
  VERIFICATION,
} from "../run/situation.ts";
import { short } from "../text/wording.ts";
import { headline, isIdle } from "./headline.ts";
import { planUrl } from "./links.ts";
import { blocks, line, named, type Part, section } from "./markdown.ts";
import { taskCheck } from "./task-check.ts";
import { tokensUsed } from "./tokens.ts";
import { verificationCheck } from "./verification-check.ts";
import { reviewWarnings, unreadParts } from "./warnings.ts";
import { workState } from "./work.ts";

const MANY_ROUNDS = 4;

/** Where the run stands, for the status comment and for `/plan status`. */
export function status(situation: Situation): string {
  const tokens = !describesTokens(situation) && tokensUsed(situation);
  return blocks([`### ${headline(situation).title}`, ...statusDetails(situation), tokens]);
}

/** While tasks run, the description is left alone and the status, which changes anyway, has the figures. */
function describesTokens({ stage }: Situation): boolean {
  if (stage.phase === "ended") return stage.ending.verifiedHead !== null;
  return !isImplementation(stage) || stage.summary !== null;
}

/** Once there is a pull request the status lives there, and the issue points to it. */
export function statusOnIssue(situation: Situation): string {
  const { pull } = situation.run.intent;
  if (pull === null) return status(situation);
  if (situation.stage.phase === "ended") return blocks([status(situation), `Its plan was in #${pull}.`]);
  const state = isIdle(situation) ? "Waiting for a maintainer" : coarseStates[situation.stage.phase];
  return blocks([`### ${state}`, `The plan and its progress are in #${pull}.`, ...unreadParts(situation)]);
}

const coarseStates = {
  planning: "Planning",
  asking: "Waiting for an answer",
  in_review: "The plan is in review",
  revising: "The plan is in review",
  implementing: "Implementing the approved plan",
  blocked: "Waiting for a maintainer",
  done: "Verified, and ready for code review",
};

export function statusDetails(situation: Situation): Part[] {
  const { stage, revisions } = situation;
  const { text } = headline(situation);
  if (stage.phase === "ended") {
    const unfinished = (stage.ending.unfinished ?? []).map((item) => line(item));
    return [...text, section("**Not finished**", unfinished)];
  }
  if (stage.phase === "planning" || stage.phase === "asking") return [...text, ...unreadParts(situation)];

  const details = isImplementation(stage)
    ? [progressTable(stage, isIdle(situation)), catchUpNote(stage)]
    : [...(stage.phase === "in_review" ? reviewWarnings(situation, stage) : []), ...revisionNotes(revisions)];
  return [...text, ...details, planLinks(situation)];
}

function planLinks(situation: Situation): string {
  const { branch, approval } = situation.run.intent;
  const current = situation.snapshot.branch?.plan && `[Current plan](${planUrl(situation, branch)})`;
  const approved =
    approval && `[Plan as approved](${planUrl(situation, approval.commit)}) by ${named(...approval.approvers)}`;
  return [current, approved, "`/plan help` lists the commands"].filter(Boolean).join(" · ");
}

function revisionNotes(revisions: Revision[]): Part[] {
  const latest = revisions.findLast(({ commit }) => commit !== null);
  const heading = `**Changed by the latest revision** (${short(latest?.commit ?? "")})`;
  return [
    latest && section(heading, latest.result.changes.map(describeChange)),
    revisions.length >= MANY_ROUNDS &&
      `This is round ${revisions.length} of feedback. It may be quicker to name the three changes that matter most, or to cut the scope.`,
  ];
}

function describeChange({ subject, change, parts }: PlanChange): string {
  return line(parts.length > 0 && change === "changed" ? `${subject}: ${parts.join(", ")}` : `${subject}: ${change}`);
}

const marks: Record<Check["state"], string> = {
  queued: "⬜",
  cancelled: "⬜",
  neutral: "⬜",
  in_progress: "🔄",
  success: "✅",
  action_required: "⚠️",
  failure: "❌",
  skipped: "⏭️",
};

/** Read off the checks, so that the two never disagree. */
function progressTable(stage: Implementation, idle: boolean): string {
  const cell = ({ state, title }: Check): string => `${marks[state]} ${title}`;
  const rows = [
    ...stage.tasks.map(({ task, work }) => [
      `${task.id}: ${line(task.title, 200)}`,
      cell(taskCheck(stage, task, work, idle)),
    ]),
    ...stage.followUps
      .slice(-5)
      .map(({ work }) => [FOLLOW_UP, idle && work.state === "running" ? "Paused" : workState(work)]),
    [VERIFICATION, cell(verificationCheck(stage, idle))],
  ];
  return [["Step", "State"], ["---", "---"], ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function catchUpNote({ catchUpRefusal }: Implementation): Part {
  return (
    catchUpRefusal !== null &&
    `GitHub could not bring this branch up to date with its base, so the work is built on the older base: ${line(catchUpRefusal)}`
  );
}
