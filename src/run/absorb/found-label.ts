import { findMarked } from "../effect.ts";
import type { InputOf } from "../inputs.ts";
import { compareTimes, type Timestamp } from "../issue.ts";
import { hasLiveRun, type IssueRecord } from "../run.ts";
import { type IssueFacts, withInbox } from "./update.ts";

// A labelling can be learnt of twice: from its webhook, and from the issue's events. The two share no id.

type Label = InputOf<"labelled">;

/** A webhook is dated by the issue's last update, which can differ a little from the event's own time. */
const SAME_LABELLING_SECONDS = 5;

/** Whether a labelling at this time came after all that the app has dealt with. */
export function isNewerLabel({ inbox, run }: IssueRecord, at: Timestamp): boolean {
  return [inbox.label?.at, run?.intent.request.at].every((known) => !known || compareTimes(at, known) > 0);
}

export function wasDealtWith(facts: IssueFacts, input: Label): boolean {
  if (wasAnsweredWithoutRecord(facts, input)) return true;
  if (!input.found) return isLateWebhook(facts, input);
  return !isNewerLabel(facts, input.at) || (hasLiveRun(facts) && isCloseToLast(facts, input));
}

export function noteLabel(facts: IssueFacts, input: Label): IssueFacts {
  const { by, at, found, issue } = input;
  const last = facts.inbox.label;
  if (last && isLateWebhook(facts, input)) return withInbox(facts, { label: { ...last, awaitsWebhook: false } });
  if (last && compareTimes(at, last.at) <= 0) return facts;
  // After an edit the webhook is still welcome: it has the text as it was labelled.
  const awaitsWebhook = found && issue !== null && !wasDealtWith(facts, input);
  return withInbox(facts, { label: { by, at, awaitsWebhook } });
}

function isLateWebhook(facts: IssueFacts, input: Label): boolean {
  return !input.found && facts.inbox.label?.awaitsWebhook === true && isCloseToLast(facts, input);
}

function isCloseToLast({ inbox: { label } }: IssueFacts, { by, at }: Label): boolean {
  return label?.by === by && Math.abs(compareTimes(at, label.at)) <= SAME_LABELLING_SECONDS;
}

/** With a new database, the app's own comment is all that shows that a label was seen before. */
function wasAnsweredWithoutRecord({ run, inbox, snapshot }: IssueFacts, { at }: Label): boolean {
  if (run || inbox.notices.length > 0) return false;
  const { comments } = snapshot.issue;
  const suggestion = findMarked(comments, "suggestion");
  return comments.some((each) => each.from === "app" && each !== suggestion && compareTimes(each.createdAt, at) >= 0);
}
