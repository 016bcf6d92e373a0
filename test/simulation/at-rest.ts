import { findMarked } from "../../src/run/effect.ts";
import type { Comment } from "../../src/run/snapshot.ts";
import { copiesOf } from "./after-each-step.ts";
import { automaticMerge } from "./git.ts";
import { mergeBaseOf } from "./reads.ts";
import { Violation } from "./violation.ts";
import { type Action, APP, ISSUE, isOpen, MAINTAINERS, type World } from "./world.ts";

type FeedbackAction = Extract<Action, { kind: "feedback" }>;

/** The answer to `/plan status` reads the same, so the status comment is told by its marker. */
function statusAmong(comments: Comment[], runs: number) {
  const found = Array.from({ length: runs }, (_, run) => findMarked(comments, `${run + 1}:status`));
  return found.findLast(Boolean)?.body;
}

/** The pull request to which the issue's newest status points. */
export function pullInStatus(world: World) {
  return Number(/are in #(\d+)/.exec(statusAmong(world.issue.comments, world.requests) ?? "")?.[1]) || undefined;
}

/** The newest run's status. Empty before any run. */
export function statusOf(world: World) {
  return statusAmong(world.commentsOn(pullInStatus(world) ?? ISSUE), world.requests) ?? "";
}

export const isVerified = (status: string) => /^### (Verified|CI fails, although)/.test(status);

export const isEnded = (status: string) => status.startsWith("### Ended");

/** For whenever the app has nothing left to do. */
export function judgeRest(world: World) {
  const open = world.checks.find(isOpen);
  if (open) throw new Violation("openCheck", `"${open.name}" is ${open.state} on ${open.commit.sha}.`);

  const live = world.pulls.filter(({ comments }) => !isEnded(statusAmong(comments, world.requests) ?? "### Ended"));
  if (live.length > 1) throw new Violation("once", `${live.length} pull requests show a live run.`);
  if (live.some(({ state }) => state !== "open"))
    throw new Violation("fence", "A closed pull request shows a live run.");

  // The app no longer reads the pull request of an earlier run.
  const pull = world.pull(pullInStatus(world));
  for (const { comments } of [world.issue, ...(pull ? [pull, ...pull.threads] : [])]) {
    const twice = comments.find((comment) => comment.by === APP && copiesOf(comment, comments).length > 1);
    if (twice) throw new Violation("once", `A comment is still there twice:\n\n${twice.body}`);
  }

  const { branch, labelling } = world;
  const status = statusOf(world);
  const isAnswered = ({ kind, step }) => kind === "post" && step > labelling.step;
  const asked = MAINTAINERS.includes(labelling?.by) && !world.writes.some(isAnswered);
  if (
    asked &&
    (status === "" ||
      (isEnded(status) &&
        world.readings.some((reading) => reading.ended && reading.branch === branch && reading.step < labelling.step)))
  ) {
    throw new Violation("nextMove", "A maintainer's label has started nothing.");
  }
  if (isVerified(status) && world.checksOn(branch.head).find(({ target }) => target === null)?.state !== "success") {
    throw new Violation("green", "The status says that the head is verified, and its check does not.");
  }
  if (isVerified(status)) judgeFinished(world, status);
  for (const action of world.actionsOn(branch, "feedback")) judgeReplies(world, action, isVerified(status));
}

function judgeFinished({ main, branch: { head }, ci }: World, status: string) {
  const { conflicts } = automaticMerge({ from: mergeBaseOf(main, head).tree, to: main.tree }, head.tree);
  if (conflicts.length > 0) {
    throw new Violation("finished", `${head.sha} conflicts with ${main.sha}.`);
  }
  if (ci.findLast(({ sha }) => sha === head.sha)?.failed && status.startsWith("### Verified")) {
    throw new Violation("finished", `CI fails on ${head.sha}.`);
  }
}

/** Notes for the implementer are answered last, so a reply is missing only once the run is `finished`. */
function judgeReplies(world: World, action: FeedbackAction, finished: boolean) {
  const { text, comment, thread, branch, step } = action;
  const replies = (thread ?? branch.pull).comments.filter(({ by }) => by === APP);
  const about = replies.filter(({ body }) => body.includes(text));
  if (about.length > 1 && pullInStatus(world) === branch.pull.number)
    throw new Violation("reply", `${text} has ${about.length} replies.`);

  // In a thread, a reply that the app writes without the model does not say which comment it is for.
  const since = (reply) => world.writes.some((write) => write.comment === reply && write.step > step);
  const unnamed = thread ? replies.filter((reply) => !reply.body.includes("remark") && since(reply)) : [];
  if (finished && comment.body.includes(text) && isFeedback(world, action) && about.length + unnamed.length === 0) {
    throw new Violation("reply", `${text} has no reply.`);
  }
}

/** Remarks in an approval of finished code ask for nothing, and nor does a review that was dismissed before the app saw it. */
function isFeedback(world: World, { step, early, aside, review, branch }: FeedbackAction) {
  const reading = world.readings.find((reading) => reading.step > step && reading.pull === branch.pull);
  return !aside && !reading.dismissed.includes(review?.id) && !(early && reading.wasReady);
}
