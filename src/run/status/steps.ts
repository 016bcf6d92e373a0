import type { Task } from "../../plan/plan.ts";
import { weakenings } from "../../proof/finding.ts";
import { keepStart } from "../../text/cut.ts";
import {
  type Block,
  heading,
  paragraphs,
  quote,
  section,
  sentences,
  series,
  type Text,
  t,
} from "../../text/rich-text.ts";
import { listed, short } from "../../text/wording.ts";
import { passed } from "../command-result.ts";
import type { Changed } from "../result.ts";
import {
  attemptsSpent,
  FOLLOW_UP,
  type Implementation,
  type LastVerification,
  MAX_ATTEMPTS,
  VERIFICATION,
  type Work,
  type WorkIn,
} from "../situation.ts";
import type { Annotation, Blocker, Step, StepState } from "../status.ts";
import { describeBlocker } from "./blockers.ts";
import {
  attemptHistory,
  command,
  evidence,
  failedCommands,
  failingOutput,
  lastAttempt,
  latestFailure,
  modelsAccount,
} from "./evidence.ts";
import { describeFailedPush } from "./step-blockers.ts";

const WEAKENED = "Passed, but tests may be weaker";

/** Tasks in dependency order, then follow-ups, then the last verification. */
export function stepsOf(stage: Implementation, blockers: Blocker[]): Step[] {
  const about = (id: string): Blocker[] => blockers.filter(({ step }) => step === id);
  return [
    ...stage.tasks.map(({ task, work }) => taskStep(stage, task, work, about(task.id))),
    ...stage.followUps.map(({ work }): Step => ({ ...workStep(work), kind: "follow-up", id: FOLLOW_UP })),
    verificationStep(stage, about(VERIFICATION)),
  ];
}

function workStep(work: Work): Omit<Step, "kind" | "id"> {
  const [state, label] = stateOfWork(work);
  const result = work.state === "verified" ? { commit: work.commit, passed: true } : null;
  const attempts = attemptsSpent(work.failed) + (result ? 1 : 0);
  return { title: null, state, label, attempts, result, details: [], annotations: [] };
}

function stateOfWork(work: Work): [StepState, label: string] {
  switch (work.state) {
    case "waiting":
      return ["waiting", work.on.length > 0 ? `Waiting for ${listed(work.on)}` : "Queued"];
    case "running":
      if (work.step === "verifying-push") return ["running", "Verifying what was pushed"];
      return ["running", `${activities[work.step]}, attempt ${attemptsSpent(work.failed) + 1} of ${MAX_ATTEMPTS}`];
    case "verified":
      return ["verified", `${work.change ? "Verified in" : "Verified as pushed, in"} ${short(work.commit)}`];
    case "answered":
      return ["verified", "Answered, with no change"];
    case "blocked":
      return [work.cause === "attempts" ? "failed" : "blocked", causes[work.cause]];
    case "skipped":
      return ["skipped", work.through ? `Skipped with ${work.through}` : "Skipped by a maintainer"];
  }
}

const activities = { changing: "Writing", verifying: "Verifying", landing: "Committing" };

const causes = {
  attempts: "Not verified after three attempts",
  removed: "Its commit was removed",
  undone: "Undone by a later commit",
  workflow: "Needs a workflow change by hand",
  unsupported: "Must be done by hand",
};

function taskStep(stage: Implementation, task: Task, work: Work, blockers: Blocker[]): Step {
  const step: Step = {
    ...workStep(work),
    kind: "task",
    id: task.id,
    title: task.title,
    details: [...acceptances(stage, task.id), ...blockers.flatMap(describeBlocker), ...taskDetails(task, work)],
    annotations: work.state === "verified" && work.change ? annotationsOf(work.change) : [],
  };
  if (step.state !== "verified") return step;
  if (blockers.length > 0) return { ...step, state: "blocked", label: WEAKENED };
  // A step speaks of the head, so it is not verified where the last verification saw the task's own commands fail.
  if (!("verified" in stage.verification)) return step;
  const { commit, runs } = stage.verification.verified;
  const failing = runs.filter((run) => !passed(run) && task.commands.includes(run.command));
  if (failing.length === 0) return step;
  const now = t`${failedCommands(failing)} failed on ${short(commit)}; the ${VERIFICATION} check has the output. The task had passed before:`;
  return {
    ...step,
    state: "failed",
    label: `Fails on ${short(commit)}`,
    details: [...paragraphs(now), ...step.details],
  };
}

function taskDetails(task: Task, work: Work): Block[] {
  const history = work.failed.length > 0 ? [heading(3, "Failed attempts"), ...attemptHistory(work.failed)] : [];
  const pushed = failingOutput(work.failedPush?.runs);
  switch (work.state) {
    case "verified":
      return [...evidence(work.verified), ...proof(task, work), ...history];
    case "blocked":
      return [...(work.cause === "attempts" ? latestFailure(work.failed, work.failedPush) : pushed), ...history];
    case "skipped":
      return paragraphs(
        sentences(t`${work.by} skipped ${work.through ?? task.id}.`, quote(work.reason), t`Nothing was verified.`),
      );
    default:
      return [
        ...section(t`The app will run:`, task.commands.map(command)),
        ...paragraphs(describeFailedPush(work)),
        ...pushed,
        ...history,
        ...lastAttempt(work.failed).slice(0, 1),
      ];
  }
}

const withoutChange = {
  fails: t`With the task's tests alone, verification fails without the change, so they do test it.`,
  passes: t`With the task's tests alone, verification passes without it, so they may not test the change.`,
};

function proof(task: Task, { change, verified }: WorkIn<"verified">): Block[] {
  if (!change) return paragraphs(t`This verifies commits that were already on the branch. No model was called for it.`);
  const facts = [
    verified.withoutChange && withoutChange[verified.withoutChange],
    t`${change.lines} lines changed; the plan estimated ${task.estimatedLines}.`,
    ...deviationsOf(change),
  ];
  return [...section(heading(3, "Proof"), facts), ...modelsAccount(change.summary, 4_000)];
}

function verificationStep(stage: Implementation, blockers: Blocker[]): Step {
  const { verification, excused, weakened } = stage;
  const [state, label] =
    verification.state === "passed" && blockers.length > 0
      ? (["blocked", WEAKENED] as const)
      : stateOfVerification(verification);
  const verified = "verified" in verification ? verification.verified : null;
  const failed = "work" in verification ? verification.work.failed : [];
  return {
    kind: "verification",
    id: VERIFICATION,
    title: null,
    state,
    label,
    attempts: attemptsSpent(failed),
    result: verified && { commit: verified.commit, passed: verification.state === "passed" },
    details: [
      ...blockers.flatMap(describeBlocker),
      ...acceptances(stage, VERIFICATION),
      ...paragraphs(
        excused.length > 0 &&
          t`Not run, since a maintainer accepted that it fails on the base: ${series(excused.map(command))}.`,
        !verified && t`Every task's commands and the plan's own run on a clean checkout of the head.`,
      ),
      ...(verified ? evidence(verified) : []),
      ...attemptHistory(failed),
    ],
    annotations: weakened.flatMap(({ step, change }) => (step === VERIFICATION ? annotationsOf(change) : [])),
  };
}

export function stateOfVerification(verification: LastVerification): [StepState, label: string] {
  switch (verification.state) {
    case "waiting":
      return ["waiting", "Waiting for the steps before it"];
    case "running":
      return ["running", "Running on a clean checkout"];
    case "passed":
      return ["verified", `Passed on ${short(verification.verified.commit)}`];
    case "repairing":
      return ["running", `Failed; repair attempt ${attemptsSpent(verification.work.failed) + 1} of ${MAX_ATTEMPTS}`];
    case "unrepaired":
      return ["failed", "Failed, and was not repaired"];
    case "fails-on-base":
      return ["blocked", "Fails, as it does on the base"];
    case "failed":
      return ["failed", `Failed on ${short(verification.verified.commit)}`];
  }
}

function acceptances({ weakened }: Implementation, id: string): Block[] {
  return weakened.flatMap(({ step, change, acceptedBy }) =>
    step === id && acceptedBy !== null
      ? section(
          t`${acceptedBy} accepted:`,
          weakenings(change).map(({ message }) => quote(message)),
        )
      : [],
  );
}

export function deviationsOf({ findings, reasons }: Changed): Text[] {
  return findings.flatMap((finding) => {
    if (finding.kind !== "deviation") return [];
    const reason = reasons.find(({ path }) => path === finding.path)?.reason;
    return [
      sentences(quote(finding.message), reason ? t`The model's reason: ${reason}` : t`The model gave no reason.`),
    ];
  });
}

function annotationsOf({ findings, reasons }: Changed): Annotation[] {
  return findings.flatMap((finding): Annotation[] => {
    if (finding.kind === "weakened") {
      return [{ path: finding.path, line: finding.line ?? 1, level: "warning", message: finding.message }];
    }
    if (finding.kind !== "deviation") return [];
    const reason = reasons.find(({ path }) => path === finding.path)?.reason;
    const message = keepStart(reason ? `${finding.message} ${reason}` : finding.message, 2_000);
    return [{ path: finding.path, line: 1, level: "notice", message }];
  });
}

/** Plain text, for the handover when a run ends early. */
export function unfinishedWork({ tasks, followUps, verification, weakened }: Implementation): string[] {
  const isWeakened = (id: string): boolean => weakened.some(({ step, acceptedBy }) => step === id && !acceptedBy);
  const open = tasks.flatMap(({ task, work }) => {
    if (work.state === "verified" && !isWeakened(task.id)) return [];
    const [state, label] = stateOfWork(work);
    const words = state === "verified" ? WEAKENED : state === "running" || state === "waiting" ? "Not built" : label;
    return `${task.id}: ${task.title} (${words.toLowerCase()})`;
  });
  const followUp = followUps.some(({ work }) => ["running", "waiting", "blocked"].includes(work.state));
  const verified = verification.state === "passed" && !isWeakened(VERIFICATION);
  return [
    ...open,
    ...(followUp ? ["The changes asked for in review"] : []),
    ...(verified ? [] : ["The last verification, on a clean checkout"]),
  ];
}
