import type { Sha } from "../git/objects.ts";
import {
  conversationReply,
  failedRevisionReply,
  replyText,
  skippedFollowUpReply,
  unreportedReply,
  unseenNoteReply,
} from "../render/messages.ts";
import { wasGiven } from "../run/assess/landing.ts";
import { type Effect, findMarked, marker } from "../run/effect.ts";
import { commentKey, type Feedback, type Reply } from "../run/feedback.ts";
import type { Round } from "../run/intent.ts";
import { replyKey } from "../run/keys.ts";
import type { Changed } from "../run/result.ts";
import type { EffectsDone } from "../run/run.ts";
import { type Implementation, isImplementation, type Revision, type Situation, type Work } from "../run/situation.ts";
import { digest } from "../text/digest.ts";

type DueReply = { feedback: Feedback; text: string; changed: boolean };

/**
 * Every piece of feedback gets one reply, once what it asked for is on the branch. If the planner failed at it and it
 * is dealt with later, that reply is rewritten.
 */
export function replyEffects(situation: Situation): Effect[] {
  const { run, revisions, stage, snapshot, effectsDone } = situation;
  const { notes } = run.intent;
  const answers = revisions
    .flatMap(revisionAnswers)
    .filter(({ feedback }) => !notes.some(({ key }) => key === feedback.key));
  if (isImplementation(stage)) {
    answers.push(...stage.followUps.flatMap(({ round, work }) => followUpAnswers(round, work)));
    if (stage.summary) answers.push(...notes.map((note) => noteAnswer(situation, stage, note)));
  }
  const effects = [...new Map(answers.map((answer) => [answer.feedback.key, answer])).values()]
    .flatMap((answer) => deliver(situation, answer))
    .filter(({ key }) => !effectsDone.has(key));
  return isImplementation(stage) && snapshot.pull ? inOneReview(effects, snapshot.pull.nodeId, effectsDone) : effects;
}

/** As many as one read of a pending review shows. */
const MAX_REPLIES_IN_REVIEW = 100;

function inOneReview(effects: Effect[], nodeId: string, effectsDone: EffectsDone): Effect[] {
  const due = effects.filter((effect) => effect.kind === "reply").slice(0, MAX_REPLIES_IN_REVIEW);
  const replies = due.map(({ key, threadId, body }) => ({ key, threadId, body }));
  const key = `replies:${digest(due.map(({ key }) => key))}`;
  const review: Effect[] =
    due.length > 0 && !effectsDone.has(key) ? [{ kind: "reply-in-review", key, nodeId, replies }] : [];
  return [...review, ...effects.filter(({ kind }) => kind !== "reply")];
}

function revisionAnswers({ round, result, commit }: Revision): DueReply[] {
  return round.feedback.map((feedback) =>
    result.failure === null
      ? answerFrom(result.replies, feedback, commit)
      : { feedback, text: failedRevisionReply(result.failure), changed: false },
  );
}

function followUpAnswers(round: Round, work: Work): DueReply[] {
  return round.feedback.flatMap((feedback) => {
    if (work.state === "verified") {
      return answerFrom(work.change ? repliesOf(work.change, feedback) : [], feedback, work.commit);
    }
    if (work.state === "answered") return answerFrom(work.change.replies, feedback, null);
    return work.state === "skipped" ? { feedback, text: skippedFollowUpReply(work.by), changed: false } : [];
  });
}

/** Where the model gave no reply but changed what the feedback is about, its summary is the reply. */
function repliesOf({ replies, paths, summary }: Changed, { key, thread }: Feedback): Reply[] {
  const touched = thread === null || paths.includes(thread.path);
  return touched ? [...replies, { feedback: key, outcome: "changed", text: summary }] : replies;
}

/** Several tasks may have seen the note. The one that acted on it has the most to say. */
function noteAnswer(situation: Situation, { tasks }: Implementation, note: Feedback): DueReply {
  if (!wasGiven(situation, note)) return { feedback: note, text: unseenNoteReply, changed: false };
  const answers = tasks.flatMap(({ work }) =>
    work.state === "verified" && work.change?.replies.some(({ feedback }) => feedback === note.key)
      ? [answerFrom(work.change.replies, note, work.commit)]
      : [],
  );
  return answers.find(({ changed }) => changed) ?? answers.at(-1) ?? answerFrom([], note, null);
}

function answerFrom(replies: Reply[], feedback: Feedback, commit: Sha | null): DueReply {
  const reply = replies.find((each) => each.feedback === feedback.key);
  const text = reply ? replyText(reply, commit) : unreportedReply(commit);
  return { feedback, text, changed: reply?.outcome === "changed" && commit !== null };
}

function deliver({ run, snapshot: { pull } }: Situation, { feedback, text, changed }: DueReply): Effect[] {
  if (!pull) return [];
  const name = replyKey(run, feedback);
  const body = `${feedback.thread ? text : conversationReply(feedback, text)}\n\n${marker(name)}`;
  const write = { key: `${name}:${digest(body)}`, body };

  if (!feedback.thread) {
    const posted = findMarked(pull.comments, name);
    if (!posted) return [{ kind: "comment", on: pull.number, ...write }];
    return posted.body === body ? [] : [{ kind: "edit-comment", commentId: posted.id, ...write }];
  }

  const thread = pull.threads.find(({ id }) => id === feedback.thread?.id);
  const [first] = thread?.comments ?? [];
  if (!thread || !first) return [];
  const posted = findMarked(thread.comments, name);
  if (!posted) return [{ kind: "reply", pull: pull.number, threadId: thread.id, commentId: first.id, ...write }];

  // Resolving a thread that has grown since would hide the newer comment.
  const latest = thread.comments.findLast(({ from }) => from === "person") ?? first;
  const settled = changed && !thread.resolved && commentKey("thread", latest) === feedback.key;
  return [
    ...(posted.body === body ? [] : [{ kind: "edit-reply", commentId: posted.id, ...write } as const]),
    ...(settled ? [{ kind: "resolve", key: `${name}:resolve`, threadId: thread.id } as const] : []),
  ];
}
