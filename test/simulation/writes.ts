import { type Effect, parseExternalId, type ViewUpdate } from "../../src/run/effect.ts";
import type { Comment } from "../../src/run/snapshot.ts";
import { subjects, YES } from "../../src/run/subjects.ts";
import { applied, type Commit, changedPaths, withFiles } from "./git.ts";
import { CONTESTED_FILE } from "./project.ts";
import { mergeBaseOf } from "./reads.ts";
import { APP, type CheckRun, ISSUE, isOpen, type World } from "./world.ts";

// What GitHub does when a write of the app arrives.

export const done = <T>(value: T) => ({ kind: "done", value }) as const;
const refused = (reason: string, final = false) => ({ kind: "refused", reason, final }) as const;

export function perform(world: World, effect: Effect) {
  world.effectsArrived.add(effect.key);
  if ("on" in effect) return post(world, world.commentsOn(effect.on), effect.body, `#${effect.on}`);
  if (effect.kind === "open-pull") return openPull(world, effect);
  if (effect.kind === "reply") {
    const thread = world.pull(effect.pull).threads.find(({ comments }) => comments[0]?.id === effect.commentId);
    if (!thread) return refused("Not found.");
    return post(world, thread.comments, effect.body, thread.id, { reviewId: null, hunk: "" });
  }
  if (effect.kind === "reply-in-review") {
    const { threads } = world.pulls.find(({ nodeId }) => nodeId === effect.nodeId);
    for (const { key, threadId, body } of effect.replies) {
      world.effectsArrived.add(key);
      post(world, threads.find(({ id }) => id === threadId).comments, body, threadId, { reviewId: null, hunk: "" });
    }
    return done(null);
  }
  if (effect.kind === "edit-comment" || effect.kind === "edit-reply") return edit(world, effect.commentId, effect.body);
  world.tell(APP, effect.kind);
  const branch = world.branches.find(
    ({ pull }) => pull && (pull.number === effect.pull || pull.nodeId === effect.nodeId),
  );
  const { kind } = effect;
  world.wrote(kind === "mark-ready" || kind === "request-review" ? { kind, branch } : { kind: "other" });
  if (kind === "dismiss" && world.quirks.refusesDismissals) return refused("Only admins may dismiss.", true);
  change(world, effect, branch?.pull);
  return done(null);
}

function change(world: World, effect: Effect, pull) {
  const { issue } = world;
  switch (effect.kind) {
    case "react":
    case "request-review":
      return;
    case "add-label":
      return Object.assign(issue, { labels: [effect.label] });
    case "remove-labels":
      if (effect.labels.length > 0) world.labelling = null;
      return Object.assign(issue, { labels: issue.labels.filter((label) => !effect.labels.includes(label)) });
    case "delete-comment":
    case "delete-reply":
      return remove(world, effect.commentId);
    case "resolve": {
      const thread = world.pulls.flatMap(({ threads }) => threads).find(({ id }) => id === effect.threadId);
      return Object.assign(thread, { resolved: true });
    }
    case "suggest":
      return effect.comments.map(({ body }) =>
        world.thread(pull, effect.path).comments.push({ ...world.comment(APP, body), reviewId: null, hunk: "" }),
      );
    case "dismiss":
      return Object.assign(
        pull.reviews.find(({ id }) => id === effect.reviewId),
        { state: "dismissed" },
      );
    case "mark-ready":
      return Object.assign(pull, { draft: false, title: effect.title ?? pull.title });
    case "mark-draft":
      return Object.assign(pull, { draft: !world.quirks.refusesDrafts });
    case "close-pull":
      return Object.assign(pull, { state: "closed" });
    default:
      throw new Error(`The simulated GitHub cannot ${effect.kind}.`);
  }
}

const gist = (body: string) => JSON.stringify(body.split("\n")[0].slice(0, 130));

function post(world: World, among: Comment[], body: string, where: string, more = {}) {
  const comment = { ...world.comment(APP, body), ...more };
  among.push(comment);
  world.wrote({ kind: "post", comment, among });
  world.shown.add(body);
  world.tell(APP, `posts on ${where} ${gist(body)}`);
  return done(null);
}

function edit(world: World, commentId: number, body: string) {
  const comment = world.conversations.flat().find(({ id }) => id === commentId);
  if (!comment) return refused("Not found.");
  world.wrote({ kind: "other" });
  world.shown.add(body);
  if (gist(comment.body) !== gist(body)) world.tell(APP, `now shows ${gist(body)}`);
  Object.assign(comment, { body, editedAt: world.now });
  return done(null);
}

function remove(world: World, commentId: number) {
  const comments = world.conversations.find((comments) => comments.some(({ id }) => id === commentId));
  comments?.splice(
    comments.findIndex(({ id }) => id === commentId),
    1,
  );
}

function openPull(world: World, effect: Extract<Effect, { kind: "open-pull" }>) {
  const branch = world.branches.find(({ name }) => name === effect.branch);
  if (branch.pull) return done(branch.pull.number);
  if (!branch.head) return refused("The branch does not exist.");

  const number = ISSUE + 1 + world.pulls.length;
  const draft = !world.quirks.refusesDrafts;
  const text = { title: draft ? effect.title : effect.titleIfNoDrafts, body: effect.body };
  branch.pull = {
    number,
    nodeId: `pull${number}`,
    state: "open",
    draft,
    ...text,
    comments: [],
    reviews: [],
    threads: [],
  };
  world.pulls.push(branch.pull);
  world.wrote({ kind: "open-pull", branch });
  world.tell(APP, `opens #${number}`);
  return done(number);
}

export function show(world: World, update: ViewUpdate) {
  world.showedAt.set(world.request.worker, world.step);
  switch (update.kind) {
    case "comment": {
      const { on, commentId, body } = update;
      return commentId === null ? post(world, world.commentsOn(on), body, `#${on}`) : edit(world, commentId, body);
    }
    case "description": {
      const pull = world.pull(update.pull);
      // The real forge reads the description again just before it writes.
      if (pull.body === update.replaces) pull.body = update.body;
      world.wrote({ kind: "other" });
      return done(null);
    }
    case "check": {
      const { check, commit, externalId, replaces } = update;
      const id = replaces?.open ? replaces.id : world.checks.length;
      const { run } = parseExternalId(externalId);
      // A request to reopen a completed check run succeeds, and reopens nothing.
      const { state } = isOpen(check) && world.checks[id] && !isOpen(world.checks[id]) ? world.checks[id] : check;
      return writeCheck(world, { ...check, state, id, commit: world.commits.get(commit), run, externalId });
    }
    case "close-check": {
      const closed = { ...update.output, state: "cancelled", externalId: update.externalId } as const;
      return writeCheck(world, { ...world.checks[update.check.id], ...closed });
    }
  }
}

/** A check run's id is its index. */
function writeCheck(world: World, check: CheckRun) {
  world.checks[check.id] = check;
  world.wrote({ kind: "check", check });
  world.shown.add(`${check.name} (${check.state}): ${check.title}`);
  if (check.state === "success" && check.target === null) world.tell(APP, `turns ${check.commit.sha} green`);
  return done(null);
}

/** `from` is null to create the branch. */
export function moveRef(world: World, name: string, from: string | null, to: string) {
  const head = world.branches.find((branch) => branch.name === name)?.head;
  if ((head?.sha ?? null) !== from) return refused("The branch has moved.");
  const { change } = world.request.worker.order.job;
  push(world, name, world.commits.get(to), change.patch?.id ?? change.id);
  return done(null);
}

/** Merges the default branch in. */
export function merge(world: World, name: string) {
  const { head } = world.branches.find((branch) => branch.name === name);
  if (!head) return refused("The branch does not exist.");
  const mergeBase = mergeBaseOf(world.main, head);
  if (mergeBase === world.main) return done(null);
  const tree = applied({ from: mergeBase.tree, to: world.main.tree }, head.tree);
  if (!tree) return refused("Merge conflict.", true);
  const commit = world.commit([head, world.main], tree, APP);
  push(world, name, commit, null);
  return done(commit.sha);
}

function push(world: World, name: string, to: Commit, change: string | null) {
  const paths = changedPaths(to.parents[0].tree, to.tree);
  let branch = world.branches.find((branch) => branch.name === name);
  if (!branch) {
    // A run's first commit holds only its plan.
    branch = {
      name,
      planPath: paths.find((path) => path.startsWith("plans/")),
      head: null,
      removed: new Map(),
      pull: null,
    };
    world.branches.push(branch);
  }
  world.wrote({ kind: "ref", branch, from: branch.head, to, change });
  world.tell(APP, `pushes ${to.sha} (${paths.join(", ")})`);
  world.moveBranch(branch, to);
  if (world.quirks.hasRedCi && world.persists("CI")) {
    const id = world.ci.push({ sha: to.sha, failed: true }) - 1;
    world.send("live-issue", {
      kind: "changed",
      changes: [{ subject: subjects.ciResult(to.sha, `check:${id}`), to: YES }],
    });
  }
  if (world.quirks.hasBusyBase && CONTESTED_FILE in to.tree && world.persists("Conflict")) {
    world.main = world.commit(
      [world.main],
      withFiles(world.main.tree, { [CONTESTED_FILE]: `good after ${to.sha}` }),
      "others",
    );
    world.tell("others", `push ${world.main.sha} to main: a conflict`);
    world.send("live-issue");
  }
}
