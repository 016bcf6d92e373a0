import { description, NOT_READY, pullTitle, withBlock } from "../render/description.ts";
import { blockerComment, questionsComment, suggestionComment } from "../render/messages.ts";
import { noticeText } from "../render/notices.ts";
import { comment, type Effect } from "../run/effect.ts";
import { issueToSuggestFor } from "../run/jobs-for.ts";
import { askKey, effectKey, openPullKey } from "../run/keys.ts";
import { hasLabel, labelKey } from "../run/label.ts";
import type { IssueRecord } from "../run/run.ts";
import { isImplementation } from "../run/situation.ts";
import type { Snapshot } from "../run/snapshot.ts";
import type { RunWithStatus } from "../run/status/status-of.ts";
import { choiceEffects } from "./choices.ts";
import { duplicateEffects } from "./duplicates.ts";
import { endingEffects } from "./ending.ts";
import { replyEffects } from "./replies.ts";
import { guardEffects, reviewRequests } from "./review.ts";

export type Effects = {
  first: Effect[];
  /** These draw people to the pull request, so they wait until the view is up to date. */
  last: Effect[];
  /** The rest of a long review's replies. Writes are paced, so these are made only while there is no news. */
  backlog: Effect[];
};

const REPLIES_BEFORE_VIEW = 20;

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
      ...(pull ? guardEffects(situation, pull) : []),
      ...replies.slice(0, REPLIES_BEFORE_VIEW),
    ],
    last: [
      ...callsForHelp(situation),
      ...choiceEffects(situation),
      ...(pull ? reviewRequests(situation, pull) : openPull(situation)),
    ],
    backlog: replies.slice(REPLIES_BEFORE_VIEW),
  };
}

function startEffects({ run, snapshot }: RunWithStatus): Effect[] {
  const { command, label } = run.intent.request;
  const reaction: Effect = { kind: "react", key: effectKey(run, "react"), commentId: null };
  if (!command) return [reaction];
  const labelled = hasLabel(snapshot, label);
  return [
    reaction,
    { kind: "react", key: effectKey(run, "react-to-command"), commentId: command.commentId },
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
      base: snapshot.branch.baseBranch,
      title,
      titleIfNoDrafts: NOT_READY + title,
      body: withBlock("", description(situation) ?? ""),
    },
  ];
}

/** A new comment, with a mention, appears only when a person is needed. */
function callsForHelp(situation: RunWithStatus): Effect[] {
  const { ref, run, stage, snapshot } = situation;
  const to = [...new Set([run.intent.request.by, ...(isImplementation(stage) ? stage.approval.approvers : [])])];
  const calls = situation.status.blockers.flatMap((blocker) =>
    blocker.occasion === null
      ? []
      : comment(
          snapshot,
          effectKey(run, "need", blocker.occasion),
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
