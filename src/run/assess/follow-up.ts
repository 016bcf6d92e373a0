import type { PlannedFile } from "../../plan/plan.ts";
import { digest } from "../../text/digest.ts";
import { visibleText } from "../../text/visible-text.ts";
import { addressedToApp } from "../address.ts";
import { commitMessage } from "../commit-messages.ts";
import { type Feedback, isFromBot } from "../feedback.ts";
import { threadBefore } from "../inputs.ts";
import type { Round } from "../intent.ts";
import { compareTimes } from "../issue.ts";
import type { Assignment } from "../job.ts";
import { choiceSubject } from "../keys.ts";
import { type Approved, choicesAbout, isSettled, type Work } from "../situation.ts";
import type { Comment } from "../snapshot.ts";
import { assessAttempts } from "./attempts.ts";
import type { Scope } from "./verification.ts";

const MAX_THREADS = 30;
const MAX_COMMENTS = 10;

/** A change that was asked of the finished code. It may also touch the files that people commented on. */
export function assessFollowUp(facts: Approved, round: Round, scope: Scope, mayStart: boolean): Work {
  const { feedback } = round;
  const subject = digest("follow-up", round.number, ...feedback.map(({ key }) => key));
  const commented = feedback.flatMap((each): PlannedFile[] =>
    each.thread && !isFromBot(each) ? [{ action: "edit", path: each.thread.path }] : [],
  );
  const isLatest = facts.run.intent.rounds.findLast(({ kind }) => kind === "follow-up") === round;
  const work = assessAttempts(facts, {
    subject,
    choices: choiceSubject(facts.approval, subject),
    assignment: { kind: "follow-up", feedback, ...(isLatest && { discussion: discussionBeside(facts, feedback) }) },
    files: [...scope.files, ...commented],
    commands: scope.commands,
    commitMessage: commitMessage(facts, "followUp"),
  });
  if (isSettled(work)) return work;

  const common = { subject: work.subject, retries: work.retries, failed: work.failed };
  const [skip] = choicesAbout(facts, work.subject, "skip");
  if (skip) return { ...common, state: "skipped", by: skip.by, reason: skip.reason, through: null };
  return mayStart ? work : { ...common, state: "waiting", on: [] };
}

type Discussion = Extract<Assignment, { kind: "follow-up" }>["discussion"];

/** The other open threads and the latest comments. Anyone can write on a public repository, so outsiders are left out. */
function discussionBeside({ run, snapshot: { pull, appName } }: Approved, feedback: Feedback[]): Discussion {
  const { planPath, observed } = run.intent;
  const isMaintainers = ({ from, by }: Comment): boolean => from === "person" && !!observed.maintainers?.includes(by);
  const threads = (pull?.threads ?? [])
    .filter(
      ({ id, resolved, path }) => !resolved && path !== planPath && !feedback.some(({ thread }) => thread?.id === id),
    )
    .map((thread) => ({
      ...thread,
      comments: thread.comments.filter((each) => each.from !== "person" || isMaintainers(each)),
    }))
    .filter(({ comments }) => comments.length > 0);
  const sources = new Set(feedback.map(({ source }) => source));
  const comments = [
    ...(pull?.comments ?? []).filter(({ id }) => !sources.has(`comment:${id}`)),
    ...(pull?.reviews ?? []).filter(({ id }) => !sources.has(`review:${id}`)),
  ]
    // What addressed the app has had its answer.
    .filter((each) => isMaintainers(each) && each.body.trim() !== "" && !addressedToApp(each.body, appName))
    .sort((a, b) => compareTimes(a.createdAt, b.createdAt));
  return {
    threads: threads.slice(-MAX_THREADS).map((thread) => threadBefore(thread, thread.comments.length)),
    comments: comments.slice(-MAX_COMMENTS).map(({ by, body }) => ({ by, text: visibleText(body).trim() })),
  };
}
