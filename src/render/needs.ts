import { settingsPath } from "../config/settings.ts";
import { weakenings } from "../proof/finding.ts";
import { passed } from "../run/command-result.ts";
import type { FailedAttempt, Verified } from "../run/result.ts";
import {
  type Doubt,
  type Halt,
  type Implementation,
  isImplementation,
  namedWork,
  type Situation,
} from "../run/situation.ts";
import { digest } from "../text/digest.ts";
import { attemptHistory, lastAttempt, output } from "./evidence.ts";
import { bullets, line, named, type Part } from "./markdown.ts";
import { describeBlock, describeVerificationBlock } from "./work.ts";

/** Something that only a person can get past. */
export type Need = {
  /** Differs for each new occasion, so that each is announced once. Null if the person already knows. */
  occasion: string | null;
  /** The fact, the cause and the next move. */
  text: string;
  details: Part[];
};

export function needsOf(situation: Situation): Need[] {
  const { halt, stage } = situation;
  return [...(halt ? [haltNeed(situation, halt)] : []), ...(isImplementation(stage) ? implementationNeeds(stage) : [])];
}

function haltNeed({ run, snapshot }: Situation, halt: Halt): Need {
  const { resumes } = run.intent;
  switch (halt.kind) {
    case "stopped":
      return {
        occasion: null,
        text: `${named(halt.by)} stopped this run. Comment \`/plan resume\` to go on.`,
        details: [],
      };
    case "settings": {
      const problems = snapshot.settingsFile.problems.map(
        (problem) => `Line ${problem.line}: ${line(problem.message)}`,
      );
      const text = `\`${settingsPath}\` has problems. The run goes on by itself once they are mended on the default branch.`;
      return { occasion: digest(problems), text: `${text}\n\n${bullets(problems)}`, details: [] };
    }
    case "pull-refused":
      return {
        occasion: `pull-refused:${resumes}`,
        text: `GitHub refused to open the pull request: ${line(halt.reason)} The plan is on the branch \`${run.intent.branch}\`. Comment \`/plan resume\` to try again.`,
        details: [],
      };
    case "ready-refused":
      return {
        occasion: `ready-refused:${resumes}`,
        text: `The work is verified, but GitHub refused to mark this pull request ready: ${line(halt.reason)} Mark it ready yourself, or comment \`/plan resume\` to try again.`,
        details: [],
      };
    case "fault": {
      const { message, command } = halt.fault;
      return {
        occasion: digest(resumes, message),
        text: `${line(message, 1_500)} Once that is mended, comment \`/plan resume\`. No attempt was spent.`,
        details: [command && output(command)],
      };
    }
  }
}

function implementationNeeds(stage: Implementation): Need[] {
  const blocked = namedWork(stage).flatMap(({ name, work }): Need[] => {
    if (work.state !== "blocked") return [];
    const details =
      work.cause === "attempts"
        ? [...attemptHistory(work.failed), ...keyError(work.failed, work.failedPush)]
        : failingOutput(work.failedPush);
    return [{ occasion: digest(work.subject, work.retries, work.cause), text: describeBlock(name, work), details }];
  });
  const doubts = stage.doubts.filter(({ acceptedBy }) => acceptedBy === null).map(doubtNeed);
  return [...blocked, ...verificationNeeds(stage), ...doubts, ...dismissalNeeds(stage)];
}

function verificationNeeds({ verification, approval }: Implementation): Need[] {
  const text = describeVerificationBlock(verification);
  if (text === null || !("verified" in verification)) return [];
  const repair = verification.state === "unrepaired" ? verification.work : null;
  const details = repair
    ? [...attemptHistory(repair.failed), ...keyError(repair.failed, verification.verified)]
    : failingOutput(verification.verified);
  return [
    { occasion: digest(approval.number, verification.state, verification.verified, repair?.retries), text, details },
  ];
}

/** The last diff, with the latest output that there is. `before` is what had failed when the attempts began. */
export function keyError(failed: FailedAttempt[], before: Verified | undefined): Part[] {
  if (failed.at(-1)?.failure.kind === "commands") return lastAttempt(failed);
  const earlier = failed.map(({ failure }) => failure).findLast((failure) => failure.kind === "commands");
  return [...failingOutput(earlier ?? before), ...lastAttempt(failed)];
}

export function failingOutput(ran: Pick<Verified, "runs"> | undefined): Part[] {
  return (ran?.runs ?? []).filter((run) => !passed(run)).map(output);
}

export function doubtNeed({ target, change }: Doubt): Need {
  const findings = weakenings(change).map(({ message }) => line(message));
  const what = change.taskId ?? `A ${change.assignment}`;
  const text = `${what} passed its commands, but may have weakened the tests. If the change is sound, comment \`/plan accept ${target}\`; if not, push a fix and then accept, or change the plan.`;
  return { occasion: change.patch.id, text: `${text}\n\n${bullets(findings)}`, details: [] };
}

function dismissalNeeds({ strayApprovals }: Implementation): Need[] {
  return strayApprovals.flatMap(({ reviewId, by, refusal }) => {
    if (refusal === null) return [];
    const text = `GitHub refused to dismiss the approval by ${named(by)}: ${line(refusal)} It would count as approval of the code, so this pull request stays a draft until someone dismisses it.`;
    return [{ occasion: `dismissal:${reviewId}`, text, details: [] }];
  });
}
