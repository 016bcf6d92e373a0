import type { Block } from "../markdown/blocks.ts";
import type { Question } from "../plan.ts";
import type { Report } from "../problems.ts";
import { asField, atMostOne, type Entry, groupEntries, readEntries, readText } from "./entries.ts";
import { findName } from "./names.ts";

const FIELDS = ["Default", "Answer", "Option"] as const;
const MAX_OPEN = 3;

export function readQuestions(blocks: readonly Block[], report: Report): Question[] {
  const entries = readEntries(blocks, "Open questions", FIELDS, report);
  const questions: Question[] = [];
  const lineOf = new Map<string, number>();
  let open = 0;
  for (const { head, details } of groupEntries(entries, startsQuestion)) {
    const id = idOf(head);
    if (!id) {
      report.error(head.line, 'A question starts with its id, as in "- Q1: Which limit?".');
      continue;
    }
    const earlier = lineOf.get(id);
    if (earlier) report.error(head.line, `${id} is already on line ${earlier}. Give this question another id.`);
    else lineOf.set(id, head.line);

    const question = readQuestion(id, head, details, report);
    questions.push(question);
    if (!question.answered && ++open === MAX_OPEN + 1) {
      report.warning(head.line, `More than ${MAX_OPEN} questions are open. Decide those that matter least.`);
    }
  }
  return questions;
}

function idOf(entry: Entry): string | undefined {
  const digits = /^Q(?:uestion)? ?(\d{1,6})$/i.exec(entry.label)?.[1];
  return digits && `Q${Number(digits)}`;
}

function startsQuestion(entry: Entry): boolean {
  return idOf(entry) !== undefined || (!entry.nested && !findName(entry.label, FIELDS));
}

function readQuestion(id: string, head: Entry, details: readonly Entry[], report: Report): Question {
  const fields = details.flatMap((entry) => asField(entry, id, FIELDS, report) ?? []);
  const fallback = atMostOne(fields, "Default", id, report);
  const answer = atMostOne(fields, "Answer", id, report);
  const decision = answer ?? fallback;
  if (!decision) report.error(head.line, `${id} has no default. Add a nested "Default:" or "Answer:".`);

  const options = fields.filter((field) => field.name === "Option").map((field) => readText(field, report));
  if (!answer && options.length > 3) {
    report.warning(
      head.line,
      `A choice has at most three options beside its default, and ${id} has ${options.length}.`,
    );
  }
  return {
    id,
    text: readText({ ...head, name: id }, report),
    answer: decision ? readText(decision, report) : "",
    answered: answer !== undefined,
    answerLine: (decision ?? head).line,
    answerEndLine: (decision ?? head).endLine,
    options,
  };
}
