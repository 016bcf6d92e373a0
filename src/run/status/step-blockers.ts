import type { Finding } from "../../proof/finding.ts";
import { outOfReach } from "../../proof/judge-change.ts";
import { digest } from "../../text/digest.ts";
import { code, list, type Optional, quote, sentences, series, type Text, t } from "../../text/rich-text.ts";
import { counted, listed, short } from "../../text/wording.ts";
import { verificationMentionKey } from "../keys.ts";
import {
  FOLLOW_UP,
  type Implementation,
  namedWork,
  unrepairedDefects,
  VERIFICATION,
  type Work,
  type WorkIn,
} from "../situation.ts";
import type { Blocker, Move } from "../status.ts";
import { blocker } from "./blockers.ts";
import { attemptHistory, describeFailure, failedCommands, failingOutput, latestFailure } from "./evidence.ts";
import { upkeepBlockers } from "./upkeep.ts";

/** What holds up the steps of an approved plan, the most important first. */
export function stepBlockers(stage: Implementation): Blocker[] {
  return [
    ...objectionBlockers(stage),
    ...namedWork({ ...stage, merge: null, ci: null }).flatMap(({ name, work }) =>
      work.state === "blocked" ? workBlocker(name, work) : [],
    ),
    ...upkeepBlockers(stage),
    ...verificationBlockers(stage),
    ...reviewBlockers(stage),
    ...doubtBlockers(stage),
    ...dismissalBlockers(stage),
  ];
}

function objectionBlockers({ objectors, revising }: Implementation): Blocker[] {
  if (objectors.length === 0 || revising) return [];
  return [
    blocker({
      kind: "changes-requested",
      title: "On hold: changes were requested",
      cause: t`${series(objectors)} requested changes, so nothing is committed. The plan is as it was approved.`,
      advice: t`They must approve, or their review must be dismissed.`,
    }),
  ];
}

function movesOn(target: string, ...verbs: Optional<Move["verb"]>[]): Move[] {
  return verbs.flatMap((verb) => (verb ? { verb, target } : []));
}

function workBlocker(name: string, work: WorkIn<"blocked">): Blocker {
  const [retry, skip] = [code(`/plan retry ${name}`), code(`/plan skip ${name}`)];
  const because = (title: string, cause: Text, advice: Text): Blocker =>
    blocker({
      kind: work.cause,
      step: name,
      title: `Blocked: ${name} ${title}`,
      cause: sentences(cause, describeFailedPush(work)),
      evidence:
        work.cause === "attempts"
          ? [...attemptHistory(work.failed), ...latestFailure(work.failed, work.failedPush)]
          : failingOutput(work.failedPush?.runs),
      moves: movesOn(name, "retry", "skip", work.earlierWork && "accept"),
      advice,
      mentionKey: digest(work.subject, work.retries, work.cause),
    });
  const doByHand = t`Push ${work.failedPush ? t`a fix` : t`the task's changes yourself`} and comment ${retry} to have that verified, or ${skip}.`;
  const buildAgain = t`Comment ${retry} to build it again, or ${skip}.`;
  switch (work.cause) {
    case "attempts": {
      const last = work.failed.at(-1);
      const advice = sentences(
        t`Comment ${code(`/plan retry ${name} <hint>`)}${name !== FOLLOW_UP && t` (a fix that you push first is verified first)`} or ${skip}, or change the plan.`,
        work.earlierWork &&
          t`If the code from the earlier plan already does it, ${code(`/plan accept ${name}`)} verifies that.`,
      );
      return because(
        "failed three times",
        t`${name} failed three times: ${last && describeFailure(last.failure)}`,
        advice,
      );
    }
    case "undone": {
      const cause = t`${name} was undone by a later commit: none of the files that it changed differs from the base any more.`;
      return because("was undone by a later commit", cause, buildAgain);
    }
    case "workflow":
      return because(
        "needs a workflow change by hand",
        t`${name} changes a workflow file, which the app may not push.`,
        doByHand,
      );
    case "unsupported": {
      const reasons = work.paths.map((path) => outOfReach(path).message).join(" ");
      return because("must be done by hand", t`${name} was not started. ${reasons}`, doByHand);
    }
    default:
      return because("is no longer on the branch", t`${name}'s commit is no longer on the branch.`, buildAgain);
  }
}

export function describeFailedPush({ failedPush }: Work): Optional<Text> {
  return failedPush && t`On what was pushed (${short(failedPush.commit)}), ${failedCommands(failedPush.runs)} failed.`;
}

export function verificationBlockers({ verification, approval }: Implementation): Blocker[] {
  if (!("verified" in verification) || verification.state === "passed" || verification.state === "repairing") return [];
  const { state, verified } = verification;
  const repair = state === "unrepaired" ? verification.work : null;
  const retry = code(`/plan retry ${VERIFICATION} <hint>`);
  const because = (cause: Text, advice: Text): Blocker =>
    blocker({
      kind: state,
      step: VERIFICATION,
      title: "Blocked: the last verification failed",
      cause,
      evidence: repair
        ? [...attemptHistory(repair.failed), ...latestFailure(repair.failed, verified)]
        : failingOutput(verified.runs),
      moves: movesOn(VERIFICATION, "retry", state === "fails-on-base" && "accept"),
      advice,
      mentionKey: verificationMentionKey(approval.number, state, verified, repair?.retries ?? null),
    });
  const failed = failedCommands(state === "fails-on-base" ? verification.failures : verified.runs);
  switch (state) {
    case "fails-on-base": {
      const advice = t`Comment \`/plan accept\` to go on without it, or ${retry} to have it repaired.`;
      const title = "Waiting for a maintainer to accept a failure that the base has";
      return [{ ...because(t`${failed} failed, and fails on the base too.`, advice), title }];
    }
    case "failed":
      return [
        because(
          t`${failed} failed after the push of ${short(verified.commit)}.`,
          t`Push a fix, or comment ${retry} to have it repaired.`,
        ),
      ];
    case "unrepaired":
      return [
        because(
          t`${failed} failed on a clean checkout, and was not repaired.`,
          t`Push a fix, comment ${retry}, or change the plan.`,
        ),
      ];
  }
}

function doubtBlockers({ doubts }: Implementation): Blocker[] {
  const open = doubts.filter(({ acceptedBy }) => acceptedBy === null);
  const title = `Waiting for a maintainer to accept ${listed([...new Set(open.map(({ step }) => step))], 3)}`;
  return open.map(({ step, change, findings, runs }) => {
    const accepted = series([...new Set(findings.map(({ kind }) => whatIsAccepted[kind] ?? "weaker tests"))]);
    return blocker({
      kind: "weakened",
      step,
      title,
      cause: t`${change.taskId ?? kindsOfChange[change.assignment] ?? "A repair"} passed its commands, but they may not prove it.`,
      details: list(findings.map(({ message }) => quote(message))),
      evidence: failingOutput(runs),
      moves: movesOn(step, "accept"),
      advice: t`Comment ${code(`/plan accept ${step}`)} to accept ${accepted}. Otherwise push a fix and then accept, or change the plan.`,
      mentionKey: change.patch.id,
    });
  });
}

const kindsOfChange: Record<string, string> = { "follow-up": "A follow-up", conflict: "A merge of the base" };

const whatIsAccepted: Partial<Record<Finding["kind"], string>> = {
  broken: "this change of behaviour",
  untested: "tests that caught no fault",
};

function reviewBlockers(stage: Implementation): Blocker[] {
  const repair = unrepairedDefects(stage);
  if (!repair || stage.review.state !== "done") return [];
  const { defects } = stage.review;
  return [
    blocker({
      kind: "defects",
      step: VERIFICATION,
      title: "Blocked: the review found a defect that was not repaired",
      cause: t`The review proved ${counted(defects.length, "defect")}, and three attempts at a repair failed.`,
      details: list(defects.map(({ text }) => quote(text, 1_000))),
      evidence: [...failingOutput(defects.map(({ run }) => run)), ...attemptHistory(repair.failed)],
      moves: movesOn(VERIFICATION, "retry", "accept"),
      advice: t`Comment ${code(`/plan retry ${VERIFICATION} <hint>`)}, or ${code(`/plan accept ${VERIFICATION}`)} to go on without that repair.`,
      mentionKey: digest(repair.subject, repair.retries),
    }),
  ];
}

function dismissalBlockers({ approvalsToDismiss }: Implementation): Blocker[] {
  return approvalsToDismiss.flatMap(({ reviewId, by, refusal }) =>
    refusal === null
      ? []
      : blocker({
          kind: "dismissal-refused",
          title: "Blocked: an approval could not be dismissed",
          cause: t`GitHub refused to dismiss the approval by ${by}: ${refusal}`,
          advice: t`It would count as approval of the code, so this pull request stays a draft until someone dismisses it.`,
          mentionKey: `dismissal:${reviewId}`,
        }),
  );
}
