import { type MarkdownBlock, textBlocks } from "../markdown/blocks.ts";
import { labelledLines, onlyCode, splitLabel, tidy } from "../markdown/inline.ts";
import { proseOf, saysNone } from "../markdown/prose.ts";
import type { PlannedFile, Task, TaskId } from "../plan.ts";
import { isDocument } from "../planned-files.ts";
import type { ProblemReport } from "../problems.ts";
import { runsProjectCheck } from "../shell/project-checks.ts";
import { readBreak, readCommand, readFields, readFilePath, readVerifyCommands } from "./commands-and-paths.ts";
import { allNamed, atMostOne, findName, findSimilarName } from "./fields.ts";
import { type PlanSection, readTaskHeading, splitAtHeadings } from "./outline.ts";

/** A task, with the lines at which later checks report. `estimateLine` is undefined without a valid estimate. */
export type LocatedTask = Task & {
  locatedFiles: (PlannedFile & { line: number })[];
  dependsOnLine: number;
  estimateLine: number | undefined;
};

const TASK_FIELDS = ["Create", "Edit", "Delete", "Depends on", "Estimate", "Setup", "Verify"];
/** Prose often begins with this word, so it is a field only in a list with the others. */
const BREAKS = "Breaks";
const ACTIONS: Partial<Record<string, PlannedFile["action"]>> = { Create: "create", Edit: "edit", Delete: "delete" };

export function readTasks(section: PlanSection | undefined, report: ProblemReport): LocatedTask[] {
  if (!section) return [];
  const { before, parts } = splitAtHeadings(
    section.blocks,
    (heading) => heading.depth === 3 || readTaskHeading(heading.text) !== undefined,
  );
  if (parts.length === 0) report.error(section.line, 'The plan has no task. Add one, starting with "### T1: title".');
  if (before[0]) {
    report.error(before[0].line, 'This is not part of a task, so it would be ignored. Put it under a "### T1: title".');
  }

  return parts.flatMap(({ heading, blocks }) => {
    const { line } = heading;
    const name = readTaskHeading(heading.text);
    if (!name) {
      report.error(line, 'A task\'s heading is its id, a colon and its title, as in "### T1: Add the parser".');
      return [];
    }
    if (heading.depth !== 3) checkNotTask(heading.text, line, report);
    if (name.title === "") report.error(line, `${name.id} has no title. Write one after "${name.id}:".`);
    return [readTask({ ...name, line }, blocks, report)];
  });
}

function readTask(
  head: Pick<Task, "id" | "title" | "line">,
  blocks: MarkdownBlock[],
  report: ProblemReport,
): LocatedTask {
  const { id, line } = head;
  const { prose, list, after } = splitTaskBody(blocks);
  if (after[0]) report.error(after[0].line, `Text after ${id}'s fields would be ignored. Move it above them.`);
  const bullets = [...list, ...after.filter(({ kind }) => kind === "bullet")];
  const fields = readFields(bullets, id, [...TASK_FIELDS, BREAKS], report);

  const checks = readVerifyCommands(fields, report);
  if (allNamed(fields, "Verify").length === 0) {
    report.error(line, `${id} has no command. Add a "Verify:" that fails until the task is done.`);
  }

  if (!fields.some(({ label }) => ACTIONS[label])) {
    report.error(line, `${id} names no file. Add a "Create:", "Edit:" or "Delete:".`);
  }
  const locatedFiles = fields.flatMap((field) => {
    const action = ACTIONS[field.label];
    const path = action && readFilePath(field, report);
    return action && path ? [{ action, path, line: field.line }] : [];
  });
  const isDocs = locatedFiles.length > 0 && locatedFiles.every(({ path }) => isDocument(path));
  if (checks.commands.length > 0 && !checks.commands.some(runsProjectCheck) && !isDocs) {
    report.warning(line, `${id} has no build, test or lint command. Add a "Verify:" that runs one.`);
  }

  const dependencies = atMostOne(fields, "Depends on", id, report);
  const dependsOn = dependencies ? parseDependencies(dependencies.value) : [];
  const dependsOnLine = dependencies?.line ?? line;
  if (!dependsOn) report.error(dependsOnLine, '"Depends on:" takes task ids and nothing else, as in "T1, T2".');

  const estimate = atMostOne(fields, "Estimate", id, report);
  const estimatedLines = estimate && parseEstimate(estimate.value);
  if (!estimate) report.error(line, `${id} has no estimate. Add an "Estimate:" with the number of changed lines.`);
  else if (estimatedLines === undefined) {
    report.error(estimate.line, '"Estimate:" takes one whole number of changed lines, as in "120 lines".');
  }
  const breaks = allNamed(fields, BREAKS).flatMap((field) => readBreak(field, report) ?? []);
  return {
    ...head,
    description: readFreeText(prose, report),
    files: locatedFiles.map(({ action, path }) => ({ action, path })),
    locatedFiles,
    dependsOn: dependsOn ?? [],
    dependsOnLine,
    estimatedLines: estimatedLines ?? 0,
    estimateLine: estimatedLines === undefined ? undefined : estimate?.line,
    setup: allNamed(fields, "Setup").flatMap((field) => readCommand(field, report) ?? []),
    ...checks,
    ...(breaks.length > 0 && { breaks }),
  };
}

export function withoutLocations({ locatedFiles, dependsOnLine, estimateLine, ...task }: LocatedTask): Task {
  return task;
}

/**
 * Separates a task's prose from its fields. The prose may have bullets too, and Markdown makes one list of both when they
 * touch, so the fields start at the first bullet of that list that was meant as one, known or not.
 */
function splitTaskBody(blocks: MarkdownBlock[]): Record<"prose" | "list" | "after", MarkdownBlock[]> {
  const known = blocks.findIndex((block) => findName(labelOf(block), TASK_FIELDS));
  const inList = known === -1 ? blocks.length - 1 : known;
  const listStart = blocks.findLastIndex((block, index) => index <= inList && block.kind !== "bullet") + 1;
  const start = indexFrom(blocks, listStart, isMeantAsField);
  const end = indexFrom(blocks, start, (block) => block.kind !== "bullet");
  return { prose: blocks.slice(0, start), list: blocks.slice(start, end), after: blocks.slice(end) };
}

function isMeantAsField(block: MarkdownBlock): boolean {
  const label = labelOf(block);
  if (label !== "") return !label.includes(" ") || findSimilarName(label, TASK_FIELDS) !== undefined;
  const text = bulletText(block);
  // Such as "Depends on T1", with the colon forgotten.
  const name = TASK_FIELDS.find((name) => text.toLowerCase().startsWith(`${name.toLowerCase()} `));
  return name !== undefined && isValueOf(name, text.slice(name.length).trim());
}

function labelOf(block: MarkdownBlock): string {
  return splitLabel(bulletText(block))?.label ?? "";
}

function bulletText(block: MarkdownBlock): string {
  const first = block.kind === "bullet" ? block.children[0] : undefined;
  return first?.kind === "paragraph" ? first.text : "";
}

function indexFrom(blocks: MarkdownBlock[], from: number, matches: (block: MarkdownBlock) => boolean): number {
  const found = blocks.findIndex((block, index) => index >= from && matches(block));
  return found === -1 ? blocks.length : found;
}

const ESTIMATE =
  /^(?:[~≈]|about|around|roughly|approx(?:\.|imately)?|ca?\.)? ?(\d{1,7}|\d{1,3}[, ]\d{3}) ?(?:(?:changed )?lines?(?: changed| of code)?|loc)?\.?$/i;

/** Undefined for a range, another unit, or a number such as `1.200` that could be read in two ways. */
function parseEstimate(value: string): number | undefined {
  const digits = ESTIMATE.exec(plain(value))?.[1];
  return digits === undefined ? undefined : Number(digits.replace(/\D/g, ""));
}

/** Undefined unless the value is task ids alone, or says that there are none. */
function parseDependencies(value: string): TaskId[] | undefined {
  const text = plain(value);
  if (saysNone(text) || /^(?:[-–—]|nothing\.?)$/i.test(text)) return [];
  const words = text
    .replace(/\.$/, "")
    .replace(/\bT(?:ask)? ?(?=\d)/gi, "T")
    .split(/[ ,，、;&]+/)
    .filter((word) => word !== "" && word.toLowerCase() !== "and");
  if (words.length === 0 || !words.every((word) => /^T\d{1,6}$/.test(word))) return undefined;
  return [...new Set(words.map((word) => `T${Number(word.slice(1))}`))];
}

/** Tells a field from prose that happens to start with the same word, such as "Edit: only what the issue names". */
function isValueOf(name: string, value: string): boolean {
  if (name === "Estimate") return parseEstimate(value) !== undefined;
  if (name === "Depends on") return Boolean(parseDependencies(value)?.length);
  return onlyCode(value) !== undefined;
}

function plain(value: string): string {
  return tidy(value.replace(/[*_`\\]/g, ""));
}

export function readFreeText(blocks: MarkdownBlock[], report: ProblemReport): string {
  checkFreeText(blocks, report);
  return proseOf(blocks);
}

/** In prose, a task or a field would look as if it counted, and would not. */
export function checkFreeText(blocks: MarkdownBlock[], report: ProblemReport): void {
  for (const block of textBlocks(blocks)) {
    if (block.kind === "heading") {
      checkNotTask(block.text, block.line, report);
      continue;
    }
    for (const { line, label, value } of labelledLines(block)) {
      const name = findName(label, TASK_FIELDS);
      if (!name || !isValueOf(name, value)) continue;
      report.error(line, `"${name}:" is outside a task's list of fields, so it would be ignored. Move it there.`);
    }
  }
}

export function checkNotTask(heading: string, line: number, report: ProblemReport): void {
  const id = readTaskHeading(heading)?.id;
  if (id) report.error(line, `${id} would not be read as a task. Make it a "###" heading under "## Tasks".`);
}
