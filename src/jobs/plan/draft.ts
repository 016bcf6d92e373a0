import { diffArrays } from "diff";
import { z } from "zod";
import { defineTool, type Tool } from "../../agent/tool.ts";
import { type Files, refusal, type WritableFiles } from "../../git/files.ts";
import { parsePlan, type Repository } from "../../plan/parse-plan.ts";
import type { ParsedPlan, Plan } from "../../plan/plan.ts";
import { describeProblem } from "../../plan/problems.ts";
import type { Reply } from "../../run/feedback.ts";
import type { PlanJob } from "../../run/job.ts";
import type { PlannerState } from "../checkpoint.ts";
import { matchReplies, repliesArgument, sections } from "../prompt-text.ts";

export type PlanDraft = { files: WritableFiles; original: string | null; text(): string | null };

/**
 * The repository as the planner sees it: the commit's files, read-only, with the plan held in memory over them.
 * `original` is the text that a revision started from, and `start` what an interrupted planner had made of it.
 */
export function openDraft(repository: Files, planPath: string, original: string | null, start = original): PlanDraft {
  let text = start;
  const files: WritableFiles = {
    ...repository,
    async read(path) {
      if (path !== planPath) return repository.read(path);
      return text === null ? { kind: "missing" } : { kind: "text", text };
    },
    async write(path, written) {
      const rule = `While planning, the only file that you can write is ${planPath}.`;
      if (path !== planPath) return refusal(`Refused: ${path} was not written. ${rule}`);
      text = original === null ? written : withOriginalBytes(original, written);
      return { kind: "written" };
    },
  };
  return { files, original, text: () => text };
}

/**
 * A model that writes a file whole cannot see its byte-order mark, line endings or trailing spaces. The lines that it
 * did not change get theirs back, so that a person's lines survive byte for byte.
 */
function withOriginalBytes(original: string, written: string): string {
  const mark = original.startsWith("\uFEFF") ? "\uFEFF" : "";
  const ending = /\r?\n/.exec(original)?.[0] ?? "\n";
  const [before, after] = [linesOf(original), linesOf(written)];
  let position = 0;
  const lines = diffArrays(before, after, { comparator: (a, b) => a.trimEnd() === b.trimEnd() }).flatMap(
    ({ added, removed, value }) => {
      if (added) return value.map((line) => line.replace(/\r?\n$/, ending));
      position += value.length;
      return removed ? [] : before.slice(position - value.length, position);
    },
  );
  // The original's last line may have had no ending, and may be last no longer.
  const ended = lines.map((line, index) => (line.endsWith("\n") || index === lines.length - 1 ? line : line + ending));
  return mark + ended.join("");
}

function linesOf(text: string): string[] {
  return text.replace(/^\uFEFF/, "").split(/(?<=\n)/);
}

export const submitPlan = {
  name: "submit_plan",
  description:
    "Hand the plan file to the reviewers. If it has problems, they come back to you instead: mend them and call this again.",
  input: z.object({ replies: repliesArgument.describe("One for each piece of feedback. None for a first draft.") }),
};

export type Submission = NonNullable<PlannerState["fallback"]>;

/** Keeps `fallback` and `validAtOnce` in `state` up to date. */
export function submitPlanTool(
  job: PlanJob,
  draft: PlanDraft,
  repository: Repository,
  state: PlannerState,
): Tool<Submission> {
  const { planPath, revision, clarification } = job;
  const { original } = draft;
  const feedback = revision?.feedback ?? [];
  const asked = clarification?.questions.map(({ text }) => text) ?? [];
  const before = original === null ? null : parsePlan(original, repository);

  return defineTool({
    ...submitPlan,
    finishes: true,
    async run(input) {
      const text = draft.text();
      const parsed = parsePlan(text ?? "", repository);
      state.validAtOnce ??= parsed.plan !== null;
      if (text === null) return `${planPath} does not exist yet. Write it with write_file, then submit.`;

      const { replies, missing } = matchReplies(feedback, input.replies);
      const onlyAnswers = text === original && feedback.length > 0;
      const errors = parsed.plan ? renumbered(before?.plan, parsed.plan) : parsed.problems.map(describeProblem);
      if (errors.length > 0 && !onlyAnswers) {
        return sections("The plan was not submitted. Mend these, then submit again:", errors.join("\n"));
      }

      const warnings = [
        ...newWarnings(parsed, before),
        ...(before ? [] : askedAgain(asked, parsed.plan)),
        ...(feedback.length > 0 ? replyProblems(replies, missing, text !== original) : []),
      ];
      const submittedBefore = state.fallback !== null;
      state.fallback = { kind: "submitted", text, replies };
      if (warnings.length === 0 || submittedBefore) return { finish: state.fallback };
      return sections(
        `The plan was not submitted yet. These are warnings: mend those that are right and leave the others, such as the size of a mechanical task, then call submit_plan again${feedback.length > 0 ? ", with all replies" : ""}. It will then be taken.`,
        warnings.join("\n"),
      );
    },
  });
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

function replyProblems(replies: Reply[], missing: string[], edited: boolean): string[] {
  const saysChanged = replies.some(({ outcome }) => outcome === "changed");
  const mismatch = edited
    ? 'The plan file was edited, but no reply says "changed". A question needs no edit: undo it, or correct the outcome.'
    : 'A reply says "changed", but the plan file is as it was. Make the edit, or correct the outcome.';
  const unanswered = `There is no reply to ${missing.join(", ")}. Every piece of feedback needs one.`;
  return [...(missing.length > 0 ? [unanswered] : []), ...(saysChanged === edited ? [] : [mismatch])];
}

function renumbered(before: Plan | null | undefined, after: Plan): string[] {
  return (before?.tasks ?? []).flatMap(({ id, title }) => {
    const same = after.tasks.filter((task) => task.title === title);
    const moved = same.length > 0 && !same.some((task) => task.id === id);
    return moved ? `"${title}" was ${id}, and must stay ${id}: comments and checks refer to it by that id.` : [];
  });
}
