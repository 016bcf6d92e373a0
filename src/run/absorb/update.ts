import type { Intent } from "../intent.ts";
import type { Login } from "../issue.ts";
import type { Notice, NoticeContent } from "../notice.ts";
import { BEFORE_ANY_RUN, type Inbox, type IssueRecord } from "../run.ts";
import type { Facts } from "../situation.ts";
import type { Snapshot } from "../snapshot.ts";

/** The facts of an issue that may have no run. */
export type IssueFacts = IssueRecord & { snapshot: Snapshot };

export function withIntent(facts: Facts, change: Partial<Intent>): Facts {
  return { ...facts, run: { ...facts.run, intent: { ...facts.run.intent, ...change } } };
}

export function withInbox<F extends IssueRecord>(facts: F, change: Partial<Inbox>): F {
  return { ...facts, inbox: { ...facts.inbox, ...change } };
}

export type Address = { topic: string; to: Login[]; on?: number };

/** Queues an answer, unless one with the same `topic` was given during this run. */
export function tell<F extends IssueRecord>(facts: F, { topic, to, on }: Address, says: NoticeContent): F {
  const key = `${facts.run?.number ?? BEFORE_ANY_RUN}:notice:${topic}`;
  if (facts.inbox.notices.some((notice) => notice.key === key)) return facts;
  const notice: Notice = { key, to, on: on ?? facts.run?.intent.pull ?? facts.ref.number, says };
  return withInbox(facts, { notices: [...facts.inbox.notices, notice] });
}

export function refuseOutsider<F extends IssueFacts>(facts: F, login: Login, on?: number): F {
  return tell(facts, { topic: `outsider:${login}`, to: [login], on }, { kind: "not-maintainer" });
}
