import { inPlanDir } from "../begin-run.ts";
import { findMarked } from "../effect.ts";
import type { InputOf } from "../inputs.ts";
import type { Request } from "../intent.ts";
import { compareTimes, type Timestamp } from "../issue.ts";
import { hasLabel, isSameLabel, spellingsOf } from "../label.ts";
import type { StartRefusal } from "../notice.ts";
import { hasLiveRun, type IssueRecord } from "../run.ts";
import type { Facts } from "../situation.ts";
import { end } from "./ending.ts";
import { type Address, type IssueFacts, refuseOutsider, tell, withInbox, withIntent } from "./update.ts";

export function absorbLabel(facts: IssueFacts, input: InputOf<"labelled">, byMaintainer: boolean): IssueFacts {
  const noted = noteLabel(facts, input);
  return wasDealtWith(facts, input) ? noted : absorbNewLabel(noted, input, byMaintainer);
}

function absorbNewLabel(facts: IssueFacts, input: InputOf<"labelled">, byMaintainer: boolean): IssueFacts {
  const { by, at, label, issue, commentCount } = input;
  const current = facts.run?.intent.request;
  const stillOn = hasLabel(facts.snapshot, label);
  if (!stillOn || (current && compareTimes(at, current.at) < 0)) return facts;
  if (!byMaintainer) return hasLiveRun(facts) ? facts : refuseOutsider(facts, by, facts.ref.number);

  if (hasLiveRun(facts) && !wasPutOnAgain(facts, input)) return facts;

  const free = hasLiveRun(facts) ? end(facts, "label-removed") : facts;
  if (issue) return requestRun(free, { by, at, issue, label, commentCount, command: null });
  return free.inbox.next ? free : tell(free, answerTo(free, input), { kind: "edited-since-label" });
}

/** The run's label was on, and is now put on with no other spelling beside it: so it came off, too briefly to be seen. */
function wasPutOnAgain({ run, snapshot }: Facts, { label, at }: InputOf<"labelled">): boolean {
  const { request, observed } = run.intent;
  const isAlone = isSameLabel(label, request.label) && spellingsOf(snapshot, label).length === 1;
  return observed.label && isAlone && compareTimes(at, request.at) > 0;
}

export function requestRun(facts: IssueFacts, request: Request): IssueFacts {
  const { issue, defaultBranch } = facts.snapshot;
  const address = answerTo(facts, request);
  if (issue.gone) return facts;
  if (!issue.open) return tell(facts, address, { kind: "issue-closed" });
  if (!defaultBranch) return tell(facts, address, { kind: "empty-repository" });
  const { next } = facts.inbox;
  return withInbox(facts, { next: next ? joined(next, request) : request, newIssue: null });
}

/** Answers the request that was to become the next run, and forgets it. */
export function refuseRun(record: IssueRecord, request: Request, refusal: StartRefusal): IssueRecord {
  const address = answerTo(record, request);
  const topic = `${address.topic}:${request.command?.commentId ?? "label"}`;
  return withInbox(tell(record, { ...address, topic }, refusal), { next: null });
}

function answerTo({ ref }: IssueRecord, { by, at }: Pick<Request, "by" | "at">): Address {
  return { topic: `start:${at}`, to: [by], on: ref.number };
}

/** Requests made at once give one run. The first stands, and nobody's constraints are lost. */
function joined(first: Request, { command }: Request): Request {
  if (!command) return first;
  const constraints = [first.command?.constraints, command.constraints].filter(Boolean).join("\n\n");
  return { ...first, command: { ...command, constraints } };
}

/** A run that began under a broken settings file has done nothing yet, so its plan goes where the mended file says. */
export function followMendedSettings(facts: Facts): Facts {
  const { awaitsSettings, planPath } = facts.run.intent;
  if (!awaitsSettings || facts.snapshot.settingsFile.problems.length > 0) return facts;
  const fileName = planPath.slice(planPath.lastIndexOf("/") + 1);
  return withIntent(facts, { planPath: inPlanDir(facts.snapshot, fileName), awaitsSettings: false });
}

// A labelling can be learnt of twice: from its webhook, and from the issue's events. The two share no id.

type Label = InputOf<"labelled">;

/** A webhook is dated by the issue's last update, which can differ a little from the event's own time. */
const SAME_LABELLING_SECONDS = 5;

/** Whether a labelling at this time came after all that the app has dealt with. */
export function isNewerLabel({ inbox, run }: IssueRecord, at: Timestamp): boolean {
  return [inbox.label?.at, run?.intent.request.at].every((known) => !known || compareTimes(at, known) > 0);
}

function wasDealtWith(facts: IssueFacts, input: Label): boolean {
  if (wasAnsweredWithoutRecord(facts, input)) return true;
  if (!input.found) return isLateWebhook(facts, input);
  return !isNewerLabel(facts, input.at) || (hasLiveRun(facts) && isCloseToLast(facts, input));
}

function noteLabel(facts: IssueFacts, input: Label): IssueFacts {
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
