import { join, relative } from "node:path";
import { terminalLine, terminalText } from "../render/terminal.ts";
import type { Blocker, Move, Status, Step } from "../run/status.ts";
import { type Block, paragraphs } from "../text/rich-text.ts";
import { shellWord } from "../text/shell-word.ts";
import { listed, short } from "../text/wording.ts";
import type { BranchState } from "./branch.ts";
import type { CommandReport, ImplementResult, TaskResult } from "./command.ts";
import type { PlanOnDisk } from "./plan-file.ts";
import type { Session } from "./session.ts";
import { itemised } from "./terminal.ts";

/** `committed`: switching to the branch would not replace the user's plan file. */
type ImplementedPlan = PlanOnDisk & { committed: boolean };

/** The status as `implement` ends with it: the summary or the blockers, and in either case what was kept. */
export function implementReport(
  session: Session,
  status: Status,
  branch: BranchState,
  plan: ImplementedPlan,
): CommandReport<ImplementResult> {
  const { steps, blockers, summary } = status;
  const tasks = steps.filter(({ kind }) => kind === "task").map((step) => taskResult(step, blockers));
  const { result } = steps.at(-1) ?? {};
  const verification = result ? (result.passed ? "passed" : "failed") : "not-run";
  const common = { branch: branch.name, tasks, verification } as const;
  const kept = whatWasKept(session, branch, plan, tasks);
  if (status.phase === "done") {
    return { result: { outcome: "done", ...common, problem: null }, text: `${terminalText(summary ?? [])}\n\n${kept}` };
  }

  const interrupted = session.signal.aborted;
  const problem = interrupted ? "Interrupted." : blockers.map(({ cause }) => terminalLine(cause)).join("\n\n");
  const stopped = interrupted || blockers.some(({ kind }) => kind === "fault");
  return {
    result: { outcome: stopped ? "stopped" : "blocked", ...common, problem },
    text: [
      interrupted ? problem : terminalText(blockers.flatMap(explain)),
      itemised("The run is not done:", steps.map(describeStep)),
      kept,
      howToGoOn(plan, blockers),
    ].join("\n\n"),
  };
}

export function explain({ cause, details, evidence }: Blocker): Block[] {
  return [...paragraphs(cause), ...details, ...evidence];
}

/** The moves that `implement` has a flag for. */
export function stepMoves({ moves }: Blocker): (Move & { target: string })[] {
  return moves.flatMap(({ verb, target }) => (target === null ? [] : { verb, target }));
}

function taskResult({ id, title, attempts, result }: Step, blockers: Blocker[]): TaskResult {
  const blocked = blockers.some(({ step }) => step === id);
  const verdict = result ? (blocked ? "weakened" : "verified") : blocked ? "blocked" : "unfinished";
  return { id, title: title ?? "", verdict, attempts, commit: result?.commit ?? null };
}

function describeStep({ kind, id, title, state, label }: Step): string {
  const unfinished = state === "waiting" || state === "running" || state === "paused";
  return kind === "task"
    ? `${id}: ${title}. ${unfinished ? "Not built" : label}`
    : `${id}. ${unfinished ? "Not finished" : label}`;
}

function howToGoOn({ file }: PlanOnDisk, blockers: Blocker[]): string {
  const again = `planfirst implement ${shellWord(relative(process.cwd(), file))}`;
  const moves = blockers.flatMap(stepMoves).map(({ verb, target }) => {
    return `${again} --${verb} ${target}${verb === "retry" ? ' --hint "<hint>"' : ""}`;
  });
  if (moves.length === 0) return itemised("To go on from here:", [again]);
  return itemised("To go on from here, change the plan and run it again, or:", [
    ...new Set(moves),
    `${again} --restart`,
  ]);
}

function whatWasKept(
  { repository }: Session,
  { name, base }: BranchState,
  plan: ImplementedPlan,
  tasks: TaskResult[],
): string {
  if (name === null) return "No task was verified, so no branch was made.";
  const landed = tasks.flatMap(({ id, commit }) => (commit ? id : []));
  // Git does not switch to a branch that would replace an uncommitted file, unless the very same text is staged.
  const planFile = shellWord(relative(process.cwd(), join(repository.root, plan.path ?? "")));
  const staging = plan.committed ? "" : `git add -f ${planFile} && `;
  return itemised(
    `The branch ${name} holds ${listed(landed, Infinity) || "the commits"}. To read it, or to go on there:`,
    [`git log --patch ${short(base)}..${name}`, `${staging}git switch ${name}`],
  );
}
