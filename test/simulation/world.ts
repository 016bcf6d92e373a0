import { defaultSettings } from "../../src/config/repository-settings.ts";
import type { Check } from "../../src/run/effect.ts";
import type { Event } from "../../src/run/event.ts";
import type { Comment, Pull, Review, Thread } from "../../src/run/snapshot.ts";
import { type Commit, history, Objects, type Tree } from "./git.ts";
import { aPlan, BASE_FILE, SHARED_TEST } from "./project.ts";
import type { Random } from "./random.ts";
import type { GitHubCopy } from "./reads.ts";
import type { Worker } from "./worker.ts";

export const APP = "app";
export const ISSUE = 1;
export const LABEL = "plan first";
export const MAINTAINERS = ["maintainer", "reviewer"];
export const OUTSIDER = "outsider";

/** One run, as GitHub knows it. `head` is null once the branch is deleted. */
export type Branch = {
  name: string;
  planPath: string;
  head: Commit | null;
  /** What people force-pushed away, and when. */
  removed: Map<Commit, number>;
  pull: Pull | null;
};

export type CheckRun = Check & { id: number; commit: Commit; externalId: string; run: number };

/** `action` is for what the app can learn from this webhook alone. */
export type Webhook = { id: string; to: "issue" | "live-issue" | Branch; event: Event; action?: Omit<Action, "step"> };

/** What a maintainer did. The invariants go by these, and never by what the app made of them. */
export type Action = { step: number; by: string; branch: Branch | undefined } & (
  | { kind: "approve"; review: Review; plan: string | undefined }
  | { kind: "object"; review: Review }
  /**
   * `text` is unique, and the model repeats it. `early`: it counts only until the pull request is ready. `aside`: it
   * answers another person, and so need not count.
   */
  | {
      kind: "feedback";
      text: string;
      comment: Comment;
      thread?: Thread;
      review?: Review;
      early: boolean;
      aside?: boolean;
    }
  | { kind: "start" | "retry" | "skip" | "accept" | "stop" | "resume" | "quit"; target?: string | null }
);

/** What GitHub showed to a pass whose decision was stored. From step `storedAt` on, the app knows it. */
export type Reading = {
  step: number;
  storedAt: number;
  branch: Branch | undefined;
  plan: string | undefined;
  pull: Pull | undefined;
  /** The ids of the dismissed reviews. */
  dismissed: number[];
  wasReady: boolean;
  ended: boolean;
};

/**
 * A request of the app to change something, which arrived in `step`. It is `late` if its worker lost its hold while it
 * was on its way.
 */
export type WriteRequest = { worker: Worker; sentAt: number; step: number; late: boolean };

/** What a request changed. `change` names what a commit holds, and is null for a merge of the base. */
type Change =
  | { kind: "ref"; branch: Branch; from: Commit | null; to: Commit; change: string | null }
  | { kind: "check"; check: CheckRun }
  | { kind: "post"; comment: Comment; among: Comment[] }
  | { kind: "open-pull" | "mark-ready" | "request-review"; branch: Branch }
  | { kind: "other" };

export type Write = WriteRequest & Change;

/** GitHub, with one issue, and the record of all that happened to it. */
export class World {
  step = 0;
  /** The virtual clock, in milliseconds. */
  time = Date.UTC(2026, 0, 1);
  /** Once true, no job fails and the model does all that it is asked. */
  calm = false;
  #lastId = 0;
  readonly random: Random;
  readonly story: string[] = [];

  readonly objects = new Objects<string | Tree>();
  readonly commits = new Map<string, Commit>();
  /** The labelling by a person that stands on the open issue. */
  labelling: { id: string; by: string; at: string; step: number } | null = null;
  readonly issue = {
    gone: false,
    title: "Add the parts",
    body: "",
    author: OUTSIDER,
    open: true,
    labels: [],
    comments: [],
  };
  readonly branches: Branch[] = [];
  readonly pulls: Pull[] = [];
  readonly checks: CheckRun[] = [];
  /** The results of the repository's own CI, oldest first. */
  readonly ci: { sha: string; failed: boolean }[] = [];
  readonly inTransit: Webhook[] = [];
  /** What GitHub held lately, oldest first. */
  readonly past: { time: number; changes: number; copy: GitHubCopy }[] = [];
  main: Commit;
  settingsAreBroken = false;

  readonly actions: Action[] = [];
  readonly readings: Reading[] = [];
  /** The latest. */
  request: WriteRequest | undefined;
  readonly writes: Write[] = [];
  /** The keys of the effects that GitHub has made or refused. */
  readonly effectsArrived = new Set<string>();
  readonly effectsRecorded: { step: number; key: string }[] = [];
  /** The latest step in which each worker wrote a part of the view. */
  readonly showedAt = new Map<Worker, number>();
  /** The text of each comment and check that the app has written. */
  readonly shown = new Set<string>();
  readonly jobsRun: { key: string; kind: string; step: number; branch: string; failedAt?: string }[] = [];
  /** Each command that was run and passed, as `<tree> <command>`. */
  readonly passed = new Set<string>();

  readonly plan: string;
  readonly settings;
  readonly quirks;

  constructor(random: Random) {
    this.random = random;
    this.plan = aPlan(random);
    this.settings = { ...defaultSettings, approvals: random.chance(0.2) ? 2 : 1, keepPlan: random.chance(0.85) };
    this.quirks = {
      repointsApprovals: random.chance(0.15),
      refusesDismissals: random.chance(0.05),
      refusesDrafts: random.chance(0.05),
      lagMs: random.chance(0.8) ? 2_000 : 0,
      demandsUpToDate: random.chance(0.15),
      // Whatever the app does about these two, they are back at once.
      hasRedCi: random.chance(0.06),
      hasBusyBase: random.chance(0.1),
    };
    this.main = this.commit([], { [BASE_FILE]: random.chance(0.07) ? "harmful" : "good", [SHARED_TEST]: "" }, "past");
    this.time += 60_000;
  }

  /** To the second, as on GitHub. */
  get now() {
    return new Date(this.time - (this.time % 1000)).toISOString();
  }

  get branch(): Branch | undefined {
    return this.branches.at(-1);
  }

  /** How often a maintainer has asked for a run. */
  get requests() {
    return this.actions.filter(({ kind }) => kind === "start").length;
  }

  get conversations(): Comment[][] {
    return [this.issue, ...this.pulls.flatMap((pull) => [pull, ...pull.threads])].map(({ comments }) => comments);
  }

  /** Until the faults have stopped and a maintainer has asked for another try. */
  persists(target: string) {
    return !(this.calm && this.actions.some((action) => action.kind === "retry" && action.target === target));
  }

  nextId() {
    return ++this.#lastId;
  }

  tell(who: string, what: string) {
    this.story.push(`${String(this.step).padStart(4)} ${who}: ${what}`);
  }

  /** Notes what the request that has just arrived has changed. */
  wrote(change: Change) {
    this.writes.push({ ...this.request, ...change });
  }

  commit(parents: Commit[], tree: Tree, by: string) {
    const commit = { sha: `c${this.commits.size}`, parents, tree, by, at: this.now };
    this.commits.set(commit.sha, commit);
    return commit;
  }

  moveBranch(branch: Branch, head: Commit) {
    const kept = history(head);
    for (const commit of branch.head ? history(branch.head) : []) {
      if (!kept.has(commit)) branch.removed.set(commit, this.step);
    }
    branch.head = head;
    if (!this.quirks.repointsApprovals) return;
    for (const review of branch.pull?.reviews ?? []) if (review.state === "approved") review.commit = head.sha;
  }

  comment(by: string, body: string): Comment {
    const id = this.nextId();
    const from = by === APP ? "app" : "person";
    return { id, by, from, body, url: `https://github.example/c/${id}`, createdAt: this.now, editedAt: null };
  }

  /** A new thread on the first line of `path`. */
  thread(pull: Pull, path: string): Thread {
    const lines = { from: 1, to: 1, side: "new" } as const;
    const thread = { id: `thread${this.nextId()}`, path, resolved: false, outdated: false, lines, comments: [] };
    pull.threads.push(thread);
    return thread;
  }

  commentsOn(number: number): Comment[] {
    return number === ISSUE ? this.issue.comments : this.pull(number).comments;
  }

  pull(number: number) {
    return this.pulls.find((pull) => pull.number === number);
  }

  send(to: Webhook["to"], event: Event = { kind: "changed" }, action?: Webhook["action"]) {
    this.inTransit.push({ id: `webhook${this.nextId()}`, to, event, action });
  }

  /** The newest check run of each name on a commit. */
  checksOn(commit: Commit) {
    return [...new Map(this.checks.filter((run) => run.commit === commit).map((run) => [run.name, run])).values()];
  }

  actionsOn(branch: Branch, ...kinds: Action["kind"][]) {
    return this.actions.filter((action) => action.branch === branch && kinds.includes(action.kind));
  }

  wasReady(branch: Branch) {
    return this.writes.some((write) => write.kind === "mark-ready" && write.branch === branch);
  }
}

export const isOpen = ({ state }: Check) => state === "queued" || state === "in_progress";
