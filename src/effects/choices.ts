import type { Question } from "../plan/plan.ts";
import { choiceComment, choicesIntro } from "../render/messages.ts";
import { type Effect, findMarked, marker } from "../run/effect.ts";
import { effectKey } from "../run/keys.ts";
import type { Run } from "../run/run.ts";
import { isImplementation, type Situation } from "../run/situation.ts";
import { digest } from "../text/digest.ts";

/** Offers each option of an open question as a one-click suggestion, and clears those away that no longer apply. */
export function choiceEffects({ run, stage, snapshot }: Situation): Effect[] {
  const { pull, branch } = snapshot;
  const inReview = stage.phase === "in_review" && branch?.plan?.plan;
  if (!pull || !branch || !(inReview || isImplementation(stage))) return [];

  const open = inReview ? inReview.questions.filter(({ answered }) => !answered) : [];
  const offers = open.flatMap((question) =>
    question.options.map((option) => ({ question, option, key: offerKey(run, question, option) })),
  );
  const ours = pull.threads.filter(({ comments }) => comments[0]?.from === "app");
  const outdated = ours
    .filter(({ resolved, comments }) => !resolved && comments.length === 1)
    .filter(({ comments }) => !offers.some(({ key }) => findMarked(comments, key)))
    .map(({ id }): Effect => ({ kind: "resolve", key: effectKey(run, "withdraw", id), threadId: id }));

  const missing = offers.filter(({ key }) => !ours.some(({ comments }) => findMarked(comments, key)));
  if (missing.length === 0) return outdated;

  const lines = (branch.plan?.text ?? "").split(/\r\n|\r|\n/);
  const comments = missing.map(({ question, option, key }) => {
    const before = /^\s*(?:[-*+]|\d+[.)])\s+/.exec(lines[question.answerLine - 1] ?? "")?.[0] ?? "  - ";
    const body = `${choiceComment(question, option, before)}\n\n${marker(key)}`;
    return { from: question.answerLine, to: question.answerEndLine, body };
  });
  const key = effectKey(run, "offer", digest(missing.map(({ key }) => key)));
  const { planPath: path } = run.intent;
  return [
    ...outdated,
    { kind: "suggest", key, pull: pull.number, commit: branch.head, path, body: choicesIntro, comments },
  ];
}

// A new default outdates the suggestions on the old one's line.
function offerKey(run: Run, { text, answer }: Question, option: string): string {
  return effectKey(run, "choice", digest(text, answer, option));
}
