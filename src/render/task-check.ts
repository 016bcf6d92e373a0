import type { Task } from "../plan/plan.ts";
import type { Check } from "../run/check.ts";
import { passed } from "../run/command-result.ts";
import { type Implementation, VERIFICATION, type Work } from "../run/situation.ts";
import { keepStart } from "../text/cut.ts";
import { short } from "../text/wording.ts";
import { accept, CHECK_NAME, PAUSED, retry, skip } from "./check-parts.ts";
import { attemptHistory, command, evidence, failedCommands, lastAttempt, modelsAccount } from "./evidence.ts";
import { annotationsOf, deviationsOf, doubtNote } from "./findings.ts";
import { blocks, line, named, type Part, section, sentences } from "./markdown.ts";
import { failingOutput, keyError } from "./needs.ts";
import { describeBlock, describeFailedPush, openDoubts, workState } from "./work.ts";

/** While the run is `idle`, no check stays open: GitHub would turn it stale. Unverified work is never `neutral`. */
export function taskCheck(stage: Implementation, task: Task, work: Work, idle: boolean): Check {
  const doubts = stage.doubts.filter(({ target }) => target === task.id);
  const open = openDoubts(stage, task.id);
  const details = [...doubts.map(doubtNote), ...workDetails(task, work)];
  const check: Check = {
    name: `${CHECK_NAME} / ${task.id}: ${keepStart(task.title, 200)}`,
    target: task.id,
    state: "queued",
    title: workState(work, open),
    summary: blocks(details),
    annotations: work.state === "verified" && work.change ? annotationsOf(work.change) : [],
    buttons: [],
  };
  switch (work.state) {
    case "waiting":
      return idle ? { ...check, state: "cancelled" } : check;
    case "running":
      return idle ? { ...check, ...PAUSED } : { ...check, state: "in_progress" };
    case "blocked": {
      const buttons = work.earlierWork ? [retry, skip, accept] : [retry, skip];
      return { ...check, state: work.cause === "attempts" ? "failure" : "action_required", buttons };
    }
    case "skipped":
      return { ...check, state: "skipped" };
    default:
      if (open.length > 0) return { ...check, state: "action_required", buttons: [accept] };
      return brokenSince(stage, task, check, details) ?? { ...check, state: "success" };
  }
}

/** A check belongs to the head, so it is not green where the last verification saw the task's own commands fail. */
function brokenSince({ verification }: Implementation, task: Task, check: Check, details: Part[]): Check | null {
  if (!("verified" in verification)) return null;
  const { commit, runs } = verification.verified;
  const failing = runs.filter((run) => !passed(run) && task.commands.includes(run.command));
  if (failing.length === 0) return null;
  const now = `${failedCommands(failing)} failed on ${short(commit)}; the ${VERIFICATION} check has the output. The task had passed before:`;
  return { ...check, state: "failure", title: `Fails on ${short(commit)}`, summary: blocks([now, ...details]) };
}

function workDetails(task: Task, work: Work): Part[] {
  const history = work.failed.length > 0 ? ["### Failed attempts", ...attemptHistory(work.failed)] : [];
  const pushed = failingOutput(work.failedPush);
  switch (work.state) {
    case "verified":
      return [...evidence(work.verified), ...proof(task, work), ...history];
    case "blocked":
      return [
        describeBlock(task.id, work),
        ...(work.cause === "attempts" ? keyError(work.failed, work.failedPush) : pushed),
        ...history,
      ];
    case "skipped":
      return [
        sentences(`${named(work.by)} skipped ${work.through ?? task.id}.`, line(work.reason), "Nothing was verified."),
      ];
    default:
      return [
        section("The app will run:", task.commands.map(command)),
        describeFailedPush(work),
        ...pushed,
        ...history,
        ...lastAttempt(work.failed).slice(0, 1),
      ];
  }
}

const withoutChange = {
  fails: "With the task's tests alone, verification fails without the change, so they do test it.",
  passes: "With the task's tests alone, verification passes without it, so they may not test the change.",
};

function proof(task: Task, { change, verified }: Extract<Work, { state: "verified" }>): Part[] {
  if (!change) return ["This verifies commits that were already on the branch. No model was called for it."];
  const facts = [
    verified.withoutChange && withoutChange[verified.withoutChange],
    `${change.lines} lines changed; the plan estimated ${task.estimatedLines}.`,
    ...deviationsOf(change),
  ];
  return [section("### Proof", facts), modelsAccount(change.summary, 4_000)];
}
