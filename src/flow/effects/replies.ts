import { type Effect, findMarked, marker } from "../../core/effect.ts";
import type { Feedback, Reply } from "../../core/feedback.ts";
import type { Sha } from "../../core/git.ts";
import type { Round } from "../../core/intent.ts";
import {
  type Implementation,
  isImplementation,
  type Revision,
  type Situation,
  type Work,
} from "../../core/situation.ts";
import {
  conversationReply,
  failedRevisionReply,
  replyText,
  skippedFollowUpReply,
  unreportedReply,
} from "../../view/messages.ts";
import { commentKey } from "../feedback.ts";
import { effectKey } from "../keys.ts";
import { comment } from "./comment.ts";

/** `occasion` tells a second try at the same feedback from the first. */
type Answer = { feedback: Feedback; occasion: string | number; text: string; changed: boolean };

/** Every piece of feedback gets its reply, once what it asked for is on the branch. */
export function replyEffects(situation: Situation): Effect[] {
  const { revisions, stage } = situation;
  const answers = revisions.flatMap(revisionAnswers);
  if (isImplementation(stage)) {
    answers.push(...stage.followUps.flatMap(({ round, work }) => followUpAnswers(round, work)));
    if (stage.summary) answers.push(...situation.run.intent.notes.map((note) => noteAnswer(stage, note)));
  }
  return answers.flatMap((answer) => deliver(situation, answer));
}

function revisionAnswers({ round, result, commit }: Revision): Answer[] {
  return round.feedback.map((feedback) =>
    result.failure === null
      ? answerFrom(result.replies, feedback, round.number, commit)
      : { feedback, occasion: round.number, text: failedRevisionReply(result.failure), changed: false },
  );
}

function followUpAnswers({ number, feedback: all }: Round, work: Work): Answer[] {
  return all.flatMap((feedback) => {
    if (work.state === "verified") return answerFrom(work.change?.replies ?? [], feedback, number, work.commit);
    if (work.state === "answered") return answerFrom(work.replies, feedback, number, null);
    if (work.state !== "skipped") return [];
    return { feedback, occasion: number, text: skippedFollowUpReply(work.by), changed: false };
  });
}

/** Every task saw the note. The one that acted on it has the most to say. */
function noteAnswer({ tasks }: Implementation, note: Feedback): Answer {
  const answers = tasks.flatMap(({ work }) =>
    work.state === "verified" && work.change?.replies.some(({ feedback }) => feedback === note.key)
      ? [answerFrom(work.change.replies, note, "note", work.commit)]
      : [],
  );
  return answers.find(({ changed }) => changed) ?? answers.at(-1) ?? answerFrom([], note, "note", null);
}

function answerFrom(replies: Reply[], feedback: Feedback, occasion: Answer["occasion"], commit: Sha | null): Answer {
  const reply = replies.find((each) => each.feedback === feedback.key);
  const text = reply ? replyText(reply, commit) : unreportedReply(commit);
  return { feedback, occasion, text, changed: reply?.outcome === "changed" };
}

function deliver({ run, snapshot }: Situation, { feedback, occasion, text, changed }: Answer): Effect[] {
  const { pull } = snapshot;
  const key = effectKey(run, "reply", occasion, feedback.key);
  if (!pull) return [];
  if (!feedback.thread) return comment(snapshot, key, pull.number, conversationReply(feedback, text));

  const thread = pull.threads.find(({ id }) => id === feedback.thread?.id);
  const [first] = thread?.comments ?? [];
  if (!thread || !first) return [];
  if (!findMarked(thread.comments, key)) {
    return [{ kind: "reply", key, pull: pull.number, commentId: first.id, body: `${text}\n\n${marker(key)}` }];
  }
  // Resolving a thread that has grown since would hide the newer comment.
  const latest = thread.comments.findLast(({ from }) => from === "person");
  const settled = changed && !thread.resolved && latest && commentKey("thread", latest) === feedback.key;
  return settled ? [{ kind: "resolve", key: `${key}:resolve`, threadId: thread.id }] : [];
}
