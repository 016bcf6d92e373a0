import type { MarkdownBlock } from "../markdown/blocks.ts";
import { leadingCode, tidy, withPlainLabel } from "../markdown/inline.ts";
import { pointsOf } from "../markdown/prose.ts";
import type { Plan, Question, Reuse, Risk, Verification } from "../plan.ts";
import type { ProblemReport } from "../problems.ts";
import { attachExpectations, readChecks, readPath } from "./commands-and-paths.ts";
import { asField, atMostOne, type Bullet, findName, groupBullets, readBullets, readText } from "./fields.ts";
import { checkFreeText, checkNotTask, readFreeText } from "./free-text.ts";
import type { Outline, PlanSection, SectionName } from "./outline.ts";
import { type LocatedTask, readTasks } from "./tasks.ts";

/** As much of the plan as can be read. It is whole only if no error was reported. */
export type PartialPlan = Omit<Plan, "tasks"> & { tasks: LocatedTask[] };

export function readSections(outline: Outline, report: ProblemReport): PartialPlan {
  const { top, sections, notes } = outline;
  const blocksOf = (name: SectionName): MarkdownBlock[] => sections.get(name)?.blocks ?? [];
  checkFilledIn(outline, report);
  checkFreeText(blocksOf("Out of scope"), report);
  for (const note of notes) checkNotTask(note.heading, note.line, report);
  return {
    title: top.heading,
    outcome: readFreeText(top.blocks, report),
    questions: readQuestions(blocksOf("Open questions"), report),
    context: readFreeText(blocksOf("Context"), report),
    approach: readFreeText(blocksOf("Approach"), report),
    approachPoints: pointsOf(blocksOf("Approach").filter((block) => block.kind !== "heading")),
    outOfScope: pointsOf(blocksOf("Out of scope")),
    reuse: readReuse(blocksOf("Reuse"), report),
    risks: readRisks(blocksOf("Risks"), report),
    tasks: readTasks(sections.get("Tasks"), report),
    verification: readVerification(sections.get("Verification"), report),
    notes: notes.map((note) => ({ heading: note.heading, text: readFreeText(note.blocks, report) })),
  };
}

function checkFilledIn({ top, sections }: Outline, report: ProblemReport): void {
  if (top.heading !== "" && top.blocks.length === 0) {
    report.warning(
      top.line,
      "The plan has no outcome. Under the title, say in one sentence what will be true afterwards.",
    );
  }
  const context = sections.get("Context");
  if (context && !context.saysNone && pointsOf(context.blocks).length === 0) {
    report.error(context.line, "Context is empty. Say how things stand today and why they must change.");
  }
  const approach = sections.get("Approach");
  if (approach && pointsOf(approach.blocks).length === 0) {
    report.error(approach.line, "Approach is empty. Say how the change will be made.");
  }
}

const QUESTION_FIELDS = ["Default", "Answer", "Option"] as const;
const MAX_OPEN = 3;

export function readQuestions(blocks: readonly MarkdownBlock[], report: ProblemReport): Question[] {
  const entries = readBullets(blocks, "Open questions", QUESTION_FIELDS, report);
  const questions: Question[] = [];
  const lineOf = new Map<string, number>();
  let open = 0;
  for (const { head, details } of groupBullets(entries, startsQuestion)) {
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

function idOf(entry: Bullet): string | undefined {
  const digits = /^Q(?:uestion)? ?(\d{1,6})$/i.exec(entry.label)?.[1];
  return digits && `Q${Number(digits)}`;
}

function startsQuestion(entry: Bullet): boolean {
  return idOf(entry) !== undefined || (!entry.nested && !findName(entry.label, QUESTION_FIELDS));
}

function readQuestion(id: string, head: Bullet, details: readonly Bullet[], report: ProblemReport): Question {
  const fields = details.flatMap((entry) => asField(entry, id, QUESTION_FIELDS, report) ?? []);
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

export function readReuse(blocks: readonly MarkdownBlock[], report: ProblemReport): Reuse[] {
  return blocks.flatMap((block) => {
    const [first, ...rest] = block.kind === "bullet" ? block.children : [];
    const span = first?.kind === "paragraph" ? leadingCode(first.text) : undefined;
    if (first?.kind !== "paragraph" || !span) {
      report.error(block.line, "A Reuse entry is a bullet with a path in a code span, then what to reuse.");
      return [];
    }
    const path = readPath(span.code, block.line, report);
    const text = readFreeText([{ ...first, text: span.rest.replace(/^\s*[:：–—-]/, "") }, ...rest], report);
    return path === undefined ? [] : [{ path, line: block.line, text }];
  });
}

const RISK_FIELDS = ["Mitigation", "Accepted"] as const;

export function readRisks(blocks: readonly MarkdownBlock[], report: ProblemReport): Risk[] {
  const entries = readBullets(blocks, "Risks", RISK_FIELDS, report);
  const groups = groupBullets(entries, (entry) => !entry.nested && !findName(entry.label, RISK_FIELDS));
  return groups.map(({ head, details }) => {
    const fields = details.flatMap((entry) => asField(entry, "This risk", RISK_FIELDS, report) ?? []);
    const orphan = findName(head.label, RISK_FIELDS);
    if (orphan) report.error(head.line, `"${orphan}:" has no risk above it. Nest it under one.`);
    else if (fields.length === 0) {
      report.error(head.line, 'This risk has no response. Add a nested "Mitigation:" or "Accepted:".');
    }
    const textsOf = (name: string): string[] =>
      fields.filter((field) => field.name === name).map((field) => readText(field, report));
    return { text: withPlainLabel(tidy(head.text)), mitigations: textsOf("Mitigation"), accepted: textsOf("Accepted") };
  });
}

const VERIFICATION_FIELDS = ["Verify", "Manual", "Expect"] as const;

export function readVerification(section: PlanSection | undefined, report: ProblemReport): Verification {
  const entries = readBullets(section?.blocks ?? [], "Verification", VERIFICATION_FIELDS, report);
  const fields = entries.flatMap((entry) => asField(entry, "Verification", VERIFICATION_FIELDS, report) ?? []);
  const steps = attachExpectations(fields, report);
  if (section && !steps.some((step) => step.name === "Verify")) {
    report.error(section.line, 'Verification has no command. Add a "Verify:" that checks the whole change.');
  }
  const manual = steps
    .filter((step) => step.name === "Manual")
    .map((step) => {
      if (step.expect === undefined) report.error(step.line, 'This manual step has no result. Add a nested "Expect:".');
      return { step: readText(step, report), expect: step.expect ?? "" };
    });
  return { ...readChecks(steps, report), manual };
}
