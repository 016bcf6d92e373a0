import { z } from "zod";

// GitHub's reads can lag behind its writes and its webhooks. So the app keeps what it knows: what it wrote, what a
// webhook told it, and what it last believed. A read that differs is believed only once it has differed for longer
// than any lag lasts.

/** A thing that can change: where it is, a space, and which it is, as in `pull:7 draft`. See subjects.ts. */
export type Subject = string;

/** Null stands for a thing that is not there. Only a webhook says what the value was before. */
export type Change = z.infer<typeof changeSchema>;
export const changeSchema = z.object({
  subject: z.string(),
  from: z.string().nullable().optional(),
  to: z.string().nullable(),
});

type Fact = z.infer<typeof factSchema>;
const factSchema = z.object({
  value: z.string().nullable(),
  /** When the app learnt it, in milliseconds since 1970. */
  at: z.number(),
  /** Only a read has shown it, so its webhook may still come. */
  awaitsWebhook: z.boolean(),
});

export type Known = z.infer<typeof knownSchema>;
export const knownSchema = z.object({
  facts: z.record(z.string(), factSchema),
  /** Since when reads have contradicted a subject, and its present value. */
  doubts: z.record(z.string(), z.number()),
  /** The latest of the app's own commits that `facts` takes into account. */
  ownCommit: z.string().nullable(),
});

export const nothingKnown: Known = { facts: {}, doubts: {}, ownCommit: null };

/** What one read showed. A subject in one of its `places` that has no value is not there. */
export type Reading = { places: string[]; values: Map<Subject, string> };

/** `lagMs` is the longest that a read is taken to lag. */
export type Moment = { now: number; lagMs: number };

/** Begins a value that no read can match, for when webhooks are missing or out of order. */
const UNSURE = "unsure ";

const FIRST_WAIT_MS = 250;

export function withChanges(known: Known, changes: Change[], now: number): Known {
  const facts = { ...known.facts };
  for (const change of changes) {
    const { subject, to } = change;
    facts[subject] = { value: follows(change, facts[subject]) ? to : UNSURE + to, at: now, awaitsWebhook: false };
  }
  return { ...known, facts };
}

function follows({ from, to }: Change, fact: Fact | undefined): boolean {
  if (fact?.value?.startsWith(UNSURE)) return false;
  return !fact || from === undefined || fact.value === from || (fact.awaitsWebhook && fact.value === to);
}

/** Without the facts that every read must show by now, apart from those in `places`. */
export function recent(known: Known, { now, lagMs }: Moment, places: string[] = []): Known {
  const kept = Object.entries(known.facts).filter(([subject, { at }]) => now - at < lagMs || isIn(places, subject));
  return { ...known, facts: Object.fromEntries(kept) };
}

export type Judgement =
  { kind: "believed"; known: Known } | { kind: "doubted"; doubts: Known["doubts"]; readAgainInMs: number };

export function judgeReading(known: Known, reading: Reading, moment: Moment): Judgement {
  const doubts: Known["doubts"] = {};
  const since = (doubt: string): number => {
    doubts[doubt] = known.doubts[doubt] ?? moment.now;
    return doubts[doubt];
  };
  const times = contradictions(known, reading).map(([subject, { value }]) => {
    const [ofValue, ofSubject] = [since(`${subject} is ${value}`), since(subject)];
    // A read that shows the latest webhook's value waits only once, or a stream of changes would hold the run up for good.
    return value === UNSURE + (reading.values.get(subject) ?? null) ? ofSubject : ofValue;
  });
  const readAgainInMs = waitAfter(times, moment);
  if (readAgainInMs !== null) return { kind: "doubted", doubts, readAgainInMs };

  const elsewhere = Object.entries(known.facts).filter(([subject]) => !isIn(reading.places, subject));
  const shown = [...reading.values].map(([subject, value]): [Subject, Fact] => {
    const fact = known.facts[subject];
    return [subject, fact?.value === value ? fact : { value, at: moment.now, awaitsWebhook: true }];
  });
  const gone = Object.entries(recent(known, moment).facts).filter(([, { value }]) => value === null);
  return {
    kind: "believed",
    known: { ...known, facts: Object.fromEntries([...gone, ...elsewhere, ...shown]), doubts: {} },
  };
}

/** For what only the app changes: how long to wait before reading again, or null if its recent writes all show. */
export function waitForOwnWrites(known: Known, reading: Reading, moment: Moment): number | null {
  const times = contradictions(known, reading).map(([, { at }]) => at);
  return waitAfter(times, moment);
}

function contradictions({ facts }: Known, { places, values }: Reading): [Subject, Fact][] {
  return Object.entries(facts).filter(
    ([subject, { value }]) => isIn(places, subject) && (values.get(subject) ?? null) !== value,
  );
}

/** Each wait is as long as all before it, since most lag is short. */
function waitAfter(times: number[], { now, lagMs }: Moment): number | null {
  const waited = now - times.reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY);
  return waited >= lagMs ? null : Math.min(Math.max(waited, FIRST_WAIT_MS), lagMs - waited);
}

function isIn(places: string[], subject: Subject): boolean {
  return places.includes(subject.slice(0, subject.indexOf(" ")));
}
