import type { Sha } from "../../git/objects.ts";
import { latestVersions } from "../absorb/read-feedback.ts";
import { planCommitMessage, revisionCommitMessage } from "../commit-messages.ts";
import type { Feedback } from "../feedback.ts";
import type { Round } from "../intent.ts";
import type { Job, PlanJob } from "../job.ts";
import { firstDraftKey, jobKey } from "../keys.ts";
import type { JobKey, Planned } from "../result.ts";
import { resultOf, resultsOf } from "../run.ts";
import type { Facts, Revision, Stage } from "../situation.ts";
import type { Branch } from "../snapshot.ts";
import { landingOf, landJob } from "./landing.ts";

export type Assessed = { stage: Stage; due: Job[] };

/** The way from the request to a draft on its branch. Null once it is there. */
export function assessFirstDraft(facts: Facts): Assessed | null {
  const { run, snapshot } = facts;
  if (run.intent.request.terminal?.hasPlan) return null;
  const [asked] = resultsOf(run, "asked");
  if (asked && run.intent.answer === null) return { stage: { phase: "asking", questions: asked.questions }, due: [] };

  const patch = firstDraft(facts)?.patch;
  if (!patch) {
    const base = snapshot.defaultBranch?.head;
    return { stage: { phase: "planning" }, due: base ? [planJob(facts, firstDraftKey(facts), base, null)] : [] };
  }
  if (landingOf(facts, patch.id)) return null;

  const message = planCommitMessage(facts.ref.number);
  const land = landJob(facts, { change: { kind: "patch", patch }, onto: patch.base, createsBranch: true, message });
  return { stage: { phase: "planning" }, due: [land] };
}

export function firstDraft(facts: Facts): Planned | undefined {
  return resultOf(facts.run, firstDraftKey(facts), "planned");
}

/** A round's finished revision, or the job that it needs next. */
export function assessRevision(facts: Facts, branch: Branch, round: Round): Revision | Job {
  const feedback = round.feedback.map(({ key }) => key);
  // A hand edit made meanwhile is merged when the revision lands. Only if the two collide does the planner start over.
  for (let collisions = 0; ; collisions++) {
    const key = jobKey(facts, "revise", round.number, feedback, collisions);
    const result = resultOf(facts.run, key, "planned");
    if (!result) {
      const revision = { text: branch.plan?.text ?? null, feedback: round.feedback, verifiedTasks: builtTasks(facts) };
      return { ...planJob(facts, key, branch.head, revision), base: branch.mergeBase };
    }
    const { patch } = result;
    if (!patch) return { round, result, commit: null };

    const landing = landingOf(facts, patch.id);
    if (landing) return { round, result, commit: landing.made.commit };
    if (!resultsOf(facts.run, "conflict").some((conflict) => conflict.change === patch.id)) {
      const message = revisionCommitMessage(result.changes);
      return landJob(facts, { change: { kind: "patch", patch }, onto: branch.head, message });
    }
  }
}

/** What the planner failed at, unless a later revision dealt with its thread or it became a note. */
export function unansweredFeedback({ run }: Facts, revisions: Revision[]): Feedback[] {
  const topic = ({ thread, source }: Feedback): string => thread?.id ?? source;
  let left: Feedback[] = [];
  for (const { round, result } of revisions) {
    const topics = round.feedback.map(topic);
    left = result.failure === null ? left.filter((each) => !topics.includes(topic(each))) : left.concat(round.feedback);
  }
  return latestVersions(left).filter(({ source }) => !run.intent.notes.some((note) => note.source === source));
}

function builtTasks(facts: Facts): string[] {
  const built = resultsOf(facts.run, "changed").filter(
    ({ patch }) => landingOf(facts, patch.id)?.state === "on-branch",
  );
  return [...new Set(built.flatMap(({ taskId }) => taskId ?? []))];
}

function planJob(facts: Facts, key: JobKey, commit: Sha, revision: PlanJob["revision"]): PlanJob {
  const { planPath, request, comments, answer } = facts.run.intent;
  const [asked] = resultsOf(facts.run, "asked");
  const clarification = asked && answer ? { questions: asked.questions, answer } : null;
  const issueNumber = facts.ref.number;
  return { kind: "plan", key, commit, planPath, issueNumber, request, comments, clarification, revision };
}
