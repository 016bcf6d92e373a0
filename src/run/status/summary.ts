import type { Task } from "../../plan/plan.ts";
import {
  type Block,
  heading,
  list,
  type Optional,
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
import { notesThatHold } from "../assess/attempts.ts";
import { isOnBranch } from "../assess/landing.ts";
import type { Changed } from "../result.ts";
import { attemptsSpent, type Facts, type Implementation, spendsAttempt, type Work, type WorkIn } from "../situation.ts";
import type { Step } from "../status.ts";
import { causeAndAdvice } from "./blockers.ts";
import { command, describeFailure } from "./evidence.ts";
import { describeSurvivor, reviewFindings, survivorsOf } from "./proof.ts";
import { setupAsSettings } from "./setup.ts";
import { verificationBlockers } from "./step-blockers.ts";
import { remarksOn, shownOverall, stateOfVerification } from "./steps.ts";
import { describeCi, describeMerge, landedOf, resolutions } from "./upkeep.ts";

/** The three-part summary. States and figures come from the record; the model adds only what is marked as its own. */
export function summaryOfWork(facts: Facts, stage: Implementation, steps: Step[]): Block[] {
  const issues = list(issuesOf(stage));
  const manual = list(
    stage.approval.plan.verification.manual.map(({ step, expect }) => t`[ ] ${step} Expect: ${expect}`),
  );
  const manualIntro = t`The app cannot make these. Tick each one that you have made.`;
  return [
    heading(2, "Done"),
    ...list([
      ...stage.tasks.map(({ task, work }) =>
        taskItem(
          task,
          work,
          steps.find(({ id }) => id === task.id),
        ),
      ),
      ...stage.followUps.map(
        ({ work }) =>
          work.state === "verified" &&
          isOnBranch(facts, work.commit) &&
          t`[x] A follow-up from the review (${short(work.commit)})`,
      ),
      verificationItem(stage),
    ]),
    ...section(t`What else was shown:`, shownOverall(stage)),
    ...section(t`Faults that no test noticed:`, stage.shown.flatMap(survivorsOf).map(describeSurvivor), 10),
    ...section(
      t`Key decisions, in the model's words:`,
      notesThatHold(changesOf(stage)).map((note) => quote(note)),
      10,
    ),
    ...resolutions(stage),
    heading(2, "Issues"),
    ...(issues.length > 0 ? issues : paragraphs(t`None.`)),
    heading(2, "Next steps"),
    ...list(nextSteps(stage)),
    ...setupAsSettings(stage),
    ...(manual.length > 0 ? [heading(2, "Manual checks"), ...paragraphs(manualIntro), ...manual] : []),
  ];
}

function changesOf(stage: Implementation): Changed[] {
  const { tasks, followUps, review } = stage;
  const repairs = [...stage.repairs, ...landedOf(stage, "ci"), ...landedOf(stage, "conflict")];
  const works = [...tasks, ...followUps]
    .map(({ work }) => work)
    .concat((review.state === "done" && review.repair) || []);
  return [...works.flatMap((work) => (work.state === "verified" && work.change) || []), ...repairs];
}

function taskItem(task: Task, work: Work, step: Step | undefined): Text {
  const title = t`${task.id}: ${quote(task.title, 200)}`;
  if (work.state === "skipped") {
    const how = work.through ? t`it needs ${work.through}, which ${work.by} skipped` : t`skipped by ${work.by}`;
    return sentences(t`${title}: ${strong("not done")}; ${how}.`, quote(work.reason));
  }
  if (work.state !== "verified" || step?.state !== "verified") return t`${title}: ${step?.label.toLowerCase()}`;
  return t`[x] ${title} (${short(work.commit)}), verified by ${series(task.commands.map(command))}`;
}

function verificationItem({ verification }: Implementation): Text {
  if (verification.state !== "passed") {
    return t`The head is ${strong("not verified")}. ${stateOfVerification(verification)[1]}.`;
  }
  const { runs, commit, flaky } = verification.verified;
  const atSecondTry = flaky.length > 0 && t`, ${flaky.length} only at the second try`;
  return t`[x] ${counted(runs.length, "command")} passed on a clean checkout of ${short(commit)}${atSecondTry}`;
}

function issuesOf(stage: Implementation): Optional<Text>[] {
  const { tasks, repairs, leftovers, doubts, review, excused, verification, summary } = stage;
  const steps = [...tasks.map(({ work }) => work), verification];
  const noted = stage.followUps.length > 0 ? t`noted, before the follow-ups` : t`notes`;
  const flaky = new Set(steps.flatMap((step) => ("verified" in step ? step.verified.flaky : [])));
  return [
    stage.merge && describeMerge(stage.merge),
    stage.ci && describeCi(stage.ci),
    ...verificationBlockers(stage).map(causeAndAdvice),
    ...tasks.map(({ task, work }) => work.state === "verified" && troubleWith(task, work)),
    ...leftovers.map(
      (id) =>
        t`${id} was dropped or skipped after it was built. Its code is still on the branch, and its commands were not run on the head.`,
    ),
    ...repairs.map((repair) => t`The last verification failed and was repaired. The model: ${repair.summary}`),
    ...landedOf(stage, "ci").map(
      (repair) => t`CI failed, and the app committed a repair. The model: ${repair.summary}`,
    ),
    ...[...flaky].map(
      (text) => t`${command(text)} is flaky: it failed, and passed only when run again in the same checkout.`,
    ),
    ...excused.map((text) => t`${command(text)} fails, as it does on the base; a maintainer accepted that.`),
    ...reviewFindings(review),
    ...doubts.flatMap(({ findings, acceptedBy }) =>
      findings.map(({ message }) => t`${message} ${acceptedBy ? t`Accepted by ${acceptedBy}.` : t`Not accepted yet.`}`),
    ),
    ...changesOf(stage).flatMap(remarksOn),
    ...(summary?.issues ?? []).map((text) => t`The model ${noted}: ${quote(text, 1_000)}`),
    summary?.failure ? t`The model's part of this summary is missing. ${summary.failure}` : null,
  ];
}

/** An attempt that was overtaken or sent back had passed, so it does not count as trouble. */
function troubleWith(task: Task, work: WorkIn<"verified">): Optional<Text> {
  if (work.retries > 0) {
    return t`${task.id} was blocked, and passed ${work.change ? "when a maintainer retried it" : "as it then stood on the branch"}.`;
  }
  const first = work.failed.find(spendsAttempt);
  const attempts = counted(attemptsSpent(work.failed), "failed attempt");
  return first && t`${task.id} passed after ${attempts}. At first: ${describeFailure(first.failure)}`;
}

function nextSteps({ summary, tasks, approval }: Implementation): Text[] {
  const skipped = tasks.filter(({ work }) => work.state === "skipped").map(({ task }) => task.id);
  const steps = [
    ...(skipped.length > 0 ? [{ priority: "P1", text: `Finish or drop what was skipped: ${listed(skipped)}.` }] : []),
    ...(approval.plan.later ?? []).slice(0, 1).map((slice) => ({
      priority: "P2",
      text: `After the merge, plan the next slice: ${slice}`,
    })),
    ...(summary?.nextSteps ?? []),
  ];
  const [leftOut] = approval.plan.outOfScope;
  const lastWord = leftOut
    ? `Decide on what the plan left out: ${leftOut}`
    : "Add to `AGENTS.md` whatever the review had to correct.";
  const standard = [
    {
      priority: "P1",
      text: "Review the code. The checks show that the plan's commands pass, not that the code is good.",
    },
    { priority: "P3", text: lastWord },
  ];
  return [...steps, ...standard.slice(0, Math.max(0, 2 - steps.length))]
    .sort((a, b) => a.priority.localeCompare(b.priority))
    .map(({ priority, text }) => t`${strong(priority)} ${quote(text, 1_000)}`);
}
