import { commandSubject, verificationSubject } from "../assess/approved.ts";
import { isSettled } from "../assess/follow-ups.ts";
import type { Button } from "../check.ts";
import type { Choice } from "../intent.ts";
import type { Login } from "../issue.ts";
import type { CommandRefusal } from "../notice.ts";
import { type Implementation, type NamedWork, namedWork, VERIFICATION } from "../situation.ts";

/** `paused`: a stop or a fault holds up the work that is under way. */
export type Wish = { verb: Button; target: string | null; remark: string; by: Login; head: string; paused?: boolean };

/** What a retry, skip or accept comes to, from a command or a button alike. */
export function choicesFor(stage: Implementation, wish: Wish): Choice[] | CommandRefusal {
  const { verb, target } = wish;
  const all = namedWork(stage);
  if (target !== null && target !== VERIFICATION && !all.some(({ name }) => name === target)) {
    return { kind: "unknown-task", target, known: all.map(({ name }) => name) };
  }
  const meant = all.filter(({ name }) => target === null || name === target);
  if (verb === "skip") return skips(all, wish);

  const choices = verb === "retry" ? retries(stage, meant, wish) : acceptances(stage, meant, wish);
  return choices.length > 0 ? choices : { kind: "nothing-to", verb, target };
}

function skips(all: NamedWork[], { target, remark, by }: Wish): Choice[] | CommandRefusal {
  const named = all.find(({ name }) => name === target);
  if (!named) {
    return { kind: "skip-what", open: all.filter(({ work }) => !isSettled(work)).map(({ name }) => name) };
  }
  // A task that is skipped only with another may be named too, as in `/plan skip T1, T3`.
  const skippedWithAnother = named.work.state === "skipped" && named.work.through !== null;
  if (isSettled(named.work) && !skippedWithAnother) return { kind: "nothing-to", verb: "skip", target };
  return [{ kind: "skip", subject: named.work.subject, reason: remark, by }];
}

function retries(stage: Implementation, meant: NamedWork[], { target, remark, by, head, paused }: Wish): Choice[] {
  const retry = (subject: string): Choice => ({
    kind: "retry",
    subject,
    hint: remark,
    head,
    by,
    countEarlierWork: false,
  });
  // Paused work just goes on, unless there is a hint for it, which only new attempts can take.
  const takesHint = paused && target !== null && remark !== "";
  const again = meant.filter(({ work }) => work.state === "blocked" || (takesHint && !isSettled(work)));
  if (again.length > 0) return again.map(({ work }) => retry(work.subject));

  // Running a verified task again means running its commands again, and the last verification holds them all.
  const ran = ["passed", "failed", "fails-on-base", "unrepaired"].includes(stage.verification.state);
  const isHintForNothing = remark !== "" && stage.verification.state === "passed";
  const skipped = target !== null && meant.some(({ work }) => work.state === "skipped");
  return ran && !isHintForNothing && !skipped ? [retry(verificationSubject(stage.approval, head))] : [];
}

function acceptances(stage: Implementation, meant: NamedWork[], { target, by, head }: Wish): Choice[] {
  const { doubts, verification, approval } = stage;
  const subjects = doubts
    .filter((doubt) => doubt.acceptedBy === null && (target === null || doubt.target === target))
    .map(({ change }) => change.patch.id);
  if (verification.state === "fails-on-base" && (target === null || target === VERIFICATION)) {
    subjects.push(...verification.failures.map(({ command }) => commandSubject(approval, command)));
  }
  // The plan changed, and the code from before may already meet it. Its commands are still run.
  const doneBefore = meant.filter(({ work }) => work.state === "blocked" && work.earlierWork);
  return [
    ...subjects.map((subject): Choice => ({ kind: "accept", subject, by })),
    ...doneBefore.map(
      ({ work }): Choice => ({ kind: "retry", subject: work.subject, hint: "", head, by, countEarlierWork: true }),
    ),
  ];
}
