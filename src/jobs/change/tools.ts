import { z } from "zod";
import { showPath } from "../../agent/clip.ts";
import { defineTool, nonBlankText, type Tool } from "../../agent/tool.ts";
import type { FileRefusal } from "../../git/files.ts";
import { weakenings } from "../../proof/finding.ts";
import { listed } from "../../text/wording.ts";
import type { ImplementerState } from "../checkpoint.ts";
import { matchReplies, repliesArgument, sections } from "../prompt-text.ts";
import type { Inspected } from "./inspect.ts";
import { feedbackFor } from "./prompt.ts";

const MAX_NOTES = 10;

export type Finished = NonNullable<ImplementerState["lastTry"]> & { work: Inspected };

export const remember = {
  name: "remember",
  description:
    "Leave a note for the tasks after this one and for the reviewer: a decision and why, a name or interface that you chose, or a pitfall. Not for progress, or for what the plan already says.",
  input: z.object({
    note: nonBlankText.max(600).describe("One or two sentences, of 600 characters at most."),
    replaces: z
      .string()
      .optional()
      .describe("The id of an earlier task's note that your work makes untrue, such as N2."),
  }),
};

/** Keeps `memory` and `outdated` in `state` up to date. */
export function rememberTool(state: ImplementerState): Tool {
  const { memory, job } = state;
  return defineTool({
    ...remember,
    async run({ note, replaces }) {
      const earlier = replaces ? job.memory[Number(replaces.replace(/^\s*N/i, "")) - 1] : null;
      if (earlier === undefined)
        return `There is no note ${replaces}, so nothing was kept. Check the id, or leave it out.`;
      if (earlier !== null) state.outdated = [...(state.outdated ?? []), earlier];
      if (memory.length === MAX_NOTES) return `A task can leave ${MAX_NOTES} notes, and this one was not kept.`;
      memory.push(note.trim());
      return "Noted.";
    },
  });
}

export const finishTask = {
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
};

/** Keeps `lastTry` in `state` up to date. */
export function finishTaskTool(
  state: ImplementerState,
  inspect: (disputes: boolean) => Promise<Inspected | FileRefusal>,
): Tool<Finished> {
  const { assignment, earlier } = state.job;
  const feedback = feedbackFor(state.job);
  // It has heard all of this before its work went back over its old tests or probes.
  const wasTold = earlier.at(-1)?.failure.kind === "doubts";
  return defineTool({
    ...finishTask,
    finishes: true,
    async run({ summary, unlisted_files: explained, replies: given }) {
      // What it said before it was sent back still stands, unless it says something else.
      const kept = given.length === 0 ? (state.lastTry?.replies ?? []) : [];
      const reasons = explained.length === 0 ? (state.lastTry?.reasons ?? []) : explained;
      const work = await inspect([...given, ...kept].some(({ outcome }) => outcome !== "changed"));
      if (work.kind === "refused") return `The task is not finished. ${work.reason}`;

      const { replies, missing } = matchReplies(feedback, given);
      const report = { summary, reasons, replies: [...replies, ...kept] };
      const strays = work.strays.filter(
        (stray) => !reasons.some(({ path }) => `${stray}/`.startsWith(`${path.replace(/\/$/, "")}/`)),
      );
      const unanswered = assignment.kind === "follow-up" ? missing : [];
      const objection = state.lastTry || wasTold ? "" : objectionTo({ ...work, strays }, unanswered);
      if (objection === "") return { finish: { ...report, work } };
      state.lastTry = report;
      return objection;
    },
  });
}

/** What the model is told once, before its work is taken as it is. Empty if there is nothing. */
function objectionTo(work: Inspected, unanswered: string[]): string {
  if (work.paths.length === 0 && unanswered.length > 0) {
    return `The work is not finished: nothing changed, and there is no reply to ${unanswered.join(", ")}. Make the change, or call finish_task again with \`replies\` that answer or decline each.`;
  }
  const weakened = weakenings(work);
  return sections(
    weakened.length > 0 &&
      sections(
        "The task is not finished yet, because the tests may have become weaker:",
        weakened.map(({ message }) => `- ${message}`).join("\n"),
        "Undo that unless the task needs it. If it does, call finish_task again and say why in the summary; a maintainer will then have to accept it.",
      ),
    work.strays.length > 0 &&
      sections(
        `The task is not finished yet, because it would commit new files that it does not list: ${listed(work.strays.map(showPath), 30)}.`,
        "Delete those that your commands left behind, such as logs, coverage and backups. Then call finish_task again, with a reason in `unlisted_files` for each one that the work needs.",
      ),
  );
}
