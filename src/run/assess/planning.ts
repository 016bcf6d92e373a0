import type { Sha } from "../../git/objects.ts";
import type { Plan } from "../../plan/plan.ts";
import { digest } from "../../text/digest.ts";
import { planCommitMessage, revisionCommitMessage } from "../commit-messages.ts";
import { type Feedback, latestVersions } from "../feedback.ts";
import type { Round } from "../intent.ts";
import { type Job, type Order, type PlanJob, type SurveyJob, type VerifyJob, verifyJob } from "../job.ts";
import { firstDraftKey, jobKey, preflightKey, surveyKey } from "../keys.ts";
import type { Fault, JobKey, Planned, Verified } from "../result.ts";
import { faultOf, resultOf, resultsOf } from "../run.ts";
import { type Facts, isImplementation, type Revision, type Situation, type Stage } from "../situation.ts";
import type { Branch, Snapshot } from "../snapshot.ts";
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

  const message = planCommitMessage(facts);
  const landOn = (onto: Sha): Job =>
    landJob(facts, { change: { kind: "patch", patch }, onto, createsBranch: true, message });
  // The planner's own base comes first, so that reviewers are told what has changed since. But GitHub refuses a new
  // branch whose workflows are older than the default branch's.
  const wasRefused = resultsOf(run, "fault").some(({ key }) => key === landOn(patch.base).key);
  return { stage: { phase: "planning" }, due: [landOn((wasRefused && snapshot.defaultBranch?.head) || patch.base)] };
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
      const approved = facts.run.intent.approval && { isApproved: true };
      return { ...planJob(facts, key, branch.head, { ...revision, ...approved }), base: branch.mergeBase };
    }
    const { patch } = result;
    if (!patch) return { round, result, commit: null };

    const landing = landingOf(facts, patch.id);
    if (landing) return { round, result, commit: landing.made.commit };
    if (!resultsOf(facts.run, "conflict").some((conflict) => conflict.change === patch.id)) {
      const message = revisionCommitMessage(facts, result.changes);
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
  const { planPath, request, comments, linked, earlier, answer } = facts.run.intent;
  const [asked] = resultsOf(facts.run, "asked");
  const clarification = asked && answer ? { questions: asked.questions, answer } : null;
  const issueNumber = facts.ref.number;
  return {
    kind: "plan",
    key,
    commit,
    planPath,
    issueNumber,
    request,
    comments,
    linked,
    earlier,
    clarification,
    revision,
  };
}

/** The plan waits for people. Meanwhile the app looks for what they should know before they approve. */
export function assessReview(facts: Facts, branch: Branch, revisions: Revision[]): Assessed {
  const { run } = facts;
  const plan = branch.plan?.plan;
  const preflight = plan && preflightOf(facts, branch, { plan, planText: branch.plan?.text ?? "" }, []);
  const surveyJob = plan && surveyJobFor(facts, branch, plan);
  const survey = surveyJob && resultOf(run, surveyJob.key, "surveyed");

  // These only inform, so their faults hold nothing up.
  const due: Job[] = [];
  const surveyFault = (surveyJob && faultOf(run, surveyJob.key)) ?? undefined;
  if (surveyJob && !survey && !surveyFault) due.push(surveyJob);
  if (preflight && !preflight.result) due.push(preflight.job);

  return {
    stage: {
      phase: "in_review",
      plannerFailure: plannerFailure(facts, branch, revisions),
      preflight: preflight?.result ?? null,
      survey: survey ?? null,
      surveyFault,
    },
    due,
  };
}

export function overallCommands({ snapshot }: Facts, plan: Plan): string[] {
  return [...new Set([...plan.verification.commands, ...snapshot.settingsFile.settings.verify])];
}

/** The plan's overall commands, run on the base. `setup` are the plan's own commands, which wait for its approval. */
export function preflightOf(
  facts: Facts,
  branch: Branch,
  { plan, planText }: { plan: Plan; planText: string },
  setup = plan.verification.setup ?? [],
): { job: VerifyJob; result: Verified | Fault | null } {
  const commands = overallCommands(facts, plan);
  // Release 0.1.0 ran it without the plan file, under this key alone.
  const withoutPlan = preflightKey(facts, branch.mergeBase, commands);
  const key = `${withoutPlan}+${digest(planText, setup)}`;
  // A task's Setup can bring a program, for itself and for those after it.
  const later = plan.tasks.some((task) => task.setup.length > 0) ? [] : plan.tasks.flatMap((task) => task.commands);
  const preflight = { planPath: facts.run.intent.planPath, planText, later };
  const earlier = setup.length === 0 ? resultOf(facts.run, withoutPlan, "verified") : undefined;
  return {
    job: verifyJob({ key, commit: branch.mergeBase, commands, preflight }),
    result: resultOf(facts.run, key, "verified") ?? faultOf(facts.run, key) ?? earlier ?? null,
  };
}

/** What every job's checkouts start from. Nothing that a model wrote gets a network unless its approval is in force. */
export function checkoutOrder(snapshot: Snapshot, situation: Situation | null): Pick<Order, "base" | "planSetup"> {
  const { branch, defaultBranch } = snapshot;
  const base = branch
    ? { branch: branch.baseBranch, commit: branch.mergeBase }
    : defaultBranch && { branch: defaultBranch.name, commit: defaultBranch.head };
  const approved = situation && isImplementation(situation.stage) ? situation.stage.approval.plan : null;
  return { base: base ?? undefined, planSetup: approved?.verification.setup };
}

function surveyJobFor(facts: Facts, branch: Branch, plan: Plan): SurveyJob {
  const files = plan.tasks.flatMap((task) => task.files);
  return { kind: "survey", key: surveyKey(facts, branch.mergeBase, files), commit: branch.mergeBase, files };
}

function plannerFailure(facts: Facts, branch: Branch, revisions: Revision[]): string | null {
  const latest = revisions.at(-1);
  if (latest) return latest.result.failure;
  // A draft can pass the lint and still be half done, so the failure stands until a person has worked on it.
  const mended = branch.plan?.plan && branch.commits.length > 1;
  return mended ? null : (firstDraft(facts)?.failure ?? null);
}
