import { defaultSettings } from "../../src/config/repository-settings.ts";
import type { Settings } from "../../src/config/settings.ts";
import { parsePlan } from "../../src/plan/parse-plan.ts";
import { absorb } from "../../src/run/absorb/absorb.ts";
import { assess } from "../../src/run/assess/assess.ts";
import { beginRun } from "../../src/run/begin-run.ts";
import type { Delivery } from "../../src/run/event.ts";
import { newInputs } from "../../src/run/inputs.ts";
import type { Job } from "../../src/run/job.ts";
import type { Outcome } from "../../src/run/result.ts";
import { emptyInbox } from "../../src/run/run.ts";
import type { Facts } from "../../src/run/situation.ts";
import type { Comment, Review, Snapshot } from "../../src/run/snapshot.ts";
import { withStatus } from "../../src/run/status/status-of.ts";
import { digest } from "../../src/text/digest.ts";
import { issue, plan } from "../journeys/sample.ts";

// Facts for the pure rules, reached by the steps that a real run takes. Each function returns new facts.

export const BASE = sha("base");
const MAINTAINERS = new Set(["maintainer", "reviewer"]);

export function sha(...name: unknown[]) {
  return digest(name) + digest("rest", name);
}

/** The time of the run's step number `n`. */
export const time = (n: number) => new Date(Date.UTC(2026, 0, 1, 0, 0, n)).toISOString();

const lastPlanChange = ({ snapshot }) => ({ commit: snapshot.branch?.plan?.changedIn, at: time(-60) });

export function aSnapshot(settings: Partial<Settings> = {}): Snapshot {
  return {
    repositoryUrl: "https://github.com/example-org/sample",
    defaultBranch: { name: "main", head: BASE },
    settingsFile: { settings: { ...defaultSettings, ...settings }, problems: [] },
    issue: { ...issue, author: "maintainer", open: true, labels: ["plan first"], comments: [] },
    branch: null,
    pull: null,
    otherPlans: [],
  };
}

export function anIssue(settings?: Partial<Settings>) {
  const ref = { installationId: 1, repositoryId: 1, owner: "example-org", repo: "sample", number: 1 };
  return { ref, inbox: emptyInbox, run: null, earlyResults: [], effectsDone: new Map(), snapshot: aSnapshot(settings) };
}

/** Just labelled. */
export function planning(settings?: Partial<Settings>): Facts {
  const facts = anIssue(settings);
  const text = { ...issue, author: "maintainer" };
  const request = { by: "maintainer", at: time(0), issue: text, label: "plan first", command: null };
  return { ...facts, run: beginRun(facts, request, facts.snapshot, { maintainers: MAINTAINERS, branches: [] }) };
}

export function inReview({ text = plan, settings }: { text?: string; settings?: Partial<Settings> } = {}): Facts {
  const landed = land(finish(planning(settings), "plan", planned), text);
  const pull = { number: 2, nodeId: "PR", state: "open", draft: true, title: "Add a banner", body: "" };
  const opened = withSnapshot(landed, {
    pull: { ...pull, comments: [], reviews: [], threads: [], beforeForcePushes: [] },
  });
  return look({ ...opened, run: { ...opened.run, intent: { ...opened.run.intent, pull: 2 } } });
}

/** Approved, and the approval dismissed. */
export function approved(options?: Parameters<typeof inReview>[0]): Facts {
  return dismissAll(look(review(inReview(options), "approved")));
}

/** The run as a pass would see it, with its status. */
export const assessed = (facts: Facts) => withStatus(assess(facts));

export function withSnapshot<F extends { snapshot: Snapshot }>(facts: F, change: Partial<Snapshot>): F {
  return { ...facts, snapshot: { ...facts.snapshot, ...change } };
}

export function withPull(facts: Facts, change: Partial<Snapshot["pull"]>) {
  return withSnapshot(facts, { pull: { ...facts.snapshot.pull, ...change } });
}

/** Absorbs what is new, as one pass of `decide` does. `blobAt` gives the plan's blob at commits other than the head. */
export function look(
  facts,
  deliveries: Delivery[] = [],
  { blobAt = {}, lastChange = lastPlanChange(facts) } = {},
): Facts {
  const { snapshot, ...record } = facts;
  const atHead = snapshot.branch ? { [snapshot.branch.head]: snapshot.branch.plan?.blob ?? null } : {};
  const planHistory = { blobAt: new Map(Object.entries({ ...atHead, ...blobAt })), lastChange };
  const news = { deliveries, inputs: newInputs(record, deliveries, snapshot), maintainers: MAINTAINERS, planHistory };
  return { ...absorb(record, news, snapshot), snapshot };
}

// What people do. Nothing is absorbed until the next `look`.

export function aComment({ snapshot }: { snapshot: Snapshot }, body: string, by = "maintainer"): Comment {
  const { comments = [], reviews = [], threads = [] } = snapshot.pull ?? {};
  const id = 1 + [...snapshot.issue.comments, ...comments, ...reviews, ...threads.flatMap((t) => t.comments)].length;
  const url = `${snapshot.repositoryUrl}/pull/2#comment-${id}`;
  return { id, by, from: "person", body, url, createdAt: time(id), editedAt: null };
}

export function say(facts: Facts, body: string, by?: string) {
  return withPull(facts, { comments: [...facts.snapshot.pull.comments, aComment(facts, body, by)] });
}

export function review(facts: Facts, state: Review["state"], { by = "maintainer", body = "", commit = null } = {}) {
  const added = { ...aComment(facts, body, by), state, commit: commit ?? facts.snapshot.branch.head };
  return withPull(facts, { reviews: [...facts.snapshot.pull.reviews, added] });
}

export function commentOnLine(facts: Facts, body: string, { by = "maintainer", path = null } = {}) {
  const comment = { ...aComment(facts, body, by), reviewId: null, hunk: "@@ -0,0 +1 @@\n+# Add a banner" };
  const where = { path: path ?? facts.run.intent.planPath, lines: { from: 1, to: 1, side: "new" } };
  const thread = { id: `thread-${comment.id}`, ...where, resolved: false, outdated: false, comments: [comment] };
  return withPull(facts, { threads: [...facts.snapshot.pull.threads, thread] });
}

export function dismissAll(facts: Facts) {
  const dismissed = (each) => (each.state === "approved" ? { ...each, state: "dismissed" } : each);
  return withPull(facts, { reviews: facts.snapshot.pull.reviews.map(dismissed) });
}

/** Adds a commit to the branch. With `planText`, it changes the plan. */
export function push(facts: Facts, planText?: string, commit = sha("push", facts.snapshot.branch?.head)): Facts {
  const branch = facts.snapshot.branch ?? {
    head: BASE,
    commits: [],
    changedPaths: [facts.run.intent.planPath],
    baseBranch: "main",
    baseHead: BASE,
    mergeBase: BASE,
    behind: false,
    changedOnBase: [],
    plan: null,
  };
  const file =
    planText === undefined
      ? branch.plan
      : { blob: sha(planText), text: planText, changedIn: commit, ...parsePlan(planText) };
  const commits = [...branch.commits, { sha: commit, parents: [branch.head] }];
  return withSnapshot(facts, { branch: { ...branch, head: commit, commits, plan: file } });
}

// What jobs do.

/** Gives the first due job of a kind its outcome. */
export function finish(facts: Facts, kind: Job["kind"], outcome: (job) => Outcome): Facts {
  const job = assess(facts).jobs.find((each) => each.kind === kind);
  if (!job) throw new Error(`No ${kind} job is due.`);
  return { ...facts, run: { ...facts.run, results: [...facts.run.results, { key: job.key, ...outcome(job) }] } };
}

export function land(facts: Facts, planText?: string): Facts {
  const commit = sha("land", facts.run.results.length);
  const made = (job) => ({ kind: "committed", change: job.change.patch?.id ?? job.change.id, onto: job.onto, commit });
  return push(finish(facts, "land", made), planText, commit);
}

export function planned(job, rest = {}): Outcome {
  return {
    kind: "planned",
    patch: { id: job.key, base: job.commit },
    replies: [],
    changes: [],
    failure: null,
    ...rest,
  };
}

export function changed(job, rest = {}): Outcome {
  return {
    kind: "changed",
    subject: job.subject,
    assignment: job.assignment.kind,
    taskId: job.assignment.task?.id ?? null,
    patch: { id: job.key, base: job.commit },
    tree: sha("tree", job.commit),
    setupPatch: null,
    summary: "Built as planned.",
    gaveUp: null,
    findings: [],
    reasons: [],
    replies: [],
    memory: [],
    notes: job.notes.map(({ key }) => key),
    paths: [],
    lines: 12,
    diff: "+export const shout = (text) => text;\n",
    ...rest,
  };
}

export function verified(job, exitCode = 0): Outcome {
  if (job.under?.length) {
    const under = job.under.map(({ id }) => id);
    return { kind: "stacked", commit: job.commit, under, outcome: verified({ ...job, under: [] }, exitCode) };
  }
  const output = exitCode === 0 ? "ok\n" : "AssertionError: 'hi' == 'HI'\n";
  return {
    kind: "verified",
    commit: job.commit,
    change: job.patch?.id ?? null,
    subject: job.byHand?.subject ?? null,
    tree: sha("tree", job.key),
    runs: job.commands.map((command) => ({ command, exitCode, timedOut: false, durationMs: 400, output })),
    flaky: [],
  };
}

/** A passing verification, with the proof that the job asks for. */
export function proven(job, proof = {}): Outcome {
  const nothing = { oldTests: [], probing: job.prove?.probes ? { kind: "no-code" } : null, unread: [], doubts: [] };
  return { ...verified(job), ...(job.prove && { proof: { ...nothing, ...proof } }) };
}

const goesWell = {
  change: changed,
  verify: proven,
  probe: () => ({ kind: "probed", results: [] }),
  review: () => ({ kind: "reviewed", defects: [], tests: null, failure: null }),
  "catch-up": () => ({ kind: "caught-up", commit: null, refusal: null }),
  survey: () => ({ kind: "surveyed", owners: { users: [], teams: [] }, unsupported: [], lacks: [] }),
  summarise: () => ({ kind: "summarised", issues: [], nextSteps: [], failure: null }),
};

/** Does every job until none is due. All goes well, apart from what `outcomes` says for a kind of job. */
export function workThrough(start: Facts, outcomes: Partial<Record<Job["kind"], (job) => Outcome>> = {}): Facts {
  let facts = start;
  for (let jobs = 0; jobs < 200; jobs++) {
    const [job] = assess(facts).jobs;
    if (!job) return facts;
    facts = look(job.kind === "land" ? land(facts) : finish(facts, job.kind, { ...goesWell, ...outcomes }[job.kind]));
  }
  throw new Error("The jobs never end.");
}
