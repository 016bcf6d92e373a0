import { neverStarted } from "../../proof/test-output.ts";
import { digest } from "../../text/digest.ts";
import { passed } from "../command-result.ts";
import { commitMessage } from "../commit-messages.ts";
import { type Defect, type ReviewJob, verifyJob } from "../job.ts";
import { choiceSubject, jobKey } from "../keys.ts";
import type { Patch, Reviewed, Verified } from "../result.ts";
import { faultOf, resultOf, resultsOf } from "../run.ts";
import { type Approved, choicesAbout, type Implementation, isSettled, type Review } from "../situation.ts";
import { assessAttempts, memoryOf } from "./attempts.ts";
import { type Scope, summaryOf } from "./verification.ts";

/** `built`: all work is on the branch. `verified`: and its last verification has passed. */
type Readiness = { built: boolean; verified: boolean };

/** One review for each approval: the model's claims, the app's own run of their commands, and one repair. */
export function assessReview(facts: Approved, scope: Scope, { built, verified }: Readiness): Review {
  const key = jobKey(facts, "review", facts.approval.number);
  const failure = faultOf(facts.run, key)?.message;
  const reviewed: Reviewed | undefined =
    resultOf(facts.run, key, "reviewed") ??
    (failure ? { kind: "reviewed", defects: [], tests: null, failure } : undefined);
  if (!reviewed) {
    // Work that was finished without a review, such as by an earlier release, is not reopened for one.
    if (facts.snapshot.settingsFile.settings.review === false || summaryOf(facts)) return { state: "off" };
    return built ? { state: "running", job: reviewJob(facts, scope, key) } : { state: "waiting" };
  }
  const { tests, defects: claims } = reviewed;
  const nothingProven: Review = { state: "done", reviewed, defects: [], repair: null, acceptedBy: null };
  if (!tests) return nothingProven;

  const subject = digest("review", key);
  const trials = resultsOf(facts.run, "verified").filter(({ change }) => change === tests.id);
  const trialKey = jobKey(facts, "verify", tests.id, facts.branch.head);
  const isDecided =
    summaryOf(facts) !== null || resultsOf(facts.run, "changed").some((change) => change.subject === subject);
  const trial = isDecided ? trials.at(-1) : resultOf(facts.run, trialKey, "verified");
  if (!trial) {
    if (isDecided || resultOf(facts.run, trialKey, "conflict") || faultOf(facts.run, trialKey)) return nothingProven;
    const commands = [...new Set(claims.flatMap(({ command }) => command || []))];
    const job = verifyJob({ key: trialKey, commit: facts.branch.head, patch: tests, commands });
    return verified ? { state: "running", job } : { state: "waiting" };
  }
  const defects = provenBy(trial, reviewed);
  if (defects.length === 0) return nothingProven;
  return assessRepair(facts, scope, { subject, tests, reviewed, defects }, verified);
}

function provenBy({ runs }: Verified, { defects }: Reviewed): Defect[] {
  return defects.flatMap(({ text, command }) => {
    const run = runs.find((each) => each.command === command);
    return run && !passed(run) && !neverStarted(run) ? [{ text, run }] : [];
  });
}

type Proven = { subject: string; tests: Patch; reviewed: Reviewed; defects: Defect[] };

function assessRepair(
  facts: Approved,
  scope: Scope,
  { subject, tests, reviewed, defects }: Proven,
  mayRun: boolean,
): Review {
  const repair = assessAttempts(facts, {
    subject,
    choices: choiceSubject(facts.approval, subject),
    assignment: { kind: "defects", defects, tests },
    files: scope.files,
    commands: scope.commands,
    commitMessage: commitMessage(facts, "review"),
  });
  const acceptedBy = choicesAbout(facts, repair.subject, "accept")[0]?.by ?? null;
  if (repair.state === "running" && !mayRun) return { state: "waiting" };
  return { state: "done", reviewed, defects, repair, acceptedBy };
}

function reviewJob(facts: Approved, scope: Scope, key: string): ReviewJob {
  const { run, approval, branch } = facts;
  const { request, notes, rounds, planPath } = run.intent;
  const followUps = rounds.flatMap(({ kind, feedback }) => (kind === "follow-up" ? feedback : []));
  return {
    kind: "review",
    key,
    commit: branch.head,
    base: branch.mergeBase,
    issue: request.terminal ? null : request.issue,
    linked: run.intent.linked,
    planPath,
    planText: approval.planText,
    notes: [...notes, ...followUps].map(({ by, text }) => ({ by, text })),
    memory: memoryOf(facts),
    skipped: approval.plan.tasks.flatMap(({ id }) => (scope.tasks.some((task) => task.id === id) ? [] : id)),
    commands: scope.commands,
  };
}

/** Whether the review leaves nothing to do or to decide. */
export function isReviewed({ review }: Pick<Implementation, "review">): boolean {
  if (review.state !== "done") return review.state === "off";
  return review.repair === null || isSettled(review.repair) || review.acceptedBy !== null;
}
