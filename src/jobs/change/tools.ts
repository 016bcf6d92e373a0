import { z } from "zod";
import { defineTool, type Tool } from "../../agent/tool.ts";
import type { FileRefusal } from "../../git/files.ts";
import { weakenings } from "../../proof/finding.ts";
import type { Feedback, Reply } from "../../run/feedback.ts";
import type { Changed } from "../../run/result.ts";
import { sections } from "../material.ts";
import { matchReplies, repliesArgument } from "../replies.ts";
import type { Inspected } from "./inspect.ts";

const MAX_NOTES = 10;

export type Finished = { summary: string; reasons: Changed["reasons"]; replies: Reply[]; work: Inspected };

export function rememberTool(memory: string[]): Tool {
  return defineTool({
    name: "remember",
    description:
      "Leave a note for the tasks after this one and for the reviewer: a decision and why, a name or interface that you chose, or a pitfall. Not for progress, or for what the plan already says.",
    input: z.object({ note: z.string().regex(/\S/, "must not be empty").max(600).describe("One or two sentences.") }),
    async run({ note }) {
      if (memory.length === MAX_NOTES) return `A task can leave ${MAX_NOTES} notes, and this one was not kept.`;
      memory.push(note.trim());
      return "Noted.";
    },
  });
}

/** `lastTry` is what the model said when it was last sent back, for a model that then gives up. */
export function finishTaskTool(
  feedback: Feedback[],
  mustReply: boolean,
  inspect: () => Promise<Inspected | FileRefusal>,
): { tool: Tool<Finished>; lastTry(): Omit<Finished, "work"> | null } {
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
      const account = { summary, reasons, replies };
      const objection = lastTry ? null : objectionTo(work, mustReply ? missing : []);
      if (objection === null) return { finish: { ...account, work } };
      lastTry = account;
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
