import type { MarkdownBlock } from "../markdown/blocks.ts";
import { leadingCode, tidy, withPlainLabel } from "../markdown/inline.ts";
import { pointsOf, saysNone } from "../markdown/prose.ts";
import type { Plan, Question, Reuse, Risk, Verification } from "../plan.ts";
import type { ProblemReport } from "../problems.ts";
import { readCommand, readFields, readPath, readVerifyCommands } from "./commands-and-paths.ts";
import { allNamed, asFields, atMostOne, type Bullet, findName, groupBullets, readBullets, readText } from "./fields.ts";
import type { Outline, PlanSection, SectionName } from "./outline.ts";
import { checkFreeText, checkNotTask, type LocatedTask, readFreeText, readTasks } from "./tasks.ts";

const QUESTION_FIELDS = ["Default", "Answer", "Option"];
const RISK_FIELDS = ["Mitigation", "Accepted"];
const MAX_OPEN_QUESTIONS = 3;

/** As much of the plan as can be read. It is complete only if no error was reported. */
export function readSections(outline: Outline, report: ProblemReport): Omit<Plan, "tasks"> & { tasks: LocatedTask[] } {
  const { top, sections, notes } = outline;
  const blocksOf = (name: SectionName): MarkdownBlock[] => sections.get(name)?.blocks ?? [];
  checkFilledIn(outline, report);
  checkFreeText(blocksOf("Out of scope"), report);
  for (const note of notes) checkNotTask(note.heading, note.line, report);
  // Not one of the outline's sections, or a person's own "Layer" would be refused as a misspelling.
  const later = pointsOf(notes.find(({ heading }) => findName(heading, ["Later"]))?.blocks ?? []);
  return {
    ...(later.length > 0 && { later }),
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
    const advice = "Under the title, say in one sentence what will be true afterwards.";
    report.warning(top.line, `The plan has no outcome. ${advice}`);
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

function readQuestions(blocks: MarkdownBlock[], report: ProblemReport): Question[] {
  const bullets = readBullets(blocks, "Open questions", QUESTION_FIELDS, report);
  const heads = groupBullets(bullets, startsQuestion).flatMap(({ head, details }) => {
    const id = idOf(head);
    if (!id) report.error(head.line, 'A question starts with its id, as in "- Q1: Which limit?".');
    return id ? { ...head, id, details } : [];
  });
  report.repeatedIds(heads, "question");
  const questions = heads.map((head) => readQuestion(head.id, head, head.details, report));
  const excess = heads.filter((_, index) => !questions[index]?.answered)[MAX_OPEN_QUESTIONS];
  if (excess) {
    report.warning(excess.line, `More than ${MAX_OPEN_QUESTIONS} questions are open. Decide those that matter least.`);
  }
  return questions;
}

function idOf(bullet: Bullet): string | undefined {
  const digits = /^Q(?:uestion)? ?(\d{1,6})$/i.exec(bullet.label)?.[1];
  return digits && `Q${Number(digits)}`;
}

function startsQuestion(bullet: Bullet): boolean {
  return idOf(bullet) !== undefined || (!bullet.nested && !findName(bullet.label, QUESTION_FIELDS));
}

function readQuestion(id: string, head: Bullet, details: Bullet[], report: ProblemReport): Question {
  const fields = asFields(details, id, QUESTION_FIELDS, report);
  const fallback = atMostOne(fields, "Default", id, report);
  const answer = atMostOne(fields, "Answer", id, report);
  const decision = answer ?? fallback;
  if (!decision) report.error(head.line, `${id} has no default. Add a nested "Default:" or "Answer:".`);

  const options = readTexts(fields, "Option", report);
  const { length } = options;
  if (!answer && length > 3) {
    report.warning(head.line, `A choice has at most three options beside its default, and ${id} has ${length}.`);
  }
  return {
    id,
    text: readText({ ...head, label: id }, report),
    answer: decision ? readText(decision, report) : "",
    answered: answer !== undefined,
    answerLine: (decision ?? head).line,
    answerEndLine: (decision ?? head).endLine,
    options,
  };
}

function readReuse(blocks: MarkdownBlock[], report: ProblemReport): Reuse[] {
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

function readRisks(blocks: MarkdownBlock[], report: ProblemReport): Risk[] {
  const bullets = readBullets(blocks, "Risks", RISK_FIELDS, report);
  const groups = groupBullets(bullets, (bullet) => !bullet.nested && !findName(bullet.label, RISK_FIELDS));
  return groups.map(({ head, details }) => {
    const fields = asFields(details, "This risk", RISK_FIELDS, report);
    const orphan = findName(head.label, RISK_FIELDS);
    if (orphan) report.error(head.line, `"${orphan}:" has no risk above it. Nest it under one.`);
    else if (fields.length === 0) {
      report.error(head.line, 'This risk has no response. Add a nested "Mitigation:" or "Accepted:".');
    }
    const [mitigations, accepted] = [readTexts(fields, "Mitigation", report), readTexts(fields, "Accepted", report)];
    return { text: withPlainLabel(tidy(head.text)), mitigations, accepted };
  });
}

function readTexts(fields: Bullet[], name: string, report: ProblemReport): string[] {
  return allNamed(fields, name).map((field) => readText(field, report));
}

function readVerification(section: PlanSection | undefined, report: ProblemReport): Verification {
  const steps = readFields(section?.blocks ?? [], "Verification", ["Setup", "Verify", "Manual"], report);
  if (section && allNamed(steps, "Verify").length === 0) {
    report.error(section.line, 'Verification has no command. Add a "Verify:" that checks the whole change.');
  }
  const manual = allNamed(steps, "Manual").map((step) => {
    if (step.expect === undefined) report.error(step.line, 'This manual step has no result. Add a nested "Expect:".');
    return { step: readText(step, report), expect: step.expect ?? "" };
  });
  const setup = allNamed(steps, "Setup").flatMap((step) =>
    saysNone(step.value) ? [] : (readCommand(step, report) ?? []),
  );
  return { ...(setup.length > 0 && { setup }), ...readVerifyCommands(steps, report), manual };
}
