import { z } from "zod";
import type { AgentSession, AgentWork } from "../agent/conversation.ts";
import { defineTool, nonBlankText, programText } from "../agent/tool.ts";
import { commonTools, runTool } from "../agent/tools/common.ts";
import type { Sha } from "../git/objects.ts";
import { withoutHeader } from "../plan/boilerplate.ts";
import { isTestFile, isWorkflow } from "../proof/file-kinds.ts";
import type { ReviewJob } from "../run/job.ts";
import type { Reviewed } from "../run/result.ts";
import type { Workspace } from "../sandbox/sandbox.ts";
import { diffWithoutPlan } from "./branch-diff.ts";
import { briefing } from "./briefing.ts";
import { freeze } from "./change/inspect.ts";
import { onCleanCheckout } from "./checkout.ts";
import type { ReviewerState } from "./checkpoint.ts";
import { converse, faultFrom, type JobContext } from "./context.ts";
import { issueText, linkedText, materialRule, quoted, remark, sections, verbatim } from "./prompt-text.ts";
import { runApproved } from "./proof/trial.ts";

const MAX_STEPS = 40;
const MAX_DEFECTS = 5;
const MAX_DIFF_BYTES = 80_000;
const COMMAND_TIMEOUT_MS = 10 * 60_000;

const prompt = `You are the reviewer of planfirst. Another engineer has built an approved plan, and its commands pass. You have not seen their reasoning. Find what is wrong with the change, and prove it.

# What to look for

- A requirement of the issue or the plan that is not met. Check each one against the code. Where the two differ the plan holds. What it puts out of scope need not be built, but must not get worse.
- Code that makes a special case of the tests' inputs, or only looks as if it did the work.
- Broken edges: empty, missing, largest and smallest values, errors, and callers of what changed.

Style, design, missing tests and faults that were there before the change are not your concern. Nor is an input so odd that no user would meet it: make that a note.

# Proof

A defect counts only if planfirst itself sees it fail. For each one, write a small test that states the right behaviour, in the project's style: in a new test file, or added to an old one without changing any of its lines. Give the command that runs that test alone, and run it first: it must fail now because of the defect, and pass once the code is right. Expect only what the issue, the plan or the behaviour before the change supports.

planfirst runs your commands on a clean checkout, to which it adds your new files and tests and nothing else that you changed. So you may try a fix, to see your test pass. A proven defect goes to the implementer, and your test is committed with the fix. Remove any file that proves nothing. A note is an entry without a command; people see it, and nothing is repaired.

Many changes have no defect, and an empty list is a good answer. The calls of one reply run in order, so make several at once, and end with submit_review. There is no network. ${materialRule}`;

export const submitReview = defineTool({
  name: "submit_review",
  description: "End the review.",
  input: z.object({
    defects: z
      .array(
        z.object({
          text: nonBlankText.describe(
            "In a sentence or two: the input, what happens, and what should, by which requirement.",
          ),
          command: programText.default("").describe("A bash command that fails because of it. Empty if you have none."),
        }),
      )
      .default([])
      .describe(`The most serious first. Only the first ${MAX_DEFECTS} are used.`),
  }),
  finishes: true,
  run: async ({ defects }) => ({ finish: defects.slice(0, MAX_DEFECTS) }),
});

/** A fresh conversation looks for defects. What it claims is proven by another job, and its failure holds nothing up. */
export async function review(job: ReviewJob, context: JobContext): Promise<Reviewed> {
  await context.clone.fetch(job.base);
  await context.clone.fetch(job.commit);
  return onCleanCheckout(context, job.commit, (workspace) => letModelReview(job, context, workspace)).catch(
    (error: unknown) => {
      const fault = faultFrom(error);
      if (!fault) throw error;
      return failed(fault.message);
    },
  );
}

function failed(failure: string): Reviewed {
  return { kind: "reviewed", defects: [], tests: null, failure };
}

async function letModelReview(job: ReviewJob, context: JobContext, workspace: Workspace): Promise<Reviewed> {
  const { clone, checkpoint } = context;
  const saved = checkpoint.saved?.work;
  const restored = saved?.kind === "review" && (await clone.apply(Buffer.from(saved.patch, "base64"), job.commit));
  if (restored && restored.kind === "applied") await workspace.restore(restored.tree);

  const shell = runTool(
    "Run a command, such as a test. There is no network, and nothing keeps running after it ends.",
    (command) => runApproved(context, workspace, command, COMMAND_TIMEOUT_MS),
  );
  const { about, afterCalls } = await briefing(context, job);
  const diff = await diffWithoutPlan(job, clone, MAX_DIFF_BYTES);
  const work = (session: AgentSession): AgentWork<Reviewed["defects"]> => ({
    system: sections(prompt, about),
    assignment: assignmentFor(job, diff),
    tools: [...commonTools(session, workspace.files, [shell]), submitReview],
    maxSteps: MAX_STEPS,
    afterCalls,
  });
  async function capture(): Promise<ReviewerState | null> {
    const frozen = await workspace.freeze(job.commit);
    return frozen.kind === "patch" ? { kind: "review", job, patch: frozen.patch.toString("base64") } : null;
  }
  const result = await converse(context, work, { capture });
  if (result.kind === "gave-up") return failed(result.reason);

  const defects = result.outcome.map(({ text, command }) => ({ text: text.trim(), command: command.trim() }));
  if (defects.every(({ command }) => command === "")) return { kind: "reviewed", defects, tests: null, failure: null };
  await context.patches.save(job.key, await additionsIn(workspace, context, job.commit));
  return { kind: "reviewed", defects, tests: { id: job.key, base: job.commit }, failure: null };
}

/** Only new files and lines added to tests: a reviewer who could edit the code could make any test fail. */
async function additionsIn(workspace: Workspace, { clone }: JobContext, commit: Sha): Promise<Buffer> {
  const frozen = await freeze(workspace, clone, commit);
  if (frozen.kind === "refused") return Buffer.alloc(0);
  const additions = (await clone.changes(commit, frozen.tree)).filter(({ path, status, linesAdded, linesRemoved }) =>
    status === "added"
      ? !isWorkflow(path) && !path.startsWith(".github/")
      : isTestFile(path) && linesAdded > 0 && linesRemoved === 0,
  );
  await workspace.restore(await clone.withChanges(commit, additions));
  const kept = await workspace.freeze(commit);
  return kept.kind === "patch" ? kept.patch : Buffer.alloc(0);
}

function assignmentFor(
  { issue, linked = [], planText, notes, memory, skipped, commands }: ReviewJob,
  diff: string,
): string {
  return sections(
    issue && `# The issue\n\n${issueText(issue)}`,
    ...linked.map(linkedText),
    `# The approved plan\n\n${verbatim(withoutHeader(planText))}`,
    skipped.length > 0 && `A maintainer skipped ${skipped.join(", ")}, so that work is rightly missing.`,
    notes.length > 0 && `# What maintainers added since\n\n${notes.map(remark).join("\n\n")}`,
    memory.length > 0 && `# Notes that tasks left for each other\n\nThey may be wrong.\n${quoted(memory.join("\n"))}`,
    `# The change\n\nYour checkout has it.\n\n${verbatim(diff)}`,
    `These commands are being run already, so you need not:\n${verbatim(commands.join("\n"))}`,
    "# Your job\n\nReview the change.",
  );
}
