import { join, relative } from "node:path";
import { summary } from "../render/summary.ts";
import { openDoubts, verificationState, workState } from "../render/work.ts";
import { allPassed } from "../run/assess/attempts.ts";
import { attemptsSpent, type Implementation, VERIFICATION, type Verification } from "../run/situation.ts";
import { listed, short } from "../text/wording.ts";
import { blocksOf } from "./blocks.ts";
import type { LocalRun } from "./facts.ts";
import { plainText } from "./plain-text.ts";
import type { ImplementResult, Report, TaskResult } from "./results.ts";
import type { Session } from "./session.ts";
import { itemised, shellWord } from "./terminal.ts";
import type { Standing } from "./work-through.ts";

/** The summary of a finished run, or what stopped it; and in either case what was kept. */
export function reportRun(
  session: Session,
  run: LocalRun,
  { facts, stage, faults }: Standing,
): Report<ImplementResult> {
  const tasks = stage.tasks.map((each) => taskResult(stage, each));
  const common = { branch: run.branch.name(), tasks, verification: verdictOf(stage.verification) };
  const kept = whatWasKept(session, run, tasks);
  if (stage.phase === "done") {
    return {
      result: { outcome: "done", ...common, problem: null },
      text: `${plainText(summary(facts, stage))}\n\n${kept}`,
    };
  }

  const interrupted = session.signal.aborted;
  const blocks = interrupted ? [{ text: "Interrupted.", details: [] }] : blocksOf(stage, faults);
  const plannedSetup = run.approval.plan.tasks.flatMap((task) => task.setup);
  const stopped = interrupted || faults.some(({ command }) => !command || !plannedSetup.includes(command.command));
  const problem = plainText(blocks.map(({ text }) => text));
  const account = plainText(blocks.flatMap(({ text, details }) => [text, ...details]));
  return {
    result: { outcome: stopped ? "stopped" : "blocked", ...common, problem },
    text: [account, statusOf(stage), kept].join("\n\n"),
  };
}

function taskResult(stage: Implementation, { task: { id, title }, work }: Implementation["tasks"][number]): TaskResult {
  const attempts = attemptsSpent(work.failed);
  if (work.state !== "verified") {
    return { id, title, verdict: work.state === "blocked" ? "blocked" : "unfinished", attempts, commit: null };
  }
  const verdict = openDoubts(stage, id).length > 0 ? "weakened" : "verified";
  return { id, title, verdict, attempts: attempts + 1, commit: work.commit };
}

function verdictOf(verification: Verification): ImplementResult["verification"] {
  if (!("verified" in verification)) return "not-run";
  return allPassed(verification.verified) ? "passed" : "failed";
}

function statusOf(stage: Implementation): string {
  const { tasks, verification } = stage;
  const rows = tasks.map(({ task, work }) => {
    const state = ["running", "waiting"].includes(work.state)
      ? "Not built"
      : workState(work, openDoubts(stage, task.id));
    return `${task.id}: ${task.title}. ${state}`;
  });
  const unfinished = ["waiting", "running", "repairing"].includes(verification.state);
  const last = unfinished ? "Not finished" : verificationState(verification, openDoubts(stage, VERIFICATION));
  return itemised("The run is not done:", [...rows, `${VERIFICATION}. ${last}`]);
}

function whatWasKept({ repository }: Session, { branch, approval, planPath }: LocalRun, tasks: TaskResult[]): string {
  const name = branch.name();
  if (name === null) return "No task was verified, so no branch was made.";
  const landed = tasks.flatMap(({ id, commit }) => (commit ? id : []));
  // Git does not switch to a branch that would replace an uncommitted file, unless the very same text is staged.
  const planFile = shellWord(relative(process.cwd(), join(repository.root, planPath)));
  const staging = approval.commit === repository.head ? "" : `git add -f ${planFile} && `;
  return itemised(
    `The branch ${name} holds ${listed(landed, Infinity) || "the commits"}. To read it, or to go on there:`,
    [`git log --patch ${short(repository.head)}..${name}`, `${staging}git switch ${name}`],
  );
}
