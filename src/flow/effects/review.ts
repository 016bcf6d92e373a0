import { digest } from "../../core/digest.ts";
import type { Effect } from "../../core/effect.ts";
import type { Login } from "../../core/issue.ts";
import { readyKey } from "../../core/run.ts";
import { type Implementation, isImplementation, type Situation } from "../../core/situation.ts";
import type { Pull } from "../../core/snapshot.ts";
import { NOT_READY } from "../../view/description.ts";
import { dismissalMessage } from "../../view/messages.ts";
import { dismissKey, effectKey } from "../keys.ts";

/** Keeps an unfinished pull request from looking approved or ready. */
export function guardEffects({ run, stage, effectsDone }: Situation, pull: Pull): Effect[] {
  if (isImplementation(stage)) {
    const message = dismissalMessage(stage.approval);
    return stage.strayApprovals.map(({ reviewId }) => ({
      kind: "dismiss",
      key: dismissKey(run, reviewId),
      pull: pull.number,
      reviewId,
      message,
    }));
  }
  const { approvals } = run.intent;
  const backInReview = !pull.draft && effectsDone.has(readyKey(run, approvals));
  return backInReview ? [{ kind: "mark-draft", key: effectKey(run, "draft", approvals), nodeId: pull.nodeId }] : [];
}

/** Asks people to look: at the plan after each change to it, and at the code when it is verified. */
export function reviewRequests(situation: Situation, pull: Pull): Effect[] {
  const { run, stage, revisions } = situation;
  const request = (occasion: string, users: Login[], teams: string[] = []): Effect => ({
    kind: "request-review",
    key: effectKey(run, "request-review", occasion),
    pull: pull.number,
    users: [...new Set(users)],
    teams,
  });
  const starter = run.intent.request.by;

  if (stage.phase === "done") {
    const commenters = stage.followUps.at(-1)?.round.feedback.map(({ by }) => by) ?? stage.approval.approvers;
    const occasion = `code:${stage.approval.number}:${stage.followUps.length}`;
    return [markReady(situation, stage, pull), request(occasion, [starter, ...commenters])];
  }
  if (stage.phase !== "in_review") return [];

  const commenters = revisions.at(-1)?.round.feedback.map(({ by }) => by) ?? [];
  const { users = [], teams = [] } = stage.survey?.owners ?? {};
  const owners = users.filter((user) => user.toLowerCase() !== starter.toLowerCase());
  return [
    request(`plan:${run.intent.approvals}:${revisions.length}`, [starter, ...commenters]),
    ...(owners.length + teams.length > 0 ? [request(`owners:${digest(owners, teams)}`, owners, teams)] : []),
  ];
}

function markReady({ run }: Situation, { approval }: Implementation, pull: Pull): Effect {
  const title = pull.title.startsWith(NOT_READY) ? pull.title.slice(NOT_READY.length) : null;
  const { number, nodeId, draft } = pull;
  return { kind: "mark-ready", key: readyKey(run, approval.number), pull: number, nodeId, draft, title };
}
