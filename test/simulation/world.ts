import { defaultSettings } from "../../src/config/repository-settings.ts";
import type { Check } from "../../src/run/check.ts";
import type { Event } from "../../src/run/event.ts";
import type { Comment, Pull, Review, Thread } from "../../src/run/snapshot.ts";
import { type Commit, history, Objects, type Tree } from "./git.ts";
import { aPlan, BASE_FILE, SHARED_TEST } from "./project.ts";
import type { Random } from "./random.ts";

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

export type CheckRun = Check & { commit: Commit; externalId: string; run: number };

/** `deed` is for what the app can learn from this webhook alone. */
export type Webhook = { id: string; to: "issue" | "live-issue" | Branch; event: Event; deed?: Omit<Deed, "step"> };

/** What a maintainer did. The invariants go by these, and never by what the app made of them. */
export type Deed = { step: number; by: string; branch: Branch | undefined } & (
  | { kind: "approve"; review: Review; plan: string | undefined }
  | { kind: "object"; review: Review }
  /** `text` is unique, and the model repeats it. `early`: it counts only until the pull request is ready. */
  | { kind: "feedback"; text: string; comment: Comment; thread?: Thread; review?: Review; early: boolean }
  | { kind: "start" | "retry" | "skip" | "accept" | "stop" | "resume" | "quit"; target?: string | null }
);

/** What GitHub showed to a pass whose decision was stored. From step `storedAt` on, the app knows it. */
export type Look = {
  step: number;
  storedAt: number;
  branch: Branch | undefined;
  plan: string | undefined;
  pull: Pull | undefined;
  dismissed: Review[];
  wasReady: boolean;
  ended: boolean;
};

/** `fencedAt` is the step at which the writer last asked whether it was wanted. */
export type Write = { step: number } & (
  | {
      kind: "ref";
      branch: Branch;
      from: Commit | null;
      to: Commit;
      job: string;
      change: string | null;
      fencedAt: number;
    }
  | { kind: "check"; check: CheckRun }
  | { kind: "post"; comment: Comment; among: Comment[]; late?: boolean }
  | { kind: "open-pull" | "mark-ready"; branch: Branch }
  | { kind: "other" }
);

/** GitHub, with one issue, and the record of all that happened to it. */
export class World {
  step = 0;
  seconds = 0;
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
  readonly inTransit: Webhook[] = [];
  main: Commit;
  settingsAreBroken = false;

  readonly deeds: Deed[] = [];
  readonly looks: Look[] = [];
  readonly writes: Write[] = [];
  readonly jobsRun: { key: string; kind: string; step: number; branch?: Branch; failedAt?: string }[] = [];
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
    };
    this.main = this.commit([], { [BASE_FILE]: random.chance(0.07) ? "harmful" : "good", [SHARED_TEST]: "" }, "past");
    this.seconds = 60;
  }

  get now() {
    return new Date(Date.UTC(2026, 0, 1, 0, 0, this.seconds)).toISOString();
  }

  get branch(): Branch | undefined {
    return this.branches.at(-1);
  }

  /** How often a maintainer has asked for a run. */
  get requests() {
    return this.deeds.filter(({ kind }) => kind === "start").length;
  }

  get conversations(): Comment[][] {
    return [this.issue, ...this.pulls.flatMap((pull) => [pull, ...pull.threads])].map(({ comments }) => comments);
  }

  nextId() {
    return ++this.#lastId;
  }

  tell(who: string, what: string) {
    this.story.push(`${String(this.step).padStart(4)} ${who}: ${what}`);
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

  send(to: Webhook["to"], event: Event = { kind: "changed" }, deed?: Webhook["deed"]) {
    this.inTransit.push({ id: `webhook${this.nextId()}`, to, event, deed });
  }

  /** The newest check run of each name on a commit. */
  checksOn(commit: Commit) {
    return [...new Map(this.checks.filter((run) => run.commit === commit).map((run) => [run.name, run])).values()];
  }

  deedsOn(branch: Branch, ...kinds: Deed["kind"][]) {
    return this.deeds.filter((deed) => deed.branch === branch && kinds.includes(deed.kind));
  }

  wasReady(branch: Branch) {
    return this.writes.some((write) => write.kind === "mark-ready" && write.branch === branch);
  }
}

export const isOpen = ({ state }: Check) => state === "queued" || state === "in_progress";
