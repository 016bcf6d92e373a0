import type { Question } from "../plan/plan.ts";
import { NOT_READY } from "../render/description.ts";
import { choiceComment, choicesIntro, dismissalMessage } from "../render/messages.ts";
import { isTeam, namedApprovers } from "../run/approvers.ts";
import { type Effect, findMarked, marker } from "../run/effect.ts";
import { isFromBot } from "../run/feedback.ts";
import type { Login } from "../run/issue.ts";
import { dismissKey, effectKey, markReadyKey } from "../run/keys.ts";
import { type Run, wasMarkedReady } from "../run/run.ts";
import { approversOf, type Implementation, isImplementation, type Situation } from "../run/situation.ts";
import type { Pull } from "../run/snapshot.ts";
import { digest } from "../text/digest.ts";

/** Keeps an unfinished pull request from looking approved or ready. */
export function guardEffects(situation: Situation, pull: Pull): Effect[] {
  return [...backToDraft(situation, pull), ...dismissals(situation, pull)];
}

/** The approval under which the pull request got ready has lapsed, whether or not another is in force by now. */
function backToDraft(situation: Situation, pull: Pull): Effect[] {
  const { run } = situation;
  const { approval, approvals } = run.intent;
  const numbers = Array.from({ length: approvals }, (_, index) => index + 1);
  const readyUnder = numbers.findLast((number) => wasMarkedReady(situation, number));
  if (pull.draft || readyUnder === undefined || readyUnder === approval?.number) return [];
  return [{ kind: "mark-draft", key: effectKey(run, "draft", readyUnder), nodeId: pull.nodeId }];
}

function dismissals({ run, stage }: Situation, pull: Pull): Effect[] {
  if (!isImplementation(stage)) return [];
  const message = dismissalMessage(stage.approval);
  return stage.approvalsToDismiss.map(({ reviewId }) => ({
    kind: "dismiss",
    key: dismissKey(run, reviewId),
    pull: pull.number,
    reviewId,
    message,
  }));
}

/** Asks people to look: at the plan after each change to it, and at the code when it is verified. */
export function reviewRequests(situation: Situation, pull: Pull): Effect[] {
  const { run, stage, revisions } = situation;
  const request = (reason: string, users: Login[], teams: string[] = []): Effect => ({
    kind: "request-review",
    key: effectKey(run, "request-review", reason),
    pull: pull.number,
    users: [...new Set(users)],
    teams,
  });
  const starter = run.intent.request.by;

  if (stage.phase === "done") {
    const feedback = stage.followUps.at(-1)?.round.feedback.filter((each) => !isFromBot(each));
    const commenters = feedback?.map(({ by }) => by) ?? stage.approval.approvers;
    const reason = `code:${stage.approval.number}:${stage.followUps.length}`;
    const ready = wasMarkedReady(situation) ? [] : [markReady(situation, stage, pull)];
    return [...ready, request(reason, [starter, ...commenters])];
  }
  if (isImplementation(stage) && stage.objectors.length > 0 && !stage.revising) {
    return [request(`objection:${run.intent.verdicts.length}`, stage.objectors)];
  }
  if (stage.phase !== "in_review") return [];

  const commenters = revisions.at(-1)?.round.feedback.map(({ by }) => by) ?? [];
  // Whoever approved or objected to another text has to look again before the work can start.
  const reviewers = run.intent.verdicts.map(({ by }) => by).filter((by) => !approversOf(situation).includes(by));
  const named = namedApprovers(situation);
  const users = [...(stage.survey?.owners.users ?? []), ...named.filter((handle) => !isTeam(handle))];
  const teams = [
    ...(stage.survey?.owners.teams ?? []),
    ...named.filter(isTeam).map((team) => team.replace(/.*\//, "")),
  ];
  const owners = users.filter((user) => user.toLowerCase() !== starter.toLowerCase());
  return [
    request(`plan:${run.intent.approvals}:${revisions.length}`, [starter, ...commenters, ...reviewers]),
    ...(owners.length + teams.length > 0 ? [request(`owners:${digest(owners, teams)}`, owners, teams)] : []),
  ];
}

function markReady({ run }: Situation, { approval }: Implementation, pull: Pull): Effect {
  const title = pull.title.startsWith(NOT_READY) ? pull.title.slice(NOT_READY.length) : null;
  const { number, nodeId, draft } = pull;
  return { kind: "mark-ready", key: markReadyKey(run, approval.number, draft), pull: number, nodeId, draft, title };
}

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
