import { settingsPath } from "../../config/settings.ts";
import { digest } from "../../text/digest.ts";
import {
  type Block,
  code,
  joined,
  list,
  paragraphs,
  quote,
  sentences,
  series,
  type Text,
  t,
} from "../../text/rich-text.ts";
import { counted } from "../../text/wording.ts";
import { allowedApprovers, countedApprovers, isDiscountedAsStarter, missingOwners } from "../approvers.ts";
import type { Job } from "../job.ts";
import { markReadyKey, openPullKey, settingsMentionKey } from "../keys.ts";
import { faultOf } from "../run.ts";
import { approversOf, type Facts, type InReview, objectorsOf } from "../situation.ts";
import type { Blocker, Move } from "../status.ts";
import { failingOutput } from "./evidence.ts";

// What holds up a whole run. For what holds up one step, see step-blockers.ts.

export function blocker(fields: Pick<Blocker, "kind" | "title" | "cause"> & Partial<Blocker>): Blocker {
  return { step: null, details: [], evidence: [], moves: [], advice: [], mentionKey: null, ...fields };
}

export function causeAndAdvice({ cause, advice }: Blocker): Text {
  return sentences(cause, advice);
}

export function describeBlocker(each: Blocker): Block[] {
  return [...paragraphs(causeAndAdvice(each)), ...each.details];
}

const resume: Move[] = [{ verb: "resume", target: null }];

/** What keeps every job from running. */
export function pauseOf({ run, snapshot, effectsDone }: Facts): Blocker | null {
  const { stoppedBy, pull, approval, resumes, branch } = run.intent;
  if (stoppedBy) {
    return blocker({
      kind: "stopped",
      title: "Stopped",
      cause: t`${stoppedBy} stopped this run.`,
      moves: resume,
      advice: t`Comment \`/plan resume\` to go on.`,
    });
  }
  // Going on with defaults could drop a rule that the file was meant to set, such as a second approval.
  const { problems } = snapshot.settingsFile;
  if (problems.length > 0) {
    return blocker({
      kind: "settings",
      title: "Blocked: the settings file has problems",
      cause: t`${code(settingsPath)} has problems.`,
      details: list(problems.map(({ line, message }) => t`Line ${line}: ${message}`)),
      advice: t`The run goes on by itself once they are mended on the default branch.`,
      mentionKey: settingsMentionKey(problems),
    });
  }
  const notOpened = pull === null && effectsDone.get(openPullKey(run));
  if (notOpened) {
    return blocker({
      kind: "pull-refused",
      title: "Blocked: GitHub refused the pull request",
      cause: t`GitHub refused to open the pull request: ${notOpened} The plan is on the branch ${code(branch)}.`,
      moves: resume,
      advice: t`Comment \`/plan resume\` to try again.`,
      mentionKey: `pull-refused:${resumes}`,
    });
  }
  const staysDraft = approval && snapshot.pull?.draft && effectsDone.get(markReadyKey(run, approval.number, true));
  if (!staysDraft) return null;
  return blocker({
    kind: "ready-refused",
    title: "Verified, but still a draft",
    cause: t`The work is verified, but GitHub refused to mark this pull request ready: ${staysDraft}`,
    moves: resume,
    advice: t`Mark it ready yourself, or comment \`/plan resume\` to try again.`,
    mentionKey: `ready-refused:${resumes}`,
  });
}

/** The first fault among the jobs that are due. It holds up only its own job. */
export function faultAmong({ run }: Facts, due: Job[]): Blocker | null {
  const [fault] = due.flatMap(({ key }) => faultOf(run, key) ?? []);
  if (!fault) return null;
  const taskSetup = run.intent.approval?.plan.tasks.flatMap(({ setup }) => setup) ?? [];
  return blocker({
    kind: fault.command && taskSetup.includes(fault.command.command) ? "task-setup" : "fault",
    title: "Blocked: a job could not run",
    cause: quote(fault.message, 1_500),
    evidence: failingOutput(fault.command ? [fault.command] : []),
    moves: resume,
    advice: t`Once that is mended, comment \`/plan resume\`. No attempt was spent.`,
    mentionKey: digest(run.intent.resumes, fault.message),
  });
}

export const questionsBlocker = blocker({
  kind: "questions",
  title: "Waiting for an answer",
  cause: t`The planner cannot write a sensible plan without an answer to its questions below.`,
  advice: t`A maintainer's reply on this issue continues the run.`,
});

/** Everything that keeps the plan at the head from counting as approved. With none, implementation starts. */
export function approvalBlockers(facts: Facts): Blocker[] {
  const { branch, settingsFile } = facts.snapshot;
  const errors = branch?.plan?.problems.filter(({ severity }) => severity === "error").length ?? 0;
  const [approvers, unconfirmed, objectors] = [
    countedApprovers(facts),
    approversOf(facts, "unconfirmed"),
    objectorsOf(facts),
  ];
  const needed = settingsFile.settings.approvals;
  const title = reviewTitle(facts);
  const [whoMay, owners] = [whoMayApprove(facts), missingOwners(facts)];
  return [
    !branch?.plan &&
      blocker({
        kind: "no-plan",
        title,
        cause: t`The plan file is missing from the branch.`,
        advice: t`Restore it, or comment \`/plan <text>\` to have it written again.`,
      }),
    errors > 0 &&
      blocker({
        kind: "lint",
        title,
        cause: t`The plan has ${counted(errors, "error")}, marked on its lines by the \`planfirst\` check.`,
        advice: t`Edit the file or comment on it, then approve the mended plan.`,
      }),
    settingsFile.problems.length > 0 &&
      blocker({
        kind: "settings",
        title,
        cause: t`${code(settingsPath)} has problems, listed in the status comment.`,
        advice: t`Mend them on the default branch.`,
      }),
    objectors.length > 0 &&
      blocker({
        kind: "changes-requested",
        title,
        cause: t`${series(objectors)} requested changes.`,
        advice: t`They must approve, or their review must be dismissed.`,
      }),
    approvers.length < needed &&
      blocker({
        kind: needed === 1 && unconfirmed.length === 0 && whoMay.length === 0 ? "approval" : "quorum",
        title,
        cause: sentences(
          t`The plan has ${approvers.length} of ${counted(needed, "approval")}${approvers.length > 0 && t` (${series(approvers)})`}; ${counted(needed - approvers.length, "more maintainer")} must approve.`,
          whoMay,
          unconfirmed.length > 0 &&
            t`It changed around the time that ${series(unconfirmed)} approved, and GitHub has not said which version was read, so that approval must be given again.`,
        ),
        advice:
          whoMay.length > 0
            ? t`If nobody can give it, change \`approvers\` or \`selfApproval\` in ${code(settingsPath)}.`
            : [],
      }),
    owners?.length !== 0 &&
      blocker({
        kind: "owners",
        title,
        cause: owners
          ? t`Planned files still need the approval of a code owner: ${joined(t`; `, owners.slice(0, 10).map(oneOf))}.`
          : t`The app is looking up who owns the planned files.`,
      }),
  ].filter((each) => each !== false);
}

/** Empty if any maintainer may. */
function whoMayApprove(facts: Facts): Text {
  const [allowed, starter] = [allowedApprovers(facts), facts.run.intent.request.by];
  return sentences(
    allowed.length > 0 && t`Only an approval by ${oneOf(allowed)} counts.`,
    isDiscountedAsStarter(facts, starter) && t`${starter} started this run, so their own approval does not count.`,
  );
}

function oneOf(handles: string[]): Text {
  return joined(t` or `, handles.slice(0, 20).map(code));
}

export function reviewBlockers(facts: Facts, { plannerFailure }: InReview): Blocker[] {
  const title = reviewTitle(facts);
  const failed = blocker({
    kind: "planner-failed",
    title,
    cause: t`The planner did not finish. ${quote(plannerFailure ?? "", 1_500)}`,
    moves: [
      { verb: "retry", target: null },
      { verb: "quit", target: null },
    ],
    advice: t`Comment \`/plan retry\` to try again, give feedback, edit the plan by hand, or \`/plan quit\`.`,
  });
  const review = blocker({
    kind: "review",
    title,
    cause: [],
    advice: t`Comment on the plan's lines to change it, approve this pull request to start the work, or close it.`,
  });
  return [
    ...(plannerFailure === null ? [] : [failed]),
    ...(facts.snapshot.branch?.plan?.plan ? [review] : []),
    // One approval is what every plan waits for, and needs no explaining.
    ...approvalBlockers(facts).filter(({ kind }) => kind !== "approval"),
  ];
}

export function reviewTitle({ snapshot }: Facts): string {
  return snapshot.branch?.plan?.plan ? "Waiting for review of the plan" : "The plan needs mending";
}
