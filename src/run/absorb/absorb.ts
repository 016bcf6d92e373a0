import { beginRun } from "../begin-run.ts";
import { obey, parseCommand } from "../commands.ts";
import type { Delivery } from "../event.ts";
import type { Input, InputOf } from "../inputs.ts";
import type { Verdict } from "../intent.ts";
import type { Login } from "../issue.ts";
import { hasLabel } from "../label.ts";
import { hasLiveRun, type IssueRecord, wasMarkedReady } from "../run.ts";
import type { Facts } from "../situation.ts";
import type { Snapshot } from "../snapshot.ts";
import {
  absorbApproval,
  absorbChangeRequest,
  explainWait,
  followPlanChange,
  grantIfDue,
  lapseIfPlannerFailed,
  type PlanHistory,
} from "./approval.ts";
import { absorbComment, absorbLateReview, absorbReviewComment } from "./comment.ts";
import { causeToEnd, end, noteReached } from "./ending.ts";
import { absorbBotFeedback, absorbFeedback, followUpMissedNotes, openRoundIfDue } from "./feedback.ts";
import { absorbLabel, followMendedSettings } from "./start.ts";
import { type IssueFacts, refuseOutsider, withInbox, withIntent } from "./update.ts";

/** What is new since the last look, with all that had to be asked of GitHub to judge it. */
export type News = {
  deliveries: Delivery[];
  inputs: Input[];
  /** Those among the inputs' authors who have write permission. */
  maintainers: ReadonlySet<Login>;
  planHistory: PlanHistory;
};

/** Folds what people did into the record of what they want. */
export function absorb(record: IssueRecord, news: News, snapshot: Snapshot): IssueRecord {
  const seen = [...record.inbox.seen, ...news.inputs.map(({ key }) => key)];
  let facts = withInbox(noteLostWebhooks(noteNewIssue({ ...record, snapshot }, news.deliveries), news), { seen });

  if (hasLiveRun(facts)) {
    const cause = causeToEnd(facts, news.deliveries);
    facts = cause ? end(facts, cause) : lapseIfPlannerFailed(followPlanChange(followMendedSettings(facts)));
  }
  for (const input of news.inputs) facts = absorbInput(facts, input, news);
  if (hasLiveRun(facts)) facts = settle(facts, news);

  const { snapshot: _, ...absorbed } = facts;
  return absorbed;
}

function noteNewIssue(facts: IssueFacts, deliveries: Delivery[]): IssueFacts {
  const [newIssue] = deliveries.flatMap(({ event }) => (event.kind === "opened" ? [event.issue] : []));
  return newIssue && facts.snapshot.settingsFile.settings.suggest && !facts.run
    ? withInbox(facts, { newIssue })
    : facts;
}

const MAX_LOST_WEBHOOKS = 5;

function noteLostWebhooks(facts: IssueFacts, { deliveries, maintainers }: News): IssueFacts {
  const earlier = facts.inbox.lostWebhooks ?? [];
  const lost = deliveries.flatMap(({ event }) => (event.kind === "lost" ? { name: event.name, at: event.at } : []));
  if (earlier.length + lost.length === 0) return facts;
  return withInbox(facts, {
    lostWebhooks: [...(maintainers.size > 0 ? [] : earlier), ...lost].slice(-MAX_LOST_WEBHOOKS),
  });
}

function absorbInput(facts: IssueFacts, input: Input, news: News): IssueFacts {
  const byMaintainer = news.maintainers.has(input.by);
  if (input.kind === "terminal") return absorbTerminalAction(facts, input);
  if (input.kind === "labelled") return absorbLabel(facts, input, byMaintainer);
  if (input.kind === "comment") return absorbComment(facts, input, byMaintainer);
  if (!hasLiveRun(facts)) return byMaintainer ? absorbLateReview(facts, input) : facts;
  if (input.kind === "bot-feedback") return absorbBotFeedback(facts, input.feedback);
  // Anyone may review the finished code, which is not a try at steering the run.
  const isPlainReview =
    input.kind === "feedback" ? !parseCommand(input.feedback.text, facts.snapshot.appName) : input.kind !== "click";
  if (!byMaintainer) return wasMarkedReady(facts) && isPlainReview ? facts : refuseOutsider(facts, input.by);

  switch (input.kind) {
    case "feedback":
      return absorbReviewComment(facts, input);
    case "approval":
      return absorbApproval(facts, input, news.planHistory);
    case "change-request":
      return absorbChangeRequest(facts, input);
    case "click": {
      const { button: verb, check } = input;
      const targets = check.target === null ? [] : [check.target];
      return obey(facts, { verb, targets, remark: "", text: verb }, input) ?? facts;
    }
  }
}

/** What follows from the state as a whole, such as a quorum reached because a request for changes was dismissed. */
function settle(facts: Facts, { inputs, maintainers }: News): Facts {
  const approvals = inputs.filter((input) => input.kind === "approval");
  const judged = approvals.reduce(explainWait, grantIfDue(facts));
  return noteReached(observe(openRoundIfDue(followUpMissedNotes(judged)), maintainers));
}

function observe(facts: Facts, maintainers: ReadonlySet<Login>): Facts {
  const { observed, approval, request } = facts.run.intent;
  const { branch, pull, mergeChecks } = facts.snapshot;
  const tasks = (approval?.plan ?? branch?.plan?.plan)?.tasks ?? [];
  return withIntent(facts, {
    observed: {
      label: observed.label || hasLabel(facts.snapshot, request.label),
      planBlob: branch?.plan?.blob ?? null,
      plannedPaths: [...new Set(tasks.flatMap(({ files }) => files.map(({ path }) => path)))],
      commits: [
        ...new Set([
          ...observed.commits,
          ...(branch?.commits.map(({ sha }) => sha) ?? []),
          ...(pull?.beforeForcePushes ?? []),
        ]),
      ],
      maintainers: [...new Set([request.by, ...(observed.maintainers ?? []), ...maintainers])],
      ciFails: (mergeChecks?.ci.failures.length ?? 0) > 0,
    },
  });
}

/** What the user of a local command does. Nobody else is there, and nothing arrives late, so it applies as it is. */
export function absorbTerminalAction(facts: IssueFacts, input: InputOf<"terminal">): IssueFacts {
  const { action, key, by, at } = input;
  const { snapshot } = facts;
  if (action.kind === "start") {
    const request = { by, at, issue: action.issue, label: "", command: null, terminal: { hasPlan: action.hasPlan } };
    const run = beginRun(facts, request, snapshot, { maintainers: new Set(), branches: [] });
    return withIntent({ ...facts, run }, { planPath: action.planPath });
  }
  if (!hasLiveRun(facts)) return facts;
  const { verdicts } = facts.run.intent;
  switch (action.kind) {
    case "answer":
      return withIntent(facts, { answer: action.text === "" ? [] : [{ by, text: action.text }] });
    case "feedback":
      return absorbFeedback(facts, { key, source: key, by, text: action.text, url: "", thread: null }, "command");
    case "approve": {
      if (facts.run.intent.approval) return facts;
      const planBlob = snapshot.branch?.plan?.blob ?? null;
      const verdict: Verdict = { kind: "approved", reviewId: verdicts.length + 1, by, planBlob, standing: "counts" };
      return grantIfDue(withIntent(facts, { verdicts: [...verdicts, verdict] }));
    }
    case "command":
      return obey(facts, { ...action, text: action.verb }, input) ?? facts;
  }
}
