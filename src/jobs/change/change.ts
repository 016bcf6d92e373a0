import { exploreTool } from "../../agent/tools/explore.ts";
import { readingTools } from "../../agent/tools/reading.ts";
import { runTool } from "../../agent/tools/run.ts";
import { writingTools } from "../../agent/tools/writing.ts";
import type { Sha } from "../../git/objects.ts";
import type { ChangeJob } from "../../run/job.ts";
import type { Changed, Patch, Unsupported } from "../../run/result.ts";
import type { Workspace } from "../../sandbox/sandbox.ts";
import { briefing } from "../briefing.ts";
import { applyStored, onCleanCheckout, runWithNetwork, SetupFault } from "../checkout.ts";
import type { JobContext } from "../context.ts";
import { converse } from "../converse.ts";
import { JobFault } from "../fault.ts";
import { sections } from "../material.ts";
import { freeze, type Inspected, inspect } from "./inspect.ts";
import { implementerAssignment, implementerPrompt } from "./prompt.ts";
import { finishTaskTool, rememberTool } from "./tools.ts";

const MAX_STEPS = 120;
const COMMAND_TIMEOUT_MS = 10 * 60_000;

/** Where the model starts. `afterSetup` is the head with what the task's Setup changed, and nothing else. */
type Start = { continued: boolean; afterSetup: Sha; setupPatch: Patch | null };

/** One attempt: the model works in a workspace, and what it changed is frozen and judged. Nothing is verified here. */
export async function change(job: ChangeJob, context: JobContext): Promise<Changed | Unsupported> {
  await context.clone.fetch(job.commit);
  const planned = job.assignment.kind === "task" ? job.files.filter(({ action }) => action !== "delete") : [];
  const unsupported = await context.clone.unsupported(
    job.commit,
    planned.map(({ path }) => path),
  );
  // No model could do this task, and one that did the rest of it would leave a commit that only looks complete.
  if (unsupported.length > 0) return { kind: "unsupported", paths: unsupported };
  return (
    (await fromLastAttempt(job, context)) ??
    onCleanCheckout(context, job.commit, async (workspace) =>
      letModelWork(job, context, workspace, await runTaskSetup(job, context, workspace)),
    )
  );
}

/** Null if there is nothing to go on from, or it no longer applies, or it breaks the repository's setup. */
async function fromLastAttempt(job: ChangeJob, context: JobContext): Promise<Changed | null> {
  const last = job.continues ? job.earlier.at(-1)?.change : undefined;
  if (!last) return null;
  const { patch, setupPatch } = last;
  const whole = await applyStored(context, patch, job.commit);
  const setup = setupPatch && (await applyStored(context, setupPatch, job.commit));
  if (whole.kind !== "applied" || (setup && setup.kind !== "applied")) return null;

  const start = { continued: true, afterSetup: setup?.tree ?? job.commit, setupPatch };
  return onCleanCheckout(context, whole.commit, (workspace) => letModelWork(job, context, workspace, start)).catch(
    (error: unknown) => (error instanceof SetupFault ? null : Promise.reject(error)),
  );
}

async function runTaskSetup(job: ChangeJob, context: JobContext, workspace: Workspace): Promise<Start> {
  const task = job.assignment.kind === "task" ? job.assignment.task : null;
  if (!task?.setup.length) return { continued: false, afterSetup: job.commit, setupPatch: null };

  const failure = await runWithNetwork(context, workspace, task.setup);
  if (failure) {
    throw new JobFault(
      `A Setup command of ${task.id} failed. If the command is wrong, change it in the plan.`,
      failure,
    );
  }
  const frozen = await freeze(workspace, context.clone, job.commit);
  if (frozen.kind === "refused") {
    throw new JobFault(`What the Setup of ${task.id} changed cannot be committed. ${frozen.reason}`);
  }

  const setupPatch = { id: `${job.key}:setup`, base: job.commit };
  await context.patches.save(setupPatch.id, frozen.patch);
  return { continued: false, afterSetup: frozen.tree, setupPatch };
}

async function letModelWork(job: ChangeJob, context: JobContext, workspace: Workspace, start: Start): Promise<Changed> {
  const { assignment } = job;
  const { settings } = context;
  const memory = start.continued ? [...(job.earlier.at(-1)?.change.memory ?? [])] : [];
  const feedback = assignment.kind === "follow-up" ? assignment.feedback : assignment.kind === "task" ? job.notes : [];
  const inspectWork = (): ReturnType<typeof inspect> => inspect(job, context, workspace, start.afterSetup);
  const finish = finishTaskTool(feedback, assignment.kind === "follow-up", inspectWork);
  const reading = readingTools(workspace.files);
  const shell = runTool(
    "Run a command, such as a test or a build. There is no network, and nothing keeps running after it ends.",
    (command) =>
      workspace.run(command, {
        timeoutMs: Math.min(COMMAND_TIMEOUT_MS, context.timeLimitMs),
        services: settings.services,
      }),
  );

  const { about, rulesFor, afterCalls } = await briefing(context, job);
  const rules = await rulesFor(job.files.map(({ path }) => path));
  const result = await converse(
    context,
    (session) => ({
      system: sections(implementerPrompt, about),
      assignment: sections(implementerAssignment(job, start.continued), rules),
      tools: [
        ...reading,
        shell,
        exploreTool(session, reading),
        ...writingTools(workspace.files),
        rememberTool(memory),
        finish.tool,
      ],
      maxSteps: MAX_STEPS,
      afterCalls,
    }),
    ["overflow"],
  );

  // A model that was sent back about its tests and said no more has still finished. A maintainer will judge them.
  const account = result.kind === "finished" ? result.outcome : finish.lastTry();
  const work = result.kind === "finished" ? result.outcome.work : await inspectWork();
  const { patch, findings, paths, lines, diff } = work.kind === "inspected" ? work : noWork;
  const unfinished = result.kind === "gave-up" && !account ? result.reason : null;
  await context.patches.save(job.key, patch);
  return {
    kind: "changed",
    subject: job.subject,
    assignment: assignment.kind,
    taskId: assignment.kind === "task" ? assignment.task.id : null,
    patch: { id: job.key, base: job.commit },
    setupPatch: start.setupPatch,
    summary: account?.summary ?? "",
    gaveUp: work.kind === "refused" ? work.reason : unfinished,
    findings,
    reasons: account?.reasons ?? [],
    replies: account?.replies ?? [],
    memory,
    notes: assignment.kind === "task" ? job.notes.map(({ key }) => key) : [],
    paths,
    lines,
    diff,
  };
}

const noWork: Omit<Inspected, "kind"> = { patch: Buffer.alloc(0), findings: [], paths: [], lines: 0, diff: "" };
