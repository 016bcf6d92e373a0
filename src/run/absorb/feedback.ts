import { assess } from "../assess/assess.ts";
import { wasGiven } from "../assess/landing.ts";
import { type Feedback, isReviewBody, latestVersions } from "../feedback.ts";
import type { Round } from "../intent.ts";
import { wasMarkedReady } from "../run.ts";
import { type Facts, isImplementation, isSettled } from "../situation.ts";
import type { Review } from "../snapshot.ts";
import { appRemovedPlan, returnToReview, reviewsAreOfCode } from "./approval.ts";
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
  if (onPlan || (asksForChange && !reviewsAreOfCode(facts))) {
    return enqueue(returnToReview(facts, "feedback"), feedback);
  }
  if (asksForChange) return enqueue(facts, feedback);
  return ready ? facts : pointToCommand(note(facts, feedback), feedback.by);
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
  const followUp = isImplementation(stage) && stage.followUps.every(({ work }) => isSettled(work));
  if (!followUp && stage.phase !== "in_review") return facts;
  const size = roundSize(waiting);
  const opened = openRound(facts, followUp ? "follow-up" : "revision", waiting.slice(0, size));
  return withIntent(opened, { waiting: waiting.slice(size) });
}

export function openRound(facts: Facts, kind: Round["kind"], feedback: Feedback[]): Facts {
  const { rounds } = facts.run.intent;
  const number = (rounds.at(-1)?.number ?? 0) + 1;
  return withIntent(facts, { rounds: [...rounds, { number, kind, feedback }] });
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
