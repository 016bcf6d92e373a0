import type { Task } from "../../plan/plan.ts";
import { keepStart } from "../../text/cut.ts";
import {
  type Block,
  heading,
  list,
  paragraphs,
  quote,
  section,
  sentences,
  series,
  strong,
  type Text,
  t,
} from "../../text/rich-text.ts";
import { counted, listed, short } from "../../text/wording.ts";
import { isReviewed } from "../assess/review.ts";
import { passed } from "../command-result.ts";
import type { Changed } from "../result.ts";
import {
  attemptsSpent,
  CI,
  CONFLICT,
  FOLLOW_UP,
  type Implementation,
  type LastVerification,
  MAX_ATTEMPTS,
  type Shown,
  unrepairedDefects,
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
import {
  describeSurvivor,
  notLookedAt,
  proofLines,
  reviewFindings,
  reviewLine,
  survivorAnnotations,
  survivorsOf,
} from "./proof.ts";
import { describeFailedPush } from "./step-blockers.ts";
import { resolutions } from "./upkeep.ts";

const DOUBTED = "Passed, but not proven";

/** Tasks in dependency order, then follow-ups, a merge of the base, the last verification and CI. */
export function stepsOf(stage: Implementation, blockers: Blocker[]): Step[] {
  const about = (id: string): Blocker[] => blockers.filter(({ step }) => step === id);
  const { followUps, merge, ci } = stage;
  const byHand = merge?.work.state === "blocked" && merge.work.cause === "workflow" && { label: causes.unsupported };
  return [
    ...stage.tasks.map(({ task, work }) => taskStep(stage, task, work, about(task.id))),
    ...followUps.map(({ work }): Step => ({ ...workStep(stage, work), kind: "follow-up", id: FOLLOW_UP })),
    ...(merge ? [{ ...workStep(stage, merge.work), ...byHand, kind: "merge", id: CONFLICT } as const] : []),
    verificationStep(stage, about(VERIFICATION)),
    ...(ci ? [{ ...workStep(stage, ci.work), kind: "ci", id: CI } as const] : []),
  ];
}

function workStep({ revising, objectors }: Implementation, work: Work): Omit<Step, "kind" | "id"> {
  const isHeld = (revising || objectors.length > 0) && work.state === "running" && work.step === "landing";
  const [state, label] = isHeld ? (["waiting", "Passed; its commit is on hold"] as const) : stateOfWork(work);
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
  declined: "The model found nothing to change",
  binary: "A binary file conflicts",
  spent: "Not tried again",
  "fails-on-base": "Fails, as it does on the base",
  "turned-off": "Fails",
  pushed: "Fails after a person's push",
};

function taskStep(stage: Implementation, task: Task, work: Work, blockers: Blocker[]): Step {
  const step: Step = {
    ...workStep(stage, work),
    kind: "task",
    id: task.id,
    title: task.title,
    details: [...blockers.flatMap(describeBlocker), ...doubtDetails(stage, task.id), ...taskDetails(stage, task, work)],
    annotations: work.state === "verified" && work.change ? annotationsOf(stage, work.change) : [],
  };
  if (step.state !== "verified") return step;
  if (blockers.length > 0) return { ...step, state: "blocked", label: DOUBTED };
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

function taskDetails(stage: Implementation, task: Task, work: Work): Block[] {
  const history = work.failed.length > 0 ? [heading(3, "Earlier attempts"), ...attemptHistory(work.failed)] : [];
  const pushed = failingOutput(work.failedPush?.runs);
  switch (work.state) {
    case "verified":
      return [...whatWasShown(stage, task, work), ...evidence(work.verified), ...history];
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

function whatWasShown(stage: Implementation, task: Task, { change }: WorkIn<"verified">): Block[] {
  if (!change) {
    return paragraphs(
      t`This verifies commits that were already on the branch. No model was called for it, and no old test or probe was run.`,
    );
  }
  const shown = shownFor(stage, change);
  return [
    ...list([
      t`${strong("Commands:")} ${series(task.commands.map(command))} passed.`,
      ...proofLines(shown),
      notLookedAt(shown, t`the plan's other commands and the review, which the ${VERIFICATION} check reports`),
    ]),
    ...section(heading(3, "Faults that no test noticed"), shown.flatMap(survivorsOf).map(describeSurvivor)),
    ...section(heading(3, "The change"), [
      t`${change.lines} lines changed; the plan estimated ${task.estimatedLines}.`,
      ...remarksOn(change),
    ]),
    ...modelsAccount(change.summary, 4_000),
  ];
}

function shownFor({ shown }: Implementation, { patch }: Changed): Shown[] {
  return shown.filter(({ change }) => change.patch.id === patch.id);
}

/** What was shown about the whole branch, after the commands. */
export function shownOverall(stage: Implementation): Text[] {
  const { shown, review, tasks, approval } = stage;
  const byHand = tasks.flatMap(({ task, work }) => (work.state === "verified" && !work.change ? task.id : []));
  return [
    ...proofLines(shown),
    reviewLine(review),
    notLookedAt(
      shown,
      byHand.length > 0 && t`the tests of ${series(byHand)}, which people pushed`,
      approval.plan.verification.manual.length > 0 && t`the manual checks`,
      t`behaviour that no test covers`,
    ),
  ];
}

function verificationStep(stage: Implementation, blockers: Blocker[]): Step {
  const { verification, excused, doubts, review } = stage;
  const [state, label] =
    (verification.state === "passed" && stateAfterPassing(stage, blockers)) || stateOfVerification(verification);
  const verified = "verified" in verification ? verification.verified : null;
  const repair = "work" in verification ? verification.work : review.state === "done" ? review.repair : null;
  const failed = repair?.failed ?? [];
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
      ...doubtDetails(stage, VERIFICATION),
      ...(verification.state === "passed"
        ? list([
            t`${strong("Commands:")} ${counted(verification.verified.runs.length, "command")} passed.`,
            ...shownOverall(stage),
          ])
        : []),
      ...section(heading(3, "The review"), reviewFindings(review)),
      ...resolutions(stage),
      ...paragraphs(
        excused.length > 0 &&
          t`Not run, since a maintainer accepted that it fails on the base: ${series(excused.map(command))}.`,
        !verified && t`Every task's commands and the plan's own run on a clean checkout of the head.`,
      ),
      ...(verified ? evidence(verified) : []),
      ...attemptHistory(failed),
    ],
    annotations: doubts.flatMap(({ step, change }) => (step === VERIFICATION ? annotationsOf(stage, change) : [])),
  };
}

/** Null if nothing else holds the step up. */
function stateAfterPassing(stage: Implementation, blockers: Blocker[]): [StepState, label: string] | null {
  const { review } = stage;
  if (unrepairedDefects(stage)) return ["failed", "The review found a defect"];
  if (isReviewed(stage)) return blockers.length > 0 ? ["blocked", DOUBTED] : null;
  if (review.state !== "done") return ["running", "Passed; the review is running"];
  return [
    "running",
    `The review found a defect; repair attempt ${attemptsSpent(review.repair?.failed ?? []) + 1} of ${MAX_ATTEMPTS}`,
  ];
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

/** The old tests' real failure while it is open, and afterwards who accepted what. */
function doubtDetails({ doubts }: Implementation, id: string): Block[] {
  return doubts.flatMap(({ step, findings, runs, acceptedBy }) => {
    if (step !== id) return [];
    const messages = findings.map(({ message }) => quote(message));
    return acceptedBy === null ? failingOutput(runs) : section(t`${acceptedBy} accepted:`, messages);
  });
}

/** The findings that hold nothing up. */
export function remarksOn({ findings, reasons }: Changed): Text[] {
  return findings.flatMap((finding) => {
    if (finding.kind === "note") return [quote(finding.message)];
    if (finding.kind !== "deviation") return [];
    const reason = reasons.find(({ path }) => path === finding.path)?.reason;
    return [
      sentences(quote(finding.message), reason ? t`The model's reason: ${reason}` : t`The model gave no reason.`),
    ];
  });
}

function annotationsOf(stage: Implementation, change: Changed): Annotation[] {
  const doubts = stage.doubts.flatMap((each) => (each.change.patch.id === change.patch.id ? each.findings : []));
  const remarks = change.findings.filter(({ kind }) => kind === "deviation" || kind === "note");
  const findings = [...doubts, ...remarks].flatMap((finding): Annotation[] => {
    if (!("path" in finding)) return [];
    const reason = finding.kind === "deviation" && change.reasons.find(({ path }) => path === finding.path)?.reason;
    const message = keepStart(reason ? `${finding.message} ${reason}` : finding.message, 2_000);
    const line = ("line" in finding && finding.line) || 1;
    return [{ path: finding.path, line, level: doubts.includes(finding) ? "warning" : "notice", message }];
  });
  return [...findings, ...shownFor(stage, change).flatMap((shown) => survivorAnnotations(shown, stage.shown))];
}

/** Plain text, for the handover when a run ends early. */
export function unfinishedWork({ tasks, followUps, merge, verification, doubts, review }: Implementation): string[] {
  const isDoubted = (id: string): boolean => doubts.some(({ step, acceptedBy }) => step === id && !acceptedBy);
  const open = tasks.flatMap(({ task, work }) => {
    if (work.state === "verified" && !isDoubted(task.id)) return [];
    const [state, label] = stateOfWork(work);
    const words = state === "verified" ? DOUBTED : state === "running" || state === "waiting" ? "Not built" : label;
    return `${task.id}: ${task.title} (${words.toLowerCase()})`;
  });
  const followUp = followUps.some(({ work }) => ["running", "waiting", "blocked"].includes(work.state));
  const verified = verification.state === "passed" && !isDoubted(VERIFICATION);
  return [
    ...open,
    ...(followUp ? ["The changes asked for in review"] : []),
    ...(merge ? ["Merging the base"] : []),
    ...(verified ? [] : ["The last verification, on a clean checkout"]),
    ...(verified && !isReviewed({ review }) ? ["The review, or the repair of what it found"] : []),
  ];
}
