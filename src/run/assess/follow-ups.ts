import type { PlannedFile } from "../../plan/plan.ts";
import { digest } from "../../text/digest.ts";
import { followUpCommitMessage } from "../commit-messages.ts";
import type { Round } from "../intent.ts";
import type { Work } from "../situation.ts";
import { type Approved, choiceSubject, choicesAbout } from "./approved.ts";
import { assessAttempts } from "./attempts.ts";
import type { Scope } from "./verification.ts";

/** A change that people asked of the finished code. It may also touch the files that they commented on. */
export function assessFollowUp(facts: Approved, round: Round, scope: Scope, mayStart: boolean): Work {
  const { feedback } = round;
  const subject = digest("follow-up", round.number, ...feedback.map(({ key }) => key));
  const commented = feedback.flatMap(({ thread }): PlannedFile[] =>
    thread ? [{ action: "edit", path: thread.path }] : [],
  );
  const work = assessAttempts(facts, {
    subject,
    choices: choiceSubject(facts.approval, subject),
    assignment: { kind: "follow-up", feedback },
    files: [...scope.files, ...commented],
    commands: scope.commands,
    commitMessage: followUpCommitMessage,
  });
  if (isSettled(work)) return work;

  const common = { subject: work.subject, retries: work.retries, failed: work.failed };
  const [skip] = choicesAbout(facts, work.subject, "skip");
  if (skip) return { ...common, state: "skipped", by: skip.by, reason: skip.reason, through: null };
  return mayStart ? work : { ...common, state: "waiting", on: [] };
}

export function isSettled(work: Work): boolean {
  return work.state === "verified" || work.state === "answered" || work.state === "skipped";
}
