import { outOfReach } from "../proof/judge-change.ts";
import {
  attemptsSpent,
  type Doubt,
  FOLLOW_UP,
  type Implementation,
  MAX_ATTEMPTS,
  VERIFICATION,
  type Verification,
  type Work,
  type WorkIn,
} from "../run/situation.ts";
import { listed, short } from "../text/wording.ts";
import { describeFailure, failedCommands } from "./evidence.ts";
import { line, type Part, sentences } from "./markdown.ts";

/** A few plain words, for a check's title and a row of the status. */
export function workState(work: Work, doubts: Doubt[] = []): string {
  switch (work.state) {
    case "waiting":
      return work.on.length > 0 ? `Waiting for ${listed(work.on)}` : "Queued";
    case "running":
      if (work.step === "verifying-push") return "Verifying what was pushed";
      return `${steps[work.step]}, attempt ${attemptsSpent(work.failed) + 1} of ${MAX_ATTEMPTS}`;
    case "verified":
      if (doubts.length > 0) return "Passed, but tests may be weaker";
      return work.change ? `Verified in ${short(work.commit)}` : `Verified as pushed, in ${short(work.commit)}`;
    case "answered":
      return "Answered, with no change";
    case "blocked":
      return blocks[work.cause];
    case "skipped":
      return work.through ? `Skipped with ${work.through}` : "Skipped by a maintainer";
  }
}

const steps = { changing: "Writing", verifying: "Verifying", landing: "Committing" };

const blocks = {
  attempts: "Not verified after three attempts",
  removed: "Its commit was removed",
  undone: "Undone by a later commit",
  workflow: "Needs a workflow change by hand",
  unsupported: "Must be done by hand",
};

export function verificationState(verification: Verification, doubts: Doubt[] = []): string {
  switch (verification.state) {
    case "waiting":
      return "Waiting for the steps before it";
    case "running":
      return "Running on a clean checkout";
    case "passed":
      return doubts.length > 0 ? "Passed, but tests may be weaker" : `Passed on ${short(verification.verified.commit)}`;
    case "repairing":
      return `Failed; repair attempt ${attemptsSpent(verification.work.failed) + 1} of ${MAX_ATTEMPTS}`;
    case "unrepaired":
      return "Failed, and was not repaired";
    case "fails-on-base":
      return "Fails, as it does on the base";
    case "failed":
      return `Failed on ${short(verification.verified.commit)}`;
  }
}

export function openDoubts({ doubts }: Implementation, target: string): Doubt[] {
  return doubts.filter((doubt) => doubt.target === target && doubt.acceptedBy === null);
}

/** The fact, the cause and the ways out. */
export function describeBlock(name: string, work: WorkIn<"blocked">): string {
  const retry = `\`/plan retry ${name}\``;
  const skip = `\`/plan skip ${name}\``;
  if (work.cause === "workflow" || work.cause === "unsupported") {
    return sentences(
      work.cause === "unsupported"
        ? `${name} was not started. ${line(work.paths.map((path) => outOfReach(path).message).join(" "))}`
        : `${name} changes a workflow file, which the app may not push.`,
      describeFailedPush(work),
      `Push ${work.failedPush ? "a fix" : "the task's changes yourself"} and comment ${retry} to have that verified, or ${skip}.`,
    );
  }
  if (work.cause === "removed" || work.cause === "undone") {
    return sentences(
      work.cause === "removed"
        ? `${name}'s commit is no longer on the branch.`
        : `${name} was undone by a later commit: none of the files that it changed differs from the base any more.`,
      describeFailedPush(work),
      `Comment ${retry} to build it again, or ${skip}.`,
    );
  }
  const cause = work.failed.map(({ failure }) => describeFailure(failure)).at(-1);
  const accept = work.earlierWork
    ? ` If the code from the earlier plan already does it, \`/plan accept ${name}\` verifies that.`
    : "";
  const byHand = name === FOLLOW_UP ? "" : " (a fix that you push first is verified first)";
  return sentences(
    `${name} failed three times: ${cause}`,
    describeFailedPush(work),
    `Comment \`/plan retry ${name} <hint>\`${byHand} or ${skip}, or change the plan.${accept}`,
  );
}

export function describeFailedPush({ failedPush }: Work): Part {
  return failedPush && `On what was pushed (${short(failedPush.commit)}), ${failedCommands(failedPush.runs)} failed.`;
}

/** Null unless the last verification needs a person. */
export function describeVerificationBlock(verification: Verification): string | null {
  const retry = `\`/plan retry ${VERIFICATION} <hint>\``;
  switch (verification.state) {
    case "fails-on-base":
      return `${failedCommands(verification.failures)} failed, and fails on the base too. Comment \`/plan accept\` to go on without it, or ${retry} to have it repaired.`;
    case "failed":
      return `${failedCommands(verification.verified.runs)} failed after the push of ${short(verification.verified.commit)}. Push a fix, or comment ${retry} to have it repaired.`;
    case "unrepaired":
      return `${failedCommands(verification.verified.runs)} failed on a clean checkout, and was not repaired. Push a fix, comment ${retry}, or change the plan.`;
    default:
      return null;
  }
}

/** Plain text, for the handover when a run ends early. */
export function unfinishedWork(stage: Implementation): string[] {
  const tasks = stage.tasks.flatMap(({ task, work }) => {
    const doubts = openDoubts(stage, task.id);
    if (work.state === "verified" && doubts.length === 0) return [];
    const state = work.state === "running" || work.state === "waiting" ? "Not built" : workState(work, doubts);
    return `${task.id}: ${task.title} (${state.toLowerCase()})`;
  });
  const followUp = stage.followUps.some(({ work }) => ["running", "waiting", "blocked"].includes(work.state));
  const verified = stage.verification.state === "passed" && openDoubts(stage, VERIFICATION).length === 0;
  return [
    ...tasks,
    ...(followUp ? ["The changes asked for in review"] : []),
    ...(verified ? [] : ["The last verification, on a clean checkout"]),
  ];
}
