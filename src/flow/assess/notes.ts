import type { Feedback } from "../../core/feedback.ts";
import { resultsOf } from "../../core/run.ts";
import type { Facts } from "../../core/situation.ts";
import { landingOf } from "./landing.ts";

/** Whether a task that landed had this note. One that comes after the last task has started reaches none. */
export function wasGiven(facts: Facts, note: Feedback): boolean {
  return resultsOf(facts.run, "changed").some(
    ({ notes, patch }) => notes.includes(note.key) && landingOf(facts, patch.id),
  );
}
