import type { Sha } from "../git/objects.ts";
import { digest } from "../text/digest.ts";
import { type Effect, markerIn, markerOf, type ShownCheck, type ViewUpdate } from "./effect.ts";
import type { Delivery } from "./event.ts";
import { newInputs } from "./inputs.ts";
import type { Intent } from "./intent.ts";
import {
  type Change,
  type Judgement,
  judgeReading,
  type Moment,
  nothingKnown,
  type Reading,
  recent,
  type Subject,
  withChanges,
} from "./known.ts";
import { movedBranch } from "./result.ts";
import { hasLiveRun, type IssueRecord } from "./run.ts";
import type { Comment, Snapshot } from "./snapshot.ts";

// What a read, a webhook and a write each say about the things that known.ts keeps track of.

/** The issue is null, and a pull request is its number. */
type Conversation = number | null;

const placeOf = (on: Conversation): string => (on === null ? "issue" : `pull:${on}`);

export const subjects = {
  head: (branch: string): Subject => `branch:${branch} head`,
  pushed: (commit: Sha): Subject => `commit:${commit} pushed`,
  label: (name: string): Subject => `issue label:${name}`,
  state: (on: Conversation): Subject => `${placeOf(on)} state`,
  body: (on: Conversation): Subject => `${placeOf(on)} body`,
  draft: (pull: number): Subject => `${placeOf(pull)} draft`,
  dismissed: (pull: number, review: number): Subject => `${placeOf(pull)} dismissed:${review}`,
  botReview: (pull: number, review: number): Subject => `${placeOf(pull)} bot-review:${review}`,
  ciResultId: (kind: "check" | "status", id: number): string => `${kind}:${id}`,
  ciResult: (commit: Sha, id: string): Subject => `ci:${commit} ${id}`,
  /** Each kind has ids of its own. */
  post: (on: Conversation, kind: "comment" | "review" | "line", id: number): Subject => `${placeOf(on)} ${kind}:${id}`,
  /** The app's own comment, which has no id until it is written. */
  marked: (on: Conversation, marker: string | null): Subject => `${placeOf(on)} ${marker}`,
};

/** The value of what is either there or not, such as a label. */
export const YES = "yes";

/** The head of a branch that does not exist. */
export const NO_HEAD = "0".repeat(40);

/** Without white space, which GitHub may change when it stores a text. */
export function textValue(text: string | null | undefined): string {
  return digest((text ?? "").replace(/\s+/g, ""));
}

/** Whether to believe a snapshot, given what the app knew and what has been told or committed since. */
export function judgeSnapshot(
  record: IssueRecord,
  deliveries: Delivery[],
  snapshot: Snapshot,
  moment: Moment,
): Judgement {
  const { inbox, run } = record;
  const approved = commitsApproved(record, deliveries, snapshot);
  const reading = withCommits(readingOf(snapshot, run?.intent ?? null), approved, snapshot);
  // Without a live run most webhooks are not kept, so older facts say nothing.
  const before = recent(inbox.known ?? nothingKnown, moment, hasLiveRun(record) ? reading.places : []);
  const ownCommit = run?.results.findLast(movedBranch)?.commit ?? null;
  const isNew = run && ownCommit !== null && ownCommit !== before.ownCommit;
  const changes = [
    ...(isNew ? [{ subject: subjects.head(run.intent.branch), to: ownCommit }] : []),
    ...deliveries.flatMap(({ event }) => event.changes ?? []),
    ...approved.map((commit) => ({ subject: subjects.pushed(commit), to: YES })),
  ];
  return judgeReading({ ...withChanges(before, changes, moment.now), ownCommit }, reading, moment);
}

/** A new approval tells that its commit was pushed, even if the push's own webhook is late or lost. */
function commitsApproved(record: IssueRecord, deliveries: Delivery[], snapshot: Snapshot): Sha[] {
  const inputs = hasLiveRun(record) ? newInputs(record, deliveries, snapshot) : [];
  return inputs.flatMap((input) => (input.kind === "approval" && input.commit) || []);
}

function withCommits({ places, values }: Reading, commits: Sha[], { branch, pull }: Snapshot): Reading {
  const pushed = [...(branch?.commits ?? []).map(({ sha }) => sha), ...(pull?.beforeForcePushes ?? [])];
  const shown = commits
    .filter((commit) => pushed.includes(commit))
    .map((commit) => [subjects.pushed(commit), YES] as const);
  return {
    places: [...places, ...commits.map((commit) => `commit:${commit}`)],
    values: new Map([...values, ...shown]),
  };
}

export function readingOf(
  { issue, pull, branch, defaultBranch, mergeChecks }: Omit<Snapshot, "otherPlans">,
  run: Pick<Intent, "branch" | "pull"> | null,
): Reading {
  const values = new Map<Subject, string>();
  const places = [placeOf(null), ...(run?.pull ? [placeOf(run.pull)] : [])];
  function addHead(name: string, head: Sha): void {
    places.push(`branch:${name}`);
    values.set(subjects.head(name), head);
  }
  /** Other bots' webhooks are not kept. Of two comments with one marker, the app keeps up the first. */
  function addPosts(on: Conversation, kind: "comment" | "review" | "line", posts: Comment[]): void {
    for (const post of posts.toReversed()) {
      const marker = markerOf(post);
      if (marker) values.set(subjects.marked(on, marker), textValue(post.body));
      else if (post.from === "person") values.set(subjects.post(on, kind, post.id), textValue(post.body));
    }
  }

  if (defaultBranch) addHead(defaultBranch.name, defaultBranch.head);
  if (run) addHead(run.branch, branch?.head ?? NO_HEAD);
  values.set(subjects.state(null), issue.gone ? "gone" : issue.open ? "open" : "closed");
  values.set(subjects.body(null), textValue(issue.body));
  for (const name of issue.labels) values.set(subjects.label(name), YES);
  addPosts(null, "comment", issue.comments);
  if (!pull) return { places, values };

  const { number, reviews } = pull;
  values.set(subjects.state(number), pull.state);
  values.set(subjects.body(number), textValue(pull.body));
  if (pull.draft) values.set(subjects.draft(number), YES);
  addPosts(number, "comment", pull.comments);
  addPosts(number, "review", reviews);
  addPosts(
    number,
    "line",
    pull.threads.flatMap(({ comments }) => comments),
  );
  for (const { id, from } of reviews) if (from === "other-bot") values.set(subjects.botReview(number, id), YES);
  if (branch && mergeChecks) {
    places.push(`ci:${branch.head}`);
    for (const id of mergeChecks.ci.results) values.set(subjects.ciResult(branch.head, id), YES);
  }
  for (const { id, state } of reviews) if (state === "dismissed") values.set(subjects.dismissed(number, id), YES);
  return { places, values };
}

/** `shown` is newest first. */
export function readingOfChecks(commit: Sha, shown: ShownCheck[]): Reading {
  const newest = shown.toReversed().map(({ name, externalId }) => [`checks:${commit} ${name}`, externalId] as const);
  return { places: [`checks:${commit}`], values: new Map(newest) };
}

/** What reads will show once this write is made. `asPosted` gives a text as it is sent. */
export function changesBy(
  write: Effect | ViewUpdate,
  { ref, run }: IssueRecord,
  asPosted: (text: string) => string,
): Change[] {
  const pull = run?.intent.pull ?? 0;
  const posted = (on: Conversation, { body }: { body: string }): Change => ({
    subject: subjects.marked(on, markerIn(body)),
    to: textValue(asPosted(body)),
  });
  switch (write.kind) {
    case "comment":
      return [posted(write.on === ref.number ? null : write.on, write)];
    case "reply":
    case "edit-reply":
    case "edit-comment":
      return [posted(pull, write)];
    case "reply-in-review":
      return write.replies.map((reply) => posted(pull, reply));
    case "suggest":
      return write.comments.map((comment) => posted(pull, comment));
    case "description":
      return [{ subject: subjects.body(pull), to: textValue(asPosted(write.body)) }];
    case "add-label":
      return [{ subject: subjects.label(write.label), to: YES }];
    case "remove-labels":
      return write.labels.map((name) => ({ subject: subjects.label(name), to: null }));
    case "dismiss":
      return [{ subject: subjects.dismissed(pull, write.reviewId), to: YES }];
    case "mark-ready":
    case "mark-draft":
      return [{ subject: subjects.draft(pull), to: write.kind === "mark-draft" ? YES : null }];
    case "close-pull":
      return [{ subject: subjects.state(pull), to: "closed" }];
    case "check":
      return [{ subject: `checks:${write.commit} ${write.check.name}`, to: write.externalId }];
    case "close-check":
      return write.isNewest ? [{ subject: `checks:${write.commit} ${write.check.name}`, to: write.externalId }] : [];
    default:
      return [];
  }
}
