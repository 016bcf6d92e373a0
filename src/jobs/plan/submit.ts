import { z } from "zod";
import { defineTool, type Tool } from "../../agent/tool.ts";
import { parsePlan, type Repository } from "../../plan/parse-plan.ts";
import type { ParsedPlan, Plan } from "../../plan/plan.ts";
import { describeProblem } from "../../plan/problems.ts";
import type { Feedback, Reply } from "../../run/feedback.ts";
import { sections } from "../material.ts";
import { matchReplies, repliesArgument } from "../replies.ts";
import type { Draft } from "./draft.ts";

export type Submission = { kind: "submitted"; text: string; replies: Reply[] };

export type Submitting = {
  draft: Draft;
  planPath: string;
  /** The text that a revision started from. */
  original: string | null;
  feedback: Feedback[];
  /** The questions that were put on the issue. */
  asked: string[];
  repository: Repository;
};

export type SubmitPlan = {
  tool: Tool<Submission>;
  /** The last submission that had no error, for a model that gives up over the warnings. */
  fallback(): Submission | null;
  validAtOnce(): boolean;
};

export function submitPlanTool(submitting: Submitting): SubmitPlan {
  const { draft, planPath, original, feedback, asked, repository } = submitting;
  const before = original === null ? null : parsePlan(original, repository);
  let fallback: Submission | null = null;
  let validAtOnce: boolean | undefined;

  const tool = defineTool({
    name: "submit_plan",
    description:
      "Hand the plan file to the reviewers. If it has problems, they come back to you instead: mend them and call this again.",
    input: z.object({ replies: repliesArgument.describe("One for each piece of feedback. None for a first draft.") }),
    finishes: true,
    async run(input) {
      const text = draft.text();
      const parsed = parsePlan(text ?? "", repository);
      validAtOnce ??= parsed.plan !== null;
      if (text === null) return `${planPath} does not exist yet. Write it with write_file, then submit.`;

      const { replies, missing } = matchReplies(feedback, input.replies);
      const onlyAnswers = text === original && feedback.length > 0;
      const errors = parsed.plan ? renumbered(before?.plan, parsed.plan) : parsed.problems.map(describeProblem);
      if (errors.length > 0 && !onlyAnswers) {
        return sections("The plan was not submitted. Mend these, then submit again:", errors.join("\n"));
      }

      const doubts = [
        ...newWarnings(parsed, before),
        ...(before ? [] : askedAgain(asked, parsed.plan)),
        ...(missing.length > 0
          ? [`There is no reply to ${missing.join(", ")}. Every piece of feedback needs one.`]
          : []),
        ...(feedback.length > 0 ? mismatch(replies, text !== original) : []),
      ];
      const submittedBefore = fallback !== null;
      fallback = { kind: "submitted", text, replies };
      if (doubts.length === 0 || submittedBefore) return { finish: fallback };
      return sections(
        `The plan was not submitted yet. These are warnings: mend those that are right and leave the others, such as the size of a mechanical task, then call submit_plan again${feedback.length > 0 ? ", with all replies" : ""}. It will then be taken.`,
        doubts.join("\n"),
      );
    },
  });
  return { tool, fallback: () => fallback, validAtOnce: () => validAtOnce ?? false };
}

/** A revision is not asked to tidy what nobody commented on. */
function newWarnings({ problems }: ParsedPlan, before: ParsedPlan | null): string[] {
  const known = new Set(before?.problems.map(({ message }) => message));
  return problems.filter(({ message }) => !known.has(message)).map(describeProblem);
}

function askedAgain(asked: string[], plan: Plan | null): string[] {
  const words = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return (plan?.questions ?? [])
    .filter(({ text, answered }) => !answered && asked.map(words).includes(words(text)))
    .map(({ id }) => `${id} was asked already. Put its answer, or your decision, in Context instead.`);
}

function mismatch(replies: Reply[], edited: boolean): string[] {
  if (replies.some(({ outcome }) => outcome === "changed") === edited) return [];
  return edited
    ? [
        'The plan file was edited, but no reply says "changed". A question needs no edit: undo it, or correct the outcome.',
      ]
    : ['A reply says "changed", but the plan file is as it was. Make the edit, or correct the outcome.'];
}

function renumbered(before: Plan | null | undefined, after: Plan): string[] {
  return (before?.tasks ?? []).flatMap(({ id, title }) => {
    const same = after.tasks.filter((task) => task.title === title);
    const moved = same.length > 0 && !same.some((task) => task.id === id);
    return moved ? `"${title}" was ${id}, and must stay ${id}: comments and checks refer to it by that id.` : [];
  });
}
