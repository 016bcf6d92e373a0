import { externalId } from "../../src/run/check.ts";
import type { Effect, View } from "../../src/run/effect.ts";
import type { Comment } from "../../src/run/snapshot.ts";
import type { Commit } from "./git.ts";
import { APP, type CheckRun, ISSUE, isOpen, type World } from "./world.ts";

// What the app writes to GitHub, as src/github does it.

type Done = { refusal?: string; pull?: number };

export function perform(world: World, effect: Effect): Done {
  if ("on" in effect) return post(world, world.commentsOn(effect.on), effect.body, `#${effect.on}`);
  if (effect.kind === "open-pull") return openPull(world, effect);
  if (effect.kind === "reply") {
    const { id, comments } = world
      .pull(effect.pull)
      .threads.find(({ comments }) => comments[0].id === effect.commentId);
    return post(world, comments, effect.body, id, { reviewId: null, hunk: "" });
  }
  world.tell(APP, effect.kind);
  const branch = world.branches.find(
    ({ pull }) => pull && (pull.number === effect.pull || pull.nodeId === effect.nodeId),
  );
  world.writes.push({ step: world.step, kind: effect.kind === "mark-ready" ? effect.kind : "other", branch });
  if (effect.kind === "dismiss" && world.quirks.refusesDismissals) return { refusal: "Only admins may dismiss." };
  change(world, effect, branch?.pull);
  return {};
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
    case "edit-comment":
    case "edit-reply":
      return edit(world, effect.commentId, effect.body);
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

function post(world: World, among: Comment[], body: string, where: string, more = {}): Done {
  const comment = { ...world.comment(APP, body), ...more };
  among.push(comment);
  world.writes.push({ step: world.step, kind: "post", comment, among });
  world.tell(APP, `posts on ${where} ${gist(body)}`);
  return {};
}

function edit(world: World, commentId: number, body: string) {
  const comment = world.conversations.flat().find(({ id }) => id === commentId);
  if (gist(comment.body) !== gist(body)) world.tell(APP, `now shows ${gist(body)}`);
  Object.assign(comment, { body, editedAt: world.now });
}

function remove(world: World, commentId: number) {
  const comments = world.conversations.find((comments) => comments.some(({ id }) => id === commentId));
  comments?.splice(
    comments.findIndex(({ id }) => id === commentId),
    1,
  );
}

function openPull(world: World, effect: Extract<Effect, { kind: "open-pull" }>): Done {
  const branch = world.branches.find(({ name }) => name === effect.branch);
  if (branch.pull) return { pull: branch.pull.number };
  if (!branch.head) return { refusal: "The branch does not exist." };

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
  world.writes.push({ step: world.step, kind: "open-pull", branch });
  world.tell(APP, `opens #${number}`);
  return { pull: number };
}

export function textWrites(world: World, { texts }: View) {
  const comments = texts.filter(({ kind }) => kind === "comment");
  const description = texts.find(({ kind }) => kind === "description");
  const edited = (write: () => void) => () => {
    world.writes.push({ step: world.step, kind: "other" });
    write();
  };
  const pull = description && world.pull(description.pull);
  return [
    ...comments.map(({ on, commentId, body }) =>
      commentId === null
        ? () => post(world, world.commentsOn(on), body, `#${on}`)
        : edited(() => edit(world, commentId, body)),
    ),
    ...(pull ? [edited(() => Object.assign(pull, { body: description.rewrite(pull.body) }))] : []),
  ];
}

/** Closes the commit's open checks that are not among `checks`, and writes those that differ. */
export function checkWrites(world: World, run: number, commit: Commit, checks: View["checks"]) {
  const shown = world.checksOn(commit);
  const write = (current: CheckRun | undefined, check: CheckRun) => () => {
    if (current && isOpen(current)) Object.assign(current, check);
    else world.checks.push(check);
    world.writes.push({ step: world.step, kind: "check", check });
    if (check.state === "success" && check.target === null) world.tell(APP, `turns ${commit.sha} green`);
  };
  const unwanted = shown.filter((old) => isOpen(old) && !checks.some(({ name }) => name === old.name));
  return [
    ...unwanted.map((old) => write(old, { ...old, state: "cancelled", externalId: "closed" })),
    ...checks.flatMap((check) => {
      const current = shown.find(({ name }) => name === check.name);
      const id = externalId(ISSUE, run, check);
      return current?.externalId === id ? [] : write(current, { ...check, commit, run, externalId: id });
    }),
  ];
}
