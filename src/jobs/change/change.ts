import type { AgentSession } from "../../agent/conversation.ts";
import type { AgentResult } from "../../agent/run-agent.ts";
import type { Tool } from "../../agent/tool.ts";
import type { Sha } from "../../git/objects.ts";
import { isGlob } from "../../plan/planned-files.ts";
import { passed } from "../../run/command-result.ts";
import type { ChangeJob } from "../../run/job.ts";
import type { Changed, Patch, Unsupported } from "../../run/result.ts";
import type { Workspace } from "../../sandbox/sandbox.ts";
import { changesOnBase, diffWithoutPlan } from "../branch-diff.ts";
import { briefing } from "../briefing.ts";
import { applyStored, nullIfSetupFailed, onCleanCheckout } from "../checkout.ts";
import type { ImplementerState } from "../checkpoint.ts";
import { inSession, type JobContext, JobFault, TemporaryFault } from "../context.ts";
import { sections } from "../prompt-text.ts";
import { agentFor } from "./agent.ts";
import { freeze, inspect, type Work } from "./inspect.ts";
import { implementerAssignment, implementerPrompt } from "./prompt.ts";
import { type Finished, finishTaskTool, rememberTool } from "./tools.ts";

const MAX_BRANCH_DIFF_BYTES = 30_000;

const resumeNote =
  "The work was interrupted, and goes on in a new checkout. Your changes are all there, but not what your commands left in files that git ignores, such as build output.";

type StartingPoint = Work & { continued: boolean; setupPatch: Patch | null };

/** One attempt: the model works in a workspace, and what it changed is frozen and judged. Nothing is verified here. */
export async function change(job: ChangeJob, context: JobContext): Promise<Changed | Unsupported> {
  await context.clone.fetch(job.commit);
  const written = job.files.filter(({ action }) => action !== "delete").map(({ path }) => path);
  const unsupported = await context.clone.unsupported(job.commit, job.assignment.kind === "task" ? written : []);
  // No model could do this task, and one that did the rest of it would leave a commit that only looks complete.
  if (unsupported.length > 0) return { kind: "unsupported", paths: unsupported };
  const continued = (await fromLastAttempt(job, context)) ?? (await fromReviewersTests(job, context));
  if (continued) return continued;
  return inWorkspace(job, context, job.commit, async (workspace) =>
    letModelWork(job, context, await runTaskSetup(job, context, workspace)),
  );
}

/** `commit` may hold work that is not committed yet, which the model's own git then shows as such. */
function inWorkspace(
  job: ChangeJob,
  context: JobContext,
  commit: Sha,
  work: (workspace: Workspace) => Promise<Changed>,
): Promise<Changed> {
  const planned = job.files.flatMap(({ action, path }) => (action === "delete" || isGlob(path) ? [] : path));
  const uncommit = `git reset --quiet --intent-to-add ${job.commit}`;
  const use = async (workspace: Workspace): Promise<Changed> => {
    if (commit !== job.commit) await workspace.run(uncommit, { timeoutMs: context.timeLimitMs });
    return work(workspace);
  };
  return onCleanCheckout(context, commit, use, planned);
}

/** Null if there is nothing to go on from, or it no longer applies, or it breaks the repository's setup. */
async function fromLastAttempt(job: ChangeJob, context: JobContext): Promise<Changed | null> {
  const last = job.continues ? job.earlier.at(-1)?.change : undefined;
  if (!last) return null;
  const { patch, setupPatch } = last;
  const whole = await applyStored(context, patch, job.commit);
  const setup = setupPatch && (await applyStored(context, setupPatch, job.commit));
  if (whole.kind !== "applied" || (setup && setup.kind !== "applied")) return null;

  const start = { continued: true, from: job.commit, afterSetup: setup?.tree ?? job.commit, setupPatch };
  const work = (workspace: Workspace): Promise<Changed> => letModelWork(job, context, { ...start, workspace });
  return inWorkspace(job, context, whole.commit, work).catch(nullIfSetupFailed);
}

/** Null if there are none, or they no longer apply. */
async function fromReviewersTests(job: ChangeJob, context: JobContext): Promise<Changed | null> {
  const tests = job.assignment.kind === "defects" ? job.assignment.tests : null;
  const applied = tests && (await applyStored(context, tests, job.commit));
  if (applied?.kind !== "applied") return null;
  const start = { continued: false, from: job.commit, afterSetup: applied.tree, setupPatch: tests };
  return inWorkspace(job, context, applied.commit, (workspace) => letModelWork(job, context, { ...start, workspace }));
}

async function runTaskSetup(job: ChangeJob, context: JobContext, workspace: Workspace): Promise<StartingPoint> {
  const task = job.assignment.kind === "task" ? job.assignment.task : null;
  const fresh = { workspace, continued: false, from: job.commit };
  if (!task?.setup.length) return { ...fresh, afterSetup: job.commit, setupPatch: null };

  for (const command of task.setup) {
    const run = await workspace.run(command, { timeoutMs: context.timeLimitMs, network: true });
    if (passed(run)) continue;
    throw new JobFault(`A Setup command of ${task.id} failed. If the command is wrong, change it in the plan.`, run);
  }
  const setupPatch = { id: `${job.key}:setup`, base: job.commit };
  // A second run may give other files. The model's work is restored with those of the first.
  const first = context.checkpoint.saved && (await applyStored(context, setupPatch, job.commit));
  if (first?.kind === "applied") return { ...fresh, afterSetup: first.tree, setupPatch };

  const frozen = await freeze(workspace, context.clone, job.commit);
  if (frozen.kind === "refused") {
    throw new JobFault(`What the Setup of ${task.id} changed cannot be committed. ${frozen.reason}`);
  }

  await context.patches.save(setupPatch.id, frozen.patch);
  return { ...fresh, afterSetup: frozen.tree, setupPatch };
}

/** Puts the files back as an interrupted start left them, if there was one. */
async function restoredState(job: ChangeJob, context: JobContext, start: StartingPoint): Promise<ImplementerState> {
  const saved = context.checkpoint.saved?.work;
  if (saved?.kind === "change") {
    const applied = await context.clone.apply(Buffer.from(saved.patch, "base64"), start.from);
    if (applied.kind === "applied") return start.workspace.restore(applied.tree).then(() => saved);
    await context.checkpoint.save(null);
    throw new TemporaryFault("The files of an interrupted attempt could not be restored.");
  }
  const { memory = [], outdated } = (start.continued && job.earlier.at(-1)?.change) || {};
  return { kind: "change", job, patch: "", memory: [...memory], outdated, lastTry: null };
}

export async function letModelWork(job: ChangeJob, context: JobContext, start: StartingPoint): Promise<Changed> {
  const { assignment } = job;
  const state = await restoredState(job, context, start);
  const finish = finishTaskTool(state, (disputes) => inspect(job, context, start, disputes));

  const { about, rulesFor, afterCalls } = await briefing(context, job);
  const rules = await rulesFor(job.files.map(({ path }) => path));
  const built = assignment.kind === "task" ? "" : await diffWithoutPlan(job, context.clone, MAX_BRANCH_DIFF_BYTES);
  const onBase =
    assignment.kind === "conflict" ? await changesOnBase(assignment, context.clone, MAX_BRANCH_DIFF_BYTES) : "";
  const shown = { built, onBase, lockFiles: start.merge?.lockFiles, status: context.status };
  const { checkBudgets } = context;
  const code = (session: AgentSession, operators: Tool[]): Promise<AgentResult<Finished>> =>
    agentFor(job, context.agent).work(
      { ...session, checkBudgets },
      {
        system: sections(implementerPrompt, about),
        assignment: sections(implementerAssignment(job, start.continued, shown), rules),
        tools: [...operators, rememberTool(state), finish],
        workspace: start.workspace,
        services: context.settings.services,
        afterCalls,
        resumeNote,
      },
    );
  async function capture(): Promise<ImplementerState | null> {
    const frozen = await start.workspace.freeze(start.from);
    return frozen.kind === "patch" ? { ...state, patch: frozen.patch.toString("base64") } : null;
  }
  const result = await inSession(context, code, { role: "implementer", givesUpOn: ["overflow"], capture });

  // If finish_task objected to the work and the model then gave up, that call counts. A maintainer will judge.
  const report = result.kind === "finished" ? result.outcome : state.lastTry;
  const work = result.kind === "finished" ? result.outcome.work : await inspect(job, context, start);
  const unfinished = result.kind === "gave-up" && !report ? result.reason : null;
  const empty = nothingChanged(job);
  const { tree, findings, paths, lines, diff } = work.kind === "inspected" ? work : empty;
  await context.patches.save(job.key, work.kind === "inspected" ? work.patch : Buffer.alloc(0));
  return {
    ...empty,
    tree,
    setupPatch: start.setupPatch,
    summary: report?.summary ?? "",
    gaveUp: work.kind === "refused" ? work.reason : unfinished,
    findings,
    reasons: report?.reasons ?? [],
    replies: report?.replies ?? [],
    memory: state.memory,
    outdated: state.outdated,
    notes: assignment.kind === "task" ? job.notes.map(({ key }) => key) : [],
    paths,
    lines,
    diff,
  };
}

export function nothingChanged({ key, commit, subject, assignment }: ChangeJob): Changed {
  return {
    kind: "changed",
    subject,
    assignment: assignment.kind,
    taskId: assignment.kind === "task" ? assignment.task.id : null,
    patch: { id: key, base: commit },
    setupPatch: null,
    summary: "",
    gaveUp: null,
    findings: [],
    reasons: [],
    replies: [],
    memory: [],
    notes: [],
    paths: [],
    lines: 0,
    diff: "",
  };
}
