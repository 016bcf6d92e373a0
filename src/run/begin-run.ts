import slugify from "@sindresorhus/slugify";
import { branchPrefixOf } from "../config/settings.ts";
import { visibleText } from "../text/visible-text.ts";
import { addressedToApp } from "./address.ts";
import type { Intent, Request } from "./intent.ts";
import { compareTimes, type Login } from "./issue.ts";
import type { StartRefusal } from "./notice.ts";
import type { IssueRecord, Run } from "./run.ts";
import { sliceBefore } from "./slice.ts";
import type { Comment, Snapshot } from "./snapshot.ts";
import { noUsage } from "./usage.ts";

const SLUG_LENGTH = 40;

/** What had to be asked of GitHub: who among the earlier commenters is a maintainer, and which of our names exist. */
export type Surroundings = { maintainers: ReadonlySet<Login>; branches: string[] };

export function beginRun(record: IssueRecord, request: Request, snapshot: Snapshot, around: Surroundings): Run {
  const number = (record.run?.number ?? 0) + 1;
  const start = branchStart(branchPrefixOf(snapshot.settingsFile.settings), around.branches);
  const { branch, name } = freeName(
    start,
    `${record.ref.number}-${slugOf(request.issue.title)}`,
    number,
    around.branches,
  );
  const comments = commentsBefore(request, snapshot)
    .filter(({ by }) => by === request.issue.author || around.maintainers.has(by))
    .map(({ by, body }) => ({ by, text: visibleText(body).trim() }))
    .filter(({ text }) => text !== "");

  const earlier = sliceBefore(record);
  const intent: Intent = {
    request,
    comments,
    ...(earlier && { earlier }),
    branch,
    planPath: inPlanDir(snapshot, `${name}.md`),
    awaitsSettings: snapshot.settingsFile.problems.length > 0,
    pull: null,
    answer: null,
    rounds: [],
    waiting: [],
    notes: [],
    verdicts: [],
    approval: null,
    approvals: 0,
    choices: [],
    stoppedBy: null,
    resumes: 0,
    faultsCleared: 0,
    reached: { unfinished: null, verifiedHead: null },
    ending: null,
    observed: { label: request.command === null && !request.terminal, planBlob: null, plannedPaths: [], commits: [] },
  };
  return { number, intent, results: [], usage: noUsage };
}

export function inPlanDir({ settingsFile }: Snapshot, fileName: string): string {
  return [settingsFile.settings.planDir, fileName].filter((part) => part !== "").join("/");
}

/** The comments that the person who asked could have read, in the words that they had then. */
export function commentsBefore(
  { at, command, commentCount = Number.POSITIVE_INFINITY }: Request,
  snapshot: Snapshot,
): Comment[] {
  return snapshot.issue.comments.filter(
    ({ id, from, body, createdAt, editedAt }, index) =>
      from === "person" &&
      compareTimes(createdAt, at) <= 0 &&
      index < commentCount &&
      (command === null || id < command.commentId) &&
      (editedAt === null || compareTimes(editedAt, at) < 0) &&
      !isCommand(body, snapshot.appName),
  );
}

/** A comment that only mentions the app along the way may still say something of the issue. */
function isCommand(body: string, appName?: string): boolean {
  const addressed = addressedToApp(body, appName);
  return addressed !== null && (addressed.rest !== "" || addressed.text === "");
}

/** A name that no earlier run used, and that no leftover branch is in the way of. */
function freeName(start: string, stem: string, run: number, branches: string[]): { branch: string; name: string } {
  for (let attempt = run; ; attempt++) {
    const name = stem.replace(/-$/, "") + (attempt > 1 ? `-${attempt}` : "");
    const branch = start + name;
    if (!branches.some((taken) => taken === branch || taken.startsWith(`${branch}/`))) return { branch, name };
  }
}

/** Git cannot hold both a branch `planfirst` and one below it. */
export function branchStart(prefix: string, branches: string[]): string {
  return prefix + (branches.includes(prefix) ? "-" : "/");
}

export function slugOf(title: string): string {
  const slug = slugify(title, { decamelize: false }).replace(/[^a-z0-9-]/g, "");
  const cut = slug.length > SLUG_LENGTH ? slug.slice(0, SLUG_LENGTH + 1).replace(/-[^-]*$/, "") : slug;
  return cut.slice(0, SLUG_LENGTH).replace(/^-+|-+$/g, "");
}

/** Over four of the longest issues that GitHub takes. The planner's assignment is never compacted, so it must fit. */
const MAX_REQUEST_CHARACTERS = 300_000;

/** Null unless the planner would be given more of the issue than the limit. */
export function tooMuchText({ request: { issue, command }, comments }: Intent): StartRefusal | null {
  const remarks = comments.map(({ text }) => text);
  const characters = [issue.title, visibleText(issue.body), command?.constraints, ...remarks].join("").length;
  const limit = MAX_REQUEST_CHARACTERS;
  return characters > limit ? { kind: "too-much-text", characters, limit } : null;
}
