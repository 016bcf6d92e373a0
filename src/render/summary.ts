import type { Task } from "../plan/plan.ts";
import { weakenings } from "../proof/finding.ts";
import type { Changed } from "../run/result.ts";
import { attemptsSpent, type Facts, type Implementation, type Work, type WorkIn } from "../run/situation.ts";
import { counted, listed, short } from "../text/wording.ts";
import { command, describeFailure } from "./evidence.ts";
import { deviationsOf } from "./findings.ts";
import { bullets, line, named, type Part, section, sentences } from "./markdown.ts";
import { taskCheck } from "./task-check.ts";
import { describeVerificationBlock, verificationState } from "./work.ts";

/** The three-part summary. Statuses and figures come from the record; the model adds only what is marked as its own. */
export function summary(facts: Facts, stage: Implementation): Part[] {
  const manual = stage.approval.plan.verification.manual.map(
    ({ step, expect }) => `[ ] ${line(step)} Expect: ${line(expect)}`,
  );
  return [
    "## Done",
    bullets([
      ...stage.tasks.map(({ task, work }) => doneItem(stage, task, work)),
      ...stage.followUps.map(({ work }) => followUpItem(facts, work)),
      verificationItem(stage),
    ]),
    section(
      "Key decisions, in the model's words:",
      changesOf(stage).flatMap(({ memory }) => memory.map((note) => line(note))),
      10,
    ),
    "## Issues",
    bullets(issues(stage)) || "None.",
    "## Next steps",
    bullets(nextSteps(stage)),
    section("## Manual checks\n\nThe app cannot make these. Tick each one that you have made.", manual),
  ];
}

function changesOf({ tasks, followUps, repairs }: Implementation): Changed[] {
  const works = [...tasks, ...followUps].map(({ work }) => work);
  return [...works.flatMap((work) => (work.state === "verified" && work.change) || []), ...repairs];
}

function doneItem(stage: Implementation, task: Task, work: Work): string {
  const title = `${task.id}: ${line(task.title, 200)}`;
  if (work.state === "skipped") {
    const how = work.through
      ? `it needs ${work.through}, which ${named(work.by)} skipped`
      : `skipped by ${named(work.by)}`;
    return sentences(`${title}: **not done**; ${how}.`, line(work.reason));
  }
  const check = taskCheck(stage, task, work, false);
  if (work.state !== "verified" || check.state !== "success") return `${title}: ${check.title.toLowerCase()}`;
  return `[x] ${title} (${short(work.commit)}), verified by ${listed(task.commands.map(command))}`;
}

function followUpItem({ snapshot }: Facts, work: Work): Part {
  if (work.state !== "verified" || !snapshot.branch?.commits.some(({ sha }) => sha === work.commit)) return null;
  return `[x] A follow-up from the review (${short(work.commit)})`;
}

function verificationItem({ verification }: Implementation): string {
  if (verification.state !== "passed") return `The head is **not verified**. ${verificationState(verification)}.`;
  const { runs, commit, flaky } = verification.verified;
  const atSecondTry = flaky.length > 0 ? `, ${flaky.length} only at the second try` : "";
  return `[x] ${counted(runs.length, "command")} passed on a clean checkout of ${short(commit)}${atSecondTry}`;
}

function issues(stage: Implementation): Part[] {
  const { tasks, repairs, leftovers, doubts, excused, verification, summary } = stage;
  const verdicts = [...tasks.map(({ work }) => work), verification].flatMap((step) =>
    "verified" in step ? step.verified : [],
  );
  const flaky = [...new Set(verdicts.flatMap((verified) => verified.flaky))];
  return [
    describeVerificationBlock(verification),
    ...tasks.map(({ task, work }) => work.state === "verified" && obstacleOf(task, work)),
    ...leftovers.map(
      (id) =>
        `${id} was dropped or skipped after it was built. Its code is still on the branch, and its commands were not run on the head.`,
    ),
    ...repairs.map((repair) => `The last verification failed and was repaired. The model: ${line(repair.summary)}`),
    ...flaky.map(
      (text) => `${command(text)} is flaky: it failed, and passed only when run again in the same checkout.`,
    ),
    ...excused.map((text) => `${command(text)} fails, as it does on the base; a maintainer accepted that.`),
    ...doubts.flatMap(({ change, acceptedBy }) =>
      weakenings(change).map(({ message }) =>
        sentences(line(message), acceptedBy ? `Accepted by ${named(acceptedBy)}.` : "Not accepted yet."),
      ),
    ),
    ...changesOf(stage).flatMap(deviationsOf),
    ...(summary?.issues ?? []).map((text) => `The model notes: ${line(text, 1_000)}`),
    summary?.failure && `The model's part of this summary is missing. ${line(summary.failure)}`,
  ];
}

/** An attempt that a newer commit overtook had passed, so it was no obstacle. */
function obstacleOf(task: Task, work: WorkIn<"verified">): Part {
  if (work.retries > 0) {
    return `${task.id} was blocked, and passed ${work.change ? "when a maintainer retried it" : "as it then stood on the branch"}.`;
  }
  const first = work.failed.find(({ overtaken }) => !overtaken);
  return (
    first &&
    `${task.id} passed after ${counted(attemptsSpent(work.failed), "failed attempt")}. At first: ${describeFailure(first.failure)}`
  );
}

function nextSteps({ summary, tasks, approval }: Implementation): string[] {
  const skipped = tasks.filter(({ work }) => work.state === "skipped").map(({ task }) => task.id);
  const steps = [
    ...(skipped.length > 0 ? [{ priority: "P1", text: `Finish or drop what was skipped: ${listed(skipped)}.` }] : []),
    ...(summary?.nextSteps ?? []),
  ];
  const [leftOut] = approval.plan.outOfScope;
  const standard = [
    {
      priority: "P1",
      text: "Review the code. The checks show that the plan's commands pass, not that the code is good.",
    },
    {
      priority: "P3",
      text: leftOut
        ? `Decide on what the plan left out: ${leftOut}`
        : "Add to `AGENTS.md` whatever the review had to correct.",
    },
  ];
  return [...steps, ...standard.slice(0, Math.max(0, 2 - steps.length))]
    .sort((a, b) => a.priority.localeCompare(b.priority))
    .map(({ priority, text }) => `**${priority}** ${line(text, 1_000)}`);
}
