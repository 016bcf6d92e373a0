import { z } from "zod";
import { defineTool } from "../agent/tool.ts";
import { readingTools } from "../agent/tools/file-tools.ts";
import type { SuggestJob } from "../run/job.ts";
import type { Outcome } from "../run/result.ts";
import { drawMap } from "./briefing.ts";
import { converse, type JobContext } from "./context.ts";
import { issueText, materialRule, sections } from "./prompt-text.ts";

const MAX_STEPS = 6;

const prompt = `You decide whether a new issue deserves a written plan, agreed before any code is written. If you say yes, the issue gets one comment that proposes it, and a maintainer decides. A needless comment is noise for everyone who watches the repository, so when in doubt, say no.

Say yes only if the issue asks for a change that has several reasonable approaches, or a wide blast radius: many modules, stored data, a public interface, security. Say no to typos, renames, plain bug fixes, small features with one obvious form, questions, and anything too vague to plan.

You can only read. Look at the code only if the issue leaves you unsure. ${materialRule}`;

export const submitSuggestion = defineTool({
  name: "submit_suggestion",
  description: "Give your decision.",
  input: z.object({
    needs_plan: z.boolean(),
    reason: z
      .string()
      .default("")
      .describe("If yes: one sentence, in the issue's language, naming the choice or the risk."),
  }),
  finishes: true,
  run: async ({ needs_plan, reason }) =>
    needs_plan && reason.trim() === "" ? "Give the reason too." : { finish: needs_plan ? reason : null },
});

/** Nobody asked for this, so a model that reaches no decision means silence. */
export async function suggest({ commit, issue }: SuggestJob, context: JobContext): Promise<Outcome> {
  await context.clone.fetch(commit);
  const files = context.clone.files(commit);
  const map = drawMap(await files.list(""));
  const result = await converse<string | null>(context, () => ({
    system: sections(prompt, `# The repository's files\n\n${map}`),
    assignment: `# New issue\n\n${issueText(issue)}`,
    tools: [...readingTools(files), submitSuggestion],
    maxSteps: MAX_STEPS,
  }));
  return { kind: "suggested", reason: result.kind === "finished" ? result.outcome : null };
}
