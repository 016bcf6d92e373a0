import { assess } from "../assess/assess.ts";
import { appRemovedPlan, reviewsAreOfCode, wasGiven } from "../assess/landing.ts";
import { type Feedback, isReviewBody, latestVersions } from "../feedback.ts";
import type { Round } from "../intent.ts";
import { wasMarkedReady } from "../run.ts";
import { type Facts, isImplementation, isSettled } from "../situation.ts";
import type { Review } from "../snapshot.ts";
import { tell, withIntent } from "./update.ts";

/** Sends feedback to the planner, to the implementer, or nowhere. `via` is the review that carried it, or `/plan`. */
export function absorbFeedback(facts: Facts, feedback: Feedback, via: Review["state"] | "command"): Facts {
  const { approval, planPath } = facts.run.intent;
  const ready = wasMarkedReady(facts);
  if (feedback.text === "") return facts;
  if (via === "approved") return ready ? facts : note(facts, feedback);
  if (!approval) return enqueue(facts, feedback);

  const onPlan = feedback.thread?.path === planPath && !appRemovedPlan(facts);
  const asksForChange = via === "changes_requested" || via === "command";
  if (onPlan || (asksForChange && !reviewsAreOfCode(facts))) return enqueue(facts, { ...feedback, aboutPlan: true });
  const needsAddress = reviewsAreOfCode(facts) && facts.snapshot.settingsFile.settings.followUps === "addressed";
  if (needsAddress && via !== "command") return facts;
  if (asksForChange || (feedback.thread && reviewsAreOfCode(facts))) return enqueue(facts, feedback);
  if (ready) return introducesThreads(facts, feedback) ? facts : pointToCommand(facts, feedback.by);
  return feedback.thread ? note(facts, feedback) : pointToCommand(note(facts, feedback), feedback.by);
}

function introducesThreads({ snapshot }: Facts, { source }: Feedback): boolean {
  const comments = snapshot.pull?.threads.flatMap((thread) => thread.comments) ?? [];
  return comments.some(({ reviewId }) => source === `review:${reviewId}`);
}

/** A bot reviews each new commit, so a second round for it could go on for ever. */
export function absorbBotFeedback(facts: Facts, feedback: Feedback): Facts {
  const { approval, rounds } = facts.run.intent;
  const hadItsRound = rounds.some((round) => round.feedback.some(({ by }) => by === feedback.by));
  return approval && !hadItsRound && feedback.text !== "" ? enqueue(facts, feedback) : facts;
}

export function pointToCommand(facts: Facts, login: string): Facts {
  return tell(facts, { topic: "pointer", to: [login] }, { kind: "pointer" });
}

function enqueue(facts: Facts, feedback: Feedback): Facts {
  return withIntent(facts, { waiting: latestVersions([...facts.run.intent.waiting, feedback], facts.inbox.seen) });
}

function note(facts: Facts, feedback: Feedback): Facts {
  return withIntent(facts, { notes: latestVersions([...facts.run.intent.notes, feedback], facts.inbox.seen) });
}

/** Once the tasks are settled, notes that none of them saw become a follow-up. */
export function followUpMissedNotes(facts: Facts): Facts {
  const { notes, waiting } = facts.run.intent;
  // A review's body is mostly "Looks good", which is not worth a commit's round trip. Its reply says that it went unseen.
  const missed = notes.filter((note) => !isReviewBody(note) && !wasGiven(facts, note));
  if (missed.length === 0) return facts;
  const { stage } = assess(facts);
  if (!isImplementation(stage) || !stage.tasks.every(({ work }) => isSettled(work))) return facts;
  return withIntent(facts, {
    notes: notes.filter((note) => !missed.includes(note)),
    waiting: [...missed.map((note): Feedback => ({ ...note, missedNote: true })), ...waiting],
  });
}

/** The feedback that waits becomes one round, as soon as no other is under way. What does not fit makes the next. */
export function openRoundIfDue(facts: Facts): Facts {
  const { waiting } = facts.run.intent;
  if (waiting.length === 0) return facts;
  const { stage } = assess(facts);
  if (!isImplementation(stage)) return stage.phase === "in_review" ? takeRound(facts, "revision", waiting) : facts;
  const [forPlanner, forImplementer] = [
    waiting.filter((each) => each.aboutPlan),
    waiting.filter((each) => !each.aboutPlan),
  ];
  const revised = stage.revising ? facts : takeRound(facts, "revision", forPlanner);
  return stage.followUps.every(({ work }) => isSettled(work))
    ? takeRound(revised, "follow-up", forImplementer)
    : revised;
}

function takeRound(facts: Facts, kind: Round["kind"], feedback: Feedback[]): Facts {
  const taken = feedback.slice(0, roundSize(feedback));
  if (taken.length === 0) return facts;
  const waiting = facts.run.intent.waiting.filter((each) => !taken.includes(each));
  return withIntent(openRound(facts, kind, taken), { waiting });
}

export function openRound(facts: Facts, kind: Round["kind"], feedback: Feedback[]): Facts {
  const { rounds, approval } = facts.run.intent;
  const number = (rounds.at(-1)?.number ?? 0) + 1;
  return withIntent(facts, {
    rounds: [...rounds, { number, kind, feedback, ...(approval && { approval: approval.number }) }],
  });
}

const MAX_FEEDBACK_PER_ROUND = 300;

const MAX_ROUND_CHARACTERS = 300_000;

/** How many of the pieces that wait fit into one round. The first always does. */
export function roundSize(waiting: Feedback[]): number {
  let characters = 0;
  const tooMuch = waiting.findIndex(({ text, thread }, index) => {
    characters += [text, thread?.lines?.text, ...(thread?.earlier ?? []).map((remark) => remark.text)].join("").length;
    return index === MAX_FEEDBACK_PER_ROUND || (index > 0 && characters > MAX_ROUND_CHARACTERS);
  });
  return tooMuch === -1 ? waiting.length : tooMuch;
}
