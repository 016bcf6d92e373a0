import { firstDescription, NOT_READY, pullTitle } from "../render/description.ts";
import {
  blockerComment,
  closingComment,
  handoverComment,
  nextSliceComment,
  noticeText,
  questionsComment,
  suggestionComment,
} from "../render/messages.ts";
import { issueToSuggestFor } from "../run/assess/assess.ts";
import { comment, type Effect, markerOf } from "../run/effect.ts";
import { type Ending, ISSUE_BODY } from "../run/intent.ts";
import { askKey, effectKey, openPullKey } from "../run/keys.ts";
import { hasLabel, labelKey, spellingsOf } from "../run/label.ts";
import type { IssueRecord } from "../run/run.ts";
import { isImplementation, type Situation } from "../run/situation.ts";
import type { Comment, Snapshot } from "../run/snapshot.ts";
import type { RunWithStatus } from "../run/status/status-of.ts";
import { replyEffects } from "./replies.ts";
import { choiceEffects, guardEffects, reviewRequests } from "./review.ts";

export type Effects = {
  first: Effect[];
  /** These draw people to the pull request, so they wait until the view is up to date. */
  last: Effect[];
  /** The rest of a long review's replies. Writes are paced, so these are made only while there is no news. */
  backlog: Effect[];
};

const REPLIES_BEFORE_VIEW = 3;

/** The one-off writes that are due and were not made yet. */
export function effectsFor(record: IssueRecord, snapshot: Snapshot, situation: RunWithStatus | null): Effects {
  const { first, last, backlog } = situation
    ? runEffects(situation)
    : { first: [], last: suggestionEffects(record, snapshot), backlog: [] };
  const pending = ({ key }: Effect): boolean => !record.effectsDone.has(key);
  return {
    first: [...duplicateEffects(snapshot), ...first].filter(pending),
    last: [...noticeEffects(record, snapshot, situation), ...last].filter(pending),
    backlog,
  };
}

function runEffects(situation: RunWithStatus): Effects {
  const { stage, snapshot } = situation;
  const { pull } = snapshot;
  if (stage.phase === "ended") return { first: [], last: endingEffects(situation, stage.ending), backlog: [] };
  const replies = replyEffects(situation);
  return {
    first: [
      ...startEffects(situation),
      ...(pull ? guardEffects(situation, pull) : openPull(situation)),
      ...replies.slice(0, REPLIES_BEFORE_VIEW),
    ],
    last: [...callsForHelp(situation), ...choiceEffects(situation), ...(pull ? reviewRequests(situation, pull) : [])],
    backlog: replies.slice(REPLIES_BEFORE_VIEW),
  };
}

function startEffects({ run, snapshot }: RunWithStatus): Effect[] {
  const { command, label } = run.intent.request;
  const reaction: Effect = { kind: "react", key: effectKey(run, "react"), commentId: null };
  if (!command) return [reaction];
  const toCommand: Effect = { kind: "react", key: effectKey(run, "react-to-command"), commentId: command.commentId };
  const labelled = hasLabel(snapshot, label);
  return [
    reaction,
    ...(command.commentId === ISSUE_BODY ? [] : [toCommand]),
    ...(labelled ? [] : [{ kind: "add-label", key: labelKey(run), label } as const]),
  ];
}

function openPull(situation: RunWithStatus): Effect[] {
  const { run, stage, snapshot } = situation;
  if (stage.phase === "planning" || stage.phase === "asking" || !snapshot.branch) return [];
  const title = pullTitle(situation);
  return [
    {
      kind: "open-pull",
      key: openPullKey(run),
      branch: run.intent.branch,
      since: run.intent.request.at,
      isFirst: snapshot.branch.hasPulls === false,
      base: snapshot.branch.baseBranch,
      title,
      titleIfNoDrafts: NOT_READY + title,
      body: firstDescription(situation),
    },
  ];
}

/** A new comment, with a mention, appears only when a person is needed. */
function callsForHelp(situation: RunWithStatus): Effect[] {
  const { ref, run, stage, snapshot } = situation;
  const to = [...new Set([run.intent.request.by, ...(isImplementation(stage) ? stage.approval.approvers : [])])];
  const calls = situation.status.blockers.flatMap((blocker) =>
    blocker.mentionKey === null
      ? []
      : comment(
          snapshot,
          effectKey(run, "need", blocker.mentionKey),
          run.intent.pull ?? ref.number,
          blockerComment(to, blocker),
        ),
  );
  if (stage.phase !== "asking") return calls;
  return [...calls, ...comment(snapshot, askKey(run), ref.number, questionsComment(situation, stage.questions))];
}

function noticeEffects(record: IssueRecord, snapshot: Snapshot, situation: RunWithStatus | null): Effect[] {
  // An earlier run's pull request is out of sight. All that was due there was posted before this run began.
  const inSight = [record.ref.number, snapshot.pull?.number];
  return record.inbox.notices
    .filter(({ key, on }) => inSight.includes(on) && !record.effectsDone.has(key))
    .flatMap(({ key, on, to, says }): Effect[] =>
      says.kind === "received"
        ? [{ kind: "react", key, commentId: says.commentId }]
        : comment(snapshot, key, on, noticeText(to, says, situation)),
    );
}

function suggestionEffects({ ref, inbox, earlyResults }: IssueRecord, snapshot: Snapshot): Effect[] {
  const [reason] = earlyResults.flatMap((result) => (result.kind === "suggested" && result.reason) || []);
  if (!reason || !issueToSuggestFor(inbox, snapshot)) return [];
  return comment(snapshot, "suggestion", ref.number, suggestionComment(reason, snapshot.settingsFile.settings.label));
}

/**
 * GitHub knows no fence, so a write that was in flight when its server was taken over can land beside its replacement.
 * The first of each marker stays, since that is the one that the app finds and keeps up to date.
 */
export function duplicateEffects({ issue, pull }: Snapshot): Effect[] {
  const threads = (pull?.threads ?? []).map(({ comments }) => comments);
  const comments = [issue.comments, pull?.comments ?? []].flatMap(repeats);
  // A thread that the app opened twice stays if someone has written in it.
  const openers = repeats(threads.flatMap((thread) => thread.slice(0, 1))).filter((opener) =>
    threads.some((thread) => thread.length === 1 && thread[0] === opener),
  );
  return [
    ...comments.map((comment) => deletion("delete-comment", comment)),
    ...[...threads.flatMap(repeats), ...openers].map((comment) => deletion("delete-reply", comment)),
  ];
}

function repeats(comments: readonly Comment[]): Comment[] {
  const seen = new Set<string>();
  return comments.filter((comment) => {
    const marker = markerOf(comment);
    if (marker === null) return false;
    const isRepeat = seen.has(marker);
    seen.add(marker);
    return isRepeat;
  });
}

function deletion(kind: "delete-comment" | "delete-reply", { id }: Comment): Effect {
  return { kind, key: `${kind}:${id}`, commentId: id };
}

/** The label goes first, so that whoever sees the pull request close can put it on again. */
function endingEffects(situation: Situation, ending: Ending): Effect[] {
  return [
    ...labelEffects(situation, ending),
    ...pullEffects(situation, ending),
    ...offerOfNextSlice(situation, ending),
  ];
}

function offerOfNextSlice(situation: Situation, { cause }: Ending): Effect[] {
  const { ref, run, snapshot, inbox } = situation;
  const later = run.intent.approval?.plan.later;
  if (cause !== "merged" || !later || !snapshot.issue.open || inbox.next) return [];
  return comment(snapshot, effectKey(run, "next-slice"), ref.number, nextSliceComment(situation, later));
}

function pullEffects(situation: Situation, ending: Ending): Effect[] {
  const { run, snapshot } = situation;
  const { pull, branch } = snapshot;
  // Whoever closed the pull request and opened it again wants it open.
  if (pull?.state !== "open" || !branch || ending.cause === "pull-closed") return [];

  const key = effectKey(run, "ended");
  const holdsCode = branch.changedPaths.some((path) => path !== run.intent.planPath);
  if (holdsCode) return comment(snapshot, key, pull.number, handoverComment(situation, ending));
  return [
    ...comment(snapshot, key, pull.number, closingComment(situation, ending)),
    { kind: "close-pull", key: effectKey(run, "close-pull"), pull: pull.number },
  ];
}

/** The label comes off, so that putting it on again starts the next run. */
function labelEffects({ run, snapshot, inbox }: Situation, { cause }: Ending): Effect[] {
  const stays = inbox.next !== null || ["label-removed", "issue-closed", "issue-gone", "merged"].includes(cause);
  if (stays) return [];
  // Recorded even if the label is already off, or it would be taken off a later request.
  const labels = spellingsOf(snapshot, run.intent.request.label);
  return [{ kind: "remove-labels", key: effectKey(run, "unlabel"), labels }];
}
