import type { AgentSession, AgentWork } from "../../agent/conversation.ts";
import type { Tool } from "../../agent/tool.ts";
import { commonTools } from "../../agent/tools/common.ts";
import type { ModelErrorKind } from "../../model/model.ts";
import { comparePlans } from "../../plan/compare-plans.ts";
import { MAX_PLAN_BYTES, parsePlan } from "../../plan/parse-plan.ts";
import { planSkeleton } from "../../plan/skeleton.ts";
import type { Feedback, Reply } from "../../run/feedback.ts";
import type { PlanJob } from "../../run/job.ts";
import type { Patch, Planned } from "../../run/result.ts";
import { briefing } from "../briefing.ts";
import type { PlannerState } from "../checkpoint.ts";
import { converse, type JobContext, JobFault } from "../context.ts";
import { type Customs, customsOf } from "../customs.ts";
import { setupOf } from "../learn-setup.ts";
import { sections } from "../prompt-text.ts";
import { type Asked, askUserTool, questionAboutImage } from "./ask.ts";
import { openDraft, type PlanDraft, type Submission, submitPlanTool } from "./draft.ts";
import { type RequestImages, requestImages } from "./images.ts";
import { plannerAssignment, plannerPrompt, readOnlyReminder, titleStyle, whereCommandsRun } from "./prompt.ts";
import { plannerShell } from "./shell.ts";

const MAX_STEPS = 80;

const nothing = { kind: "planned", patch: null, replies: [], changes: [], failure: null } satisfies Planned;

/** Writes the first draft or a revision. The patch that comes out touches the plan file alone, by construction. */
export async function plan(job: PlanJob, context: JobContext): Promise<Planned | Asked> {
  await context.clone.fetch(job.commit);
  const files = context.clone.files(job.commit);
  const stored = job.revision && (await files.read(job.planPath));
  const original = stored?.kind === "text" ? stored.text : (job.revision?.text ?? null);
  if (stored?.kind === "refused" && original === null) return { ...nothing, failure: stored.reason };

  const saved = context.checkpoint.saved?.work;
  const state: PlannerState =
    saved?.kind === "plan" ? saved : { kind: "plan", job, text: original, fallback: null, validAtOnce: null };
  const draft = openDraft(files, job.planPath, original, state.text);
  if (job.base) await context.clone.fetch(job.base);
  const customs = await customsOf(context, job.base ?? job.commit);
  const images = await requestImages(job, context);
  const ending = await letPlannerWork(state, context, draft, { customs, images });
  const seen = images.read().length > 0 && { imagesRead: images.read() };
  if (ending.kind === "asked") return { ...ending, ...seen };
  if (!job.revision) {
    const question = !seen && questionAboutImage(job);
    if (question) return question;
    const written = ending.kind === "submitted" ? ending.text : (draft.text() ?? "");
    const usable = written.trim() !== "" && Buffer.byteLength(written) <= MAX_PLAN_BYTES;
    // Whatever happened, there is a file for the pull request to hold.
    const text = usable ? written : planSkeleton(job.request.issue.title);
    const failure = ending.kind === "gave-up" ? ending.reason : null;
    const patch = await savePatch(job, context, text);
    return { ...nothing, patch, failure, validAtOnce: state.validAtOnce ?? false, customs, ...seen };
  }
  // An unfinished revision is dropped, since reviewers would take it for the planner's answer.
  if (ending.kind === "gave-up") return { ...nothing, failure: ending.reason };

  // A question alone makes no commit, whatever the planner touched while it answered.
  const { feedback } = job.revision;
  const answers = ending.replies.filter(({ outcome }) => outcome === "answered");
  const edited = ending.text !== original && (original === null || answers.length < Math.max(1, feedback.length));
  const [before, after] = [original ?? "", ending.text].map((text) => parsePlan(text).plan);
  return {
    ...nothing,
    patch: edited ? await savePatch(job, context, ending.text) : null,
    replies: feedback.map((each) => checkedReply(each, ending.replies, edited)),
    changes: edited && before && after ? comparePlans(before, after) : [],
  };
}

type PlannerEnding = Submission | Asked | { kind: "gave-up"; reason: string };

async function letPlannerWork(
  state: PlannerState,
  context: JobContext,
  draft: PlanDraft,
  { customs, images }: { customs: Customs; images: RequestImages },
): Promise<PlannerEnding> {
  const { job } = state;
  const paths = await context.clone.files(job.commit).list("");
  const submit = submitPlanTool(job, draft, { paths }, state);
  const { about, afterCalls } = await briefing(context, job);

  const setup = await setupOf(context, job.commit);
  const shell = plannerShell(job, context, draft.text);
  const system = sections(plannerPrompt, whereCommandsRun(setup), titleStyle(customs.commitStyle), about);
  const work = (session: AgentSession, operators: Tool[]): AgentWork<Submission | Asked> => ({
    system,
    assignment: plannerAssignment(job, draft.original, context.status),
    tools: [...commonTools(session, draft.files, shell.tools), ...operators, askUserTool(job), submit],
    maxSteps: MAX_STEPS,
    reminder: readOnlyReminder,
    afterCalls(calls) {
      // Not sooner, since a planner that ends with its first reply needs no command.
      shell.prepare();
      return afterCalls(calls);
    },
  });
  // A wrong key or an empty account waits for the operator. After these, a person can go on without the planner.
  const givesUpOn: ModelErrorKind[] = ["overflow", "refused"];
  const capture = async (): Promise<PlannerState> => ({ ...state, text: draft.text() });
  const model = images.showTo(context.model, system);
  const result = await converse({ ...context, model }, work, { role: "planner", givesUpOn, capture }).finally(
    shell.close,
  );
  return result.kind === "finished" ? result.outcome : (state.fallback ?? result);
}

async function savePatch(job: PlanJob, { clone, patches }: JobContext, text: string): Promise<Patch> {
  const { key, commit, planPath } = job;
  const patch = await clone.patchFile(commit, planPath, text);
  if (patch.length === 0) throw new JobFault(`The base already holds this very plan as ${planPath}. Delete it there.`);
  await patches.save(key, patch);
  return { id: key, base: commit };
}

/** No reply claims an edit that was not made, and no feedback goes without one. */
function checkedReply({ key }: Feedback, replies: Reply[], edited: boolean): Reply {
  const reply = replies.find(({ feedback }) => feedback === key);
  if (reply && (edited || reply.outcome !== "changed")) return reply;
  const text = reply
    ? "The planner reported a change for this but made none, so the plan is as it was. Ask again, or edit it by hand."
    : "The planner gave no reply to this. Check the plan, and ask again if it still applies.";
  return { feedback: key, outcome: "declined", text };
}
