import {
  type Block,
  code,
  link,
  type Optional,
  paragraphs,
  quote,
  section,
  sentences,
  series,
  strong,
  type Text,
  t,
} from "../../text/rich-text.ts";
import { counted, short } from "../../text/wording.ts";
import type { Ending, Intent } from "../intent.ts";
import { isBackground } from "../keys.ts";
import { type Facts, type Implementation, isImplementation, type Revision, type Situation } from "../situation.ts";
import type { Annotation, Blocker, Status, Step } from "../status.ts";
import { questionsBlocker, reviewBlockers, reviewTitle } from "./blockers.ts";
import { otherProgress, usageOf, withProgress } from "./progress.ts";
import { stepBlockers } from "./step-blockers.ts";
import { stepsOf } from "./steps.ts";
import { summaryOfWork } from "./summary.ts";
import { landedOf, upkeepNotes, upkeepUnderWay } from "./upkeep.ts";
import { describeDelays, leftUndone, reviewWarnings, unreadParts } from "./warnings.ts";

const MANY_ROUNDS = 4;

export type RunWithStatus = Situation & { status: Status };

/** Says where a run stands, once, for every surface. */
export function withStatus(situation: Situation): RunWithStatus {
  return { ...situation, status: statusOf(situation) };
}

function statusOf(situation: Situation): Status {
  const { stage, pausedBy, jobs, run, snapshot } = situation;
  const idle = stage.phase === "blocked" || (pausedBy !== null && jobs.every(({ key }) => isBackground(key)));
  const blockers = blockersOf(situation);
  const steps = isImplementation(stage) ? stepsOf(stage, blockers) : [];
  const unread = unreadParts(situation);
  const { title, intro } = idle ? { title: blockers[0]?.title ?? "Blocked", intro: [] } : headline(situation);
  const doneOn = isImplementation(stage) && stage.finished ? (snapshot.branch?.head ?? null) : null;
  return {
    phase: stage.phase,
    idle,
    title,
    intro: paragraphs(
      ...intro,
      ...(isImplementation(stage) ? upkeepUnderWay(stage) : []),
      ...(jobs.length > 0 ? describeDelays(run) : []),
      ...otherProgress(situation),
    ),
    blockers,
    steps: idle ? steps.map(paused) : withProgress(situation, steps),
    notes: [...leftUndone(situation), ...notesOf(situation, unread)],
    unread,
    head: headOf(situation, idle),
    verifiedHead: stage.phase === "ended" ? stage.ending.verifiedHead : doneOn,
    summary: isImplementation(stage) && stage.summary ? summaryOfWork(situation, stage, steps) : null,
    pull: run.intent.pull,
    links: linksOf(situation),
    ...usageOf(situation),
  };
}

function blockersOf(situation: Situation): Blocker[] {
  const { stage, pausedBy } = situation;
  if (isImplementation(stage)) return [...(pausedBy ? [pausedBy] : []), ...stepBlockers(stage)];
  if (pausedBy) return [pausedBy];
  if (stage.phase === "asking") return [questionsBlocker];
  return stage.phase === "in_review" ? reviewBlockers(situation, stage) : [];
}

/** An ended run has no steps. Its page still shows them, as they last stood. */
export function withLastSteps(ended: Status, before: Status | null): Status {
  return {
    ...ended,
    steps: (before?.steps ?? []).map(({ activity: _, ...step }) =>
      step.state === "running" || step.state === "waiting" ? { ...step, state: "paused", label: "Not finished" } : step,
    ),
  };
}

function paused(step: Step): Step {
  if (step.state !== "running") return step;
  return { ...step, state: "paused", label: step.kind === "follow-up" ? "Paused" : "Paused until a person acts" };
}

function headline(situation: Situation): { title: string; intro: Optional<Text>[] } {
  const { stage, run, snapshot } = situation;
  switch (stage.phase) {
    case "planning": {
      const text = t`The planner is reading the repository. A draft pull request with the plan follows; no code is written until you approve it.`;
      return { title: "Planning", intro: [text] };
    }
    case "asking":
      return { title: questionsBlocker.title, intro: [] };
    case "revising": {
      const [now, later] = [stage.round.feedback.length, run.intent.waiting.length];
      const text = sentences(
        now > 0 ? t`The planner is working through ${counted(now, "comment")}.` : t`The planner is trying again.`,
        later > 0 && t`The next revision will cover ${counted(later, "later comment")}.`,
      );
      return { title: "Revising the plan", intro: [text] };
    }
    case "in_review":
      return { title: reviewTitle(situation), intro: [] };
    case "implementing":
    case "blocked": {
      const text =
        stage.revising &&
        t`The planner is working through ${counted(stage.revising.feedback.length, "comment")}. Work goes on, and is committed once it is clear that the plan stays as it is.`;
      return { title: workingTitle(stage), intro: [text] };
    }
    case "done": {
      const skipped = stage.tasks.filter(({ work }) => work.state === "skipped").length;
      const what = skipped > 0 ? `Apart from ${counted(skipped, "skipped task")}, everything` : "Everything";
      const addressed = snapshot.settingsFile.settings.followUps === "addressed";
      const asks = t`${!addressed && t`a comment on its lines, a request for changes, or `}\`/plan <text>\` gets`;
      const text = t`${what} passed on a clean checkout of ${short(snapshot.branch?.head ?? "")}. Review the code; ${asks} a verified follow-up commit.`;
      const verified = skipped > 0 ? `Verified, with ${counted(skipped, "task")} skipped` : "Verified";
      return { title: stage.ci ? "CI fails, although the plan's commands pass" : verified, intro: [text] };
    }
    case "ended": {
      const { settingsFile, pull, branch } = snapshot;
      const { by, verifiedHead } = stage.ending;
      const blocksMerge =
        settingsFile.settings.requiredCheck && pull?.state === "open" && verifiedHead !== branch?.head;
      const text = t`The \`planfirst\` check does not pass for unverified work. To merge it anyway, comment \`/plan quit\` before the next run starts.`;
      return { title: "Ended", intro: [describeEnding(situation, stage.ending), blocksMerge && by === null && text] };
    }
  }
}

function workingTitle({ tasks, merge, ci, revising }: Implementation): string {
  if (merge) return merge.tried.conflicts.length > 0 ? "Resolving conflicts with the base" : "Merging the base";
  if (ci?.work.state === "running") return "Repairing a failure of CI";
  const verified = tasks.filter(({ work }) => work.state === "verified").length;
  return `${revising ? "Answering feedback" : "Implementing"}: ${verified} of ${counted(tasks.length, "task")} verified`;
}

const endings: Record<Ending["cause"], string> = {
  quit: "a maintainer quit it",
  merged: "its pull request was merged",
  "pull-closed": "its pull request was closed",
  "branch-deleted": "its branch was deleted",
  "issue-closed": "the issue was closed",
  "issue-gone": "the issue was transferred or deleted",
  "label-removed": "the label was removed",
};

export function describeEnding({ run }: Facts, ending: Ending): Text {
  const why = ending.by ? t`${ending.by} quit it` : endings[ending.cause];
  return sentences(t`This run ended because ${why}.`, howToStartAgain(ending, run.intent));
}

/** A merge, and closing the issue, leave the label on, so it cannot be put on again. */
function howToStartAgain({ cause, verifiedHead }: Ending, { request: { label }, approval }: Intent): Optional<Text> {
  if (cause === "merged" && approval?.plan.later) return t`To plan the next slice, comment \`/plan next\`.`;
  if (cause === "merged") return verifiedHead === null && t`To plan what is left, comment \`/plan\` on the issue.`;
  if (cause === "issue-closed") return t`To start afresh, reopen the issue and comment \`/plan\`.`;
  if (cause === "issue-gone") return t`If it was transferred, comment \`/plan\` on it in its new repository.`;
  return t`To start afresh, label the issue ${code(label)} again.`;
}

function notesOf(situation: Situation, unread: Text[]): Block[] {
  const { stage, revisions } = situation;
  switch (stage.phase) {
    case "ended":
      return section(
        strong("Not finished"),
        (stage.ending.unfinished ?? []).map((item) => quote(item)),
      );
    case "planning":
    case "asking":
      return paragraphs(...unread);
    case "in_review":
      return [...reviewWarnings(situation, stage, unread), ...revisionNotes(revisions)];
    case "revising":
      return revisionNotes(revisions);
    default:
      return paragraphs(
        ...upkeepNotes(situation, stage),
        stage.catchUpRefusal !== null &&
          !stage.merge &&
          landedOf(stage, "conflict").length === 0 &&
          t`GitHub could not bring this branch up to date with its base, so the work is built on the older base: ${stage.catchUpRefusal}`,
      );
  }
}

function revisionNotes(revisions: Revision[]): Block[] {
  const latest = revisions.findLast(({ commit }) => commit !== null);
  const changes = (latest?.result.changes ?? []).map(({ subject, change, parts }) =>
    quote(`${subject}: ${parts.length > 0 && change === "changed" ? parts.join(", ") : change}`),
  );
  return [
    ...section(t`${strong("Changed by the latest revision")} (${short(latest?.commit ?? "")})`, changes),
    ...paragraphs(
      revisions.length >= MANY_ROUNDS &&
        t`This is round ${revisions.length} of feedback. It may be quicker to name the three changes that matter most, or to cut the scope.`,
    ),
  ];
}

function headOf({ stage, run, snapshot: { branch, pull } }: Situation, idle: boolean): Status["head"] {
  if (!branch || stage.phase === "planning" || stage.phase === "asking") return null;
  if (stage.phase === "ended") {
    // What was verified stays so.
    if (!pull || stage.ending.verifiedHead === branch.head) return null;
    return { state: stage.ending.by && pull.state === "open" ? "handed-over" : "abandoned", problems: [] };
  }
  if (stage.phase !== "in_review") {
    const isVerified = isImplementation(stage) && stage.finished;
    return { state: isVerified ? "verified" : idle ? "blocked" : "running", problems: [] };
  }
  const problems = (branch.plan?.problems ?? []).map(
    ({ line, severity, message }): Annotation => ({
      path: run.intent.planPath,
      line,
      level: severity === "error" ? "failure" : "warning",
      message,
    }),
  );
  return { state: branch.plan?.plan ? "blocked" : "failed", problems };
}

function linksOf(situation: Situation): Text[] {
  const { branch, approval } = situation.run.intent;
  const page = situation.pageUrl ? [link("The run's page", situation.pageUrl)] : [];
  if (["planning", "asking", "ended"].includes(situation.stage.phase)) return page;
  return [
    ...page,
    ...(situation.snapshot.branch?.plan ? [link("Current plan", planUrl(situation, branch))] : []),
    ...(approval
      ? [t`${link("Plan as approved", planUrl(situation, approval.commit))} by ${series(approval.approvers)}`]
      : []),
    t`\`/plan help\` lists the commands`,
  ];
}

/** The plan file at a commit or on a branch. */
export function planUrl({ run, snapshot }: Facts, ref: string): string {
  const path = `${ref}/${run.intent.planPath}`.split("/").map(encodeURIComponent).join("/");
  // Parentheses would end a Markdown link.
  return `${snapshot.repositoryUrl}/blob/${path.replaceAll("(", "%28").replaceAll(")", "%29")}`;
}
