import { visibleText } from "../text/visible-text.ts";
import type { Feedback } from "./feedback.ts";
import type { Intent } from "./intent.ts";
import type { StartRefusal } from "./notice.ts";

/** Over four of the longest issues that GitHub takes. The planner's assignment is never compacted, so it must fit. */
const MAX_REQUEST_CHARACTERS = 300_000;

const MAX_FEEDBACK_PER_ROUND = 300;
const MAX_ROUND_CHARACTERS = 300_000;

/** Null unless the planner would be given more of the issue than the limit. */
export function tooMuchText({ request: { issue, command }, comments }: Intent): StartRefusal | null {
  const remarks = comments.map(({ text }) => text);
  const characters = total([issue.title, visibleText(issue.body), command?.constraints ?? "", ...remarks]);
  const limit = MAX_REQUEST_CHARACTERS;
  return characters > limit ? { kind: "too-much-text", characters, limit } : null;
}

/** How many of the pieces that wait fit into one round. The first always does. */
export function roundSize(waiting: Feedback[]): number {
  let characters = 0;
  const tooMuch = waiting.findIndex(({ text, thread }, index) => {
    characters += total([text, thread?.lines?.text ?? "", ...(thread?.earlier ?? []).map((remark) => remark.text)]);
    return index === MAX_FEEDBACK_PER_ROUND || (index > 0 && characters > MAX_ROUND_CHARACTERS);
  });
  return tooMuch === -1 ? waiting.length : tooMuch;
}

function total(texts: string[]): number {
  return texts.reduce((sum, text) => sum + text.length, 0);
}
