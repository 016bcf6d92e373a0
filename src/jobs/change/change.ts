import { z } from "zod";
import type { AgentSession, AgentWork } from "../../agent/conversation.ts";
import { defineTool, nonBlankText, type Tool } from "../../agent/tool.ts";
import { commonTools, runTool } from "../../agent/tools/common.ts";
import type { FileRefusal } from "../../git/files.ts";
import { weakenings } from "../../proof/finding.ts";
import { passed } from "../../run/command-result.ts";
import type { ChangeJob } from "../../run/job.ts";
import type { Changed, Patch, Unsupported } from "../../run/result.ts";
import type { Workspace } from "../../sandbox/sandbox.ts";
import { briefing } from "../briefing.ts";
import { applyStored, nullIfSetupFailed, onCleanCheckout } from "../checkout.ts";
import { converse, type JobContext, JobFault } from "../context.ts";
import { matchReplies, repliesArgument, sections } from "../prompt-text.ts";
import { freeze, type Inspected, inspect, type Work } from "./inspect.ts";
import { implementerAssignment, implementerPrompt } from "./prompt.ts";

const MAX_STEPS = 120;
const MAX_NOTES = 10;
const COMMAND_TIMEOUT_MS = 10 * 60_000;

const noWork: Omit<Inspected, "kind"> = { patch: Buffer.alloc(0), findings: [], paths: [], lines: 0, diff: "" };

type Finished = Pick<Changed, "summary" | "reasons" | "replies"> & { work: Inspected };

type StartingPoint = Work & { continued: boolean; setupPatch: Patch | null };

/** One attempt: the model works in a workspace, and what it changed is frozen and judged. Nothing is verified here. */
export async function change(job: ChangeJob, context: JobContext): Promise<Changed | Unsupported> {
  await context.clone.fetch(job.commit);
  const written = job.files.filter(({ action }) => action !== "delete").map(({ path }) => path);
  const unsupported = await context.clone.unsupported(job.commit, job.assignment.kind === "task" ? written : []);
  // No model could do this task, and one that did the rest of it would leave a commit that only looks complete.
  if (unsupported.length > 0) return { kind: "unsupported", paths: unsupported };
  const continued = await fromLastAttempt(job, context);
  if (continued) return continued;
  return onCleanCheckout(context, job.commit, async (workspace) =>
    letModelWork(job, context, await runTaskSetup(job, context, workspace)),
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
  const work = (workspace: Workspace): Promise<Changed> => letModelWork(job, context, { ...start, workspace });
  return onCleanCheckout(context, whole.commit, work).catch(nullIfSetupFailed);
}

async function runTaskSetup(job: ChangeJob, context: JobContext, workspace: Workspace): Promise<StartingPoint> {
  const task = job.assignment.kind === "task" ? job.assignment.task : null;
  if (!task?.setup.length) return { workspace, continued: false, afterSetup: job.commit, setupPatch: null };

  for (const command of task.setup) {
    const run = await workspace.run(command, { timeoutMs: context.timeLimitMs, network: true });
    if (passed(run)) continue;
    throw new JobFault(`A Setup command of ${task.id} failed. If the command is wrong, change it in the plan.`, run);
  }
  const frozen = await freeze(workspace, context.clone, job.commit);
  if (frozen.kind === "refused") {
    throw new JobFault(`What the Setup of ${task.id} changed cannot be committed. ${frozen.reason}`);
  }

  const setupPatch = { id: `${job.key}:setup`, base: job.commit };
  await context.patches.save(setupPatch.id, frozen.patch);
  return { workspace, continued: false, afterSetup: frozen.tree, setupPatch };
}

async function letModelWork(job: ChangeJob, context: JobContext, start: StartingPoint): Promise<Changed> {
  const { assignment } = job;
  const { services } = context.settings;
  const timeoutMs = Math.min(COMMAND_TIMEOUT_MS, context.timeLimitMs);
  const memory = start.continued ? [...(job.earlier.at(-1)?.change.memory ?? [])] : [];
  const finish = finishTaskTool(job, () => inspect(job, context, start));

  const shell = runTool(
    "Run a command, such as a test or a build. There is no network, and nothing keeps running after it ends.",
    (command) => start.workspace.run(command, { timeoutMs, services }),
  );

  const { about, rulesFor, afterCalls } = await briefing(context, job);
  const rules = await rulesFor(job.files.map(({ path }) => path));
  const agentWork = (session: AgentSession): AgentWork<Finished> => ({
    system: sections(implementerPrompt, about),
    assignment: sections(implementerAssignment(job, start.continued), rules),
    tools: [...commonTools(session, start.workspace.files, [shell]), rememberTool(memory), finish.tool],
    maxSteps: MAX_STEPS,
    afterCalls,
  });
  const result = await converse(context, agentWork, ["overflow"]);

  // If finish_task objected to weakened tests and the model then gave up, that call counts. A maintainer will judge.
  const report = result.kind === "finished" ? result.outcome : finish.lastTry();
  const work = result.kind === "finished" ? result.outcome.work : await inspect(job, context, start);
  const { patch, findings, paths, lines, diff } = work.kind === "inspected" ? work : noWork;
  const unfinished = result.kind === "gave-up" && !report ? result.reason : null;
  await context.patches.save(job.key, patch);
  return {
    kind: "changed",
    subject: job.subject,
    assignment: assignment.kind,
    taskId: assignment.kind === "task" ? assignment.task.id : null,
    patch: { id: job.key, base: job.commit },
    setupPatch: start.setupPatch,
    summary: report?.summary ?? "",
    gaveUp: work.kind === "refused" ? work.reason : unfinished,
    findings,
    reasons: report?.reasons ?? [],
    replies: report?.replies ?? [],
    memory,
    notes: assignment.kind === "task" ? job.notes.map(({ key }) => key) : [],
    paths,
    lines,
    diff,
  };
}

function rememberTool(memory: string[]): Tool {
  return defineTool({
    name: "remember",
    description:
      "Leave a note for the tasks after this one and for the reviewer: a decision and why, a name or interface that you chose, or a pitfall. Not for progress, or for what the plan already says.",
    input: z.object({ note: nonBlankText.max(600).describe("One or two sentences.") }),
    async run({ note }) {
      if (memory.length === MAX_NOTES) return `A task can leave ${MAX_NOTES} notes, and this one was not kept.`;
      memory.push(note.trim());
      return "Noted.";
    },
  });
}

type FinishTool = { tool: Tool<Finished>; lastTry(): Omit<Finished, "work"> | null };

/** `lastTry` is what the model said when it was last sent back, for a model that then gives up. */
function finishTaskTool({ assignment, notes }: ChangeJob, inspect: () => Promise<Inspected | FileRefusal>): FinishTool {
  const feedback = assignment.kind === "follow-up" ? assignment.feedback : assignment.kind === "task" ? notes : [];
  let lastTry: Omit<Finished, "work"> | null = null;
  const tool = defineTool({
    name: "finish_task",
    description: "End your work, and have the app verify it. You cannot change anything afterwards.",
    input: z.object({
      summary: z
        .string()
        .describe("For the reviewer, in two to four sentences: what you did, and anything that is not as planned."),
      unlisted_files: z
        .array(z.object({ path: z.string(), reason: z.string() }))
        .default([])
        .describe(
          "Each file that you changed although it is not listed, or did not create or delete as listed, and why.",
        ),
      replies: repliesArgument.describe("To the feedback that you acted on, if you were given any."),
    }),
    finishes: true,
    async run({ summary, unlisted_files: reasons, replies: given }) {
      const work = await inspect();
      if (work.kind === "refused") return `The task is not finished. ${work.reason}`;

      const { replies, missing } = matchReplies(feedback, given);
      const report = { summary, reasons, replies };
      const objection = lastTry ? null : objectionTo(work, assignment.kind === "follow-up" ? missing : []);
      if (objection === null) return { finish: { ...report, work } };
      lastTry = report;
      return objection;
    },
  });
  return { tool, lastTry: () => lastTry };
}

/** What the model is told once, before its work is taken as it is. */
function objectionTo(work: Inspected, unanswered: string[]): string | null {
  if (work.paths.length === 0 && unanswered.length > 0) {
    return `The work is not finished: nothing changed, and there is no reply to ${unanswered.join(", ")}. Make the change, or call finish_task again with \`replies\` that answer or decline each.`;
  }
  const weakened = weakenings(work);
  if (weakened.length === 0) return null;
  return sections(
    "The task is not finished yet, because the tests may have become weaker:",
    weakened.map(({ message }) => `- ${message}`).join("\n"),
    "Undo that unless the task needs it. If it does, call finish_task again and say why in the summary; a maintainer will then have to accept it.",
  );
}
