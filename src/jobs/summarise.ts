import { z } from "zod";
import { clipMiddle } from "../agent/clip.ts";
import { defineTool } from "../agent/tool.ts";
import { withoutHeader } from "../plan/boilerplate.ts";
import type { SummariseJob, WorkRecord } from "../run/job.ts";
import type { Summarised } from "../run/result.ts";
import { converse, faultFrom, type JobContext } from "./context.ts";
import { failureReport, materialRule, quoted, sections, verbatim } from "./prompt-text.ts";

const MAX_STEPS = 4;

/** For all diffs together. The model has no tool with which to read what is cut. */
const DIFF_CHARS = 80_000;

const prompt = `An approved plan has been implemented, and its commands pass. You write the part of the pull request's summary that takes judgement, for the person who is about to review the code.

The app itself lists which tasks are done or skipped, failed attempts, flaky commands and unplanned files. Do not repeat those, and give no status or figure of your own.

- issues: obstacles that were met, with how they were solved, and known problems or limits, with whom they affect. Only what the record shows. An empty list is fine.
- next_steps: two, or up to five if more really matter, each something that a person can do. P1 is due before merging, and is only for a risk that the record shows; P2 is due soon after, P3 some day. After a clean change, name the place that most deserves the reviewer's eye, rather than invent work. The plan was agreed, so do not ask for checks that it left out. If the work taught a lesson about this repository that would help the next agent, propose it as a line for AGENTS.md, which may not exist yet.

One or two plain sentences each, in the plan's language. ${materialRule} Reply by calling submit_summary.`;

export const submitSummary = defineTool({
  name: "submit_summary",
  description: "Give your part of the summary.",
  input: z.object({
    issues: z.array(z.string()).default([]),
    next_steps: z.array(z.object({ priority: z.enum(["P1", "P2", "P3"]), text: z.string() })).default([]),
  }),
  finishes: true,
  run: async ({ issues, next_steps }) => ({ finish: { issues, nextSteps: next_steps } }),
});

/** The facts of a summary need no model, so no failure here holds the run up. */
export async function summarise({ planText, record }: SummariseJob, context: JobContext): Promise<Summarised> {
  const works = record.map((work) => describeWork(work, DIFF_CHARS / record.length));
  const assignment = sections("# The plan", verbatim(withoutHeader(planText)), "# The record", ...works);
  const work = { system: prompt, assignment, tools: [submitSummary], maxSteps: MAX_STEPS };
  const result = await converse(context, () => work).catch((error: unknown) => {
    const fault = faultFrom(error);
    if (!fault) throw error;
    return { kind: "gave-up", reason: fault.message } as const;
  });
  return result.kind === "finished"
    ? { kind: "summarised", ...result.outcome, failure: null }
    : { kind: "summarised", issues: [], nextSteps: [], failure: result.reason };
}

function describeWork({ title, outcome, failed, notes, diff }: WorkRecord, diffChars: number): string {
  return sections(
    `## ${title}`,
    ...failed.map(({ failure }) => `An attempt failed:\n${quoted(clipMiddle(failureReport(failure), 1_500, ""))}`),
    quoted(outcome),
    notes.length > 0 && `Notes:\n${quoted(notes.join("\n"))}`,
    diff && `Its diff:\n${verbatim(clipMiddle(diff, diffChars, ""))}`,
  );
}
