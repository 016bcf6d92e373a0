import type { MarkdownBlock } from "../markdown/blocks.ts";
import { splitLabel } from "../markdown/inline.ts";
import type { PlannedFile, Task, TaskId } from "../plan.ts";
import type { ProblemReport } from "../problems.ts";
import { runsProjectCheck } from "../shell/project-checks.ts";
import { attachExpectations, readChecks, readCommand, readPlannedFile } from "./commands-and-paths.ts";
import { asField, atMostOne, findName, findSimilarName, type PlanField, readBullets } from "./fields.ts";
import { checkNotTask, isValueOf, parseDependencies, parseEstimate, readFreeText, TASK_FIELDS } from "./free-text.ts";
import { type PlanSection, readTaskHeading, splitAtHeadings } from "./outline.ts";

/** A task, with the lines that the rules about several tasks point at. `estimateLine` needs a valid estimate. */
export type LocatedTask = Task & {
  locatedFiles: (PlannedFile & { line: number })[];
  dependsOnLine: number;
  estimateLine: number | undefined;
};

const FIELDS = [...TASK_FIELDS, "Expect"] as const;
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
  blocks: readonly MarkdownBlock[],
  report: ProblemReport,
): LocatedTask {
  const { id, line } = head;
  const body = splitTaskBody(blocks);
  if (body.after[0]) {
    report.error(body.after[0].line, `Text after ${id}'s fields would be ignored. Move it above them.`);
  }
  const entries = readBullets(
    [...body.fields, ...body.after.filter(({ kind }) => kind === "bullet")],
    id,
    FIELDS,
    report,
  );
  const fields = attachExpectations(
    entries.flatMap((entry) => asField(entry, id, FIELDS, report) ?? []),
    report,
  );

  const checks = readChecks(fields, report);
  if (!fields.some(({ name }) => name === "Verify")) {
    report.error(line, `${id} has no command. Add a "Verify:" that fails until the task is done.`);
  } else if (checks.commands.length > 0 && !checks.commands.some(runsProjectCheck)) {
    report.warning(line, `${id} has no build, test or lint command. Add a "Verify:" that runs one.`);
  }

  const locatedFiles = readFiles(head, fields, report);
  const dependencies = atMostOne(fields, "Depends on", id, report);
  return {
    ...head,
    description: readFreeText(body.prose, report),
    files: locatedFiles.map(({ action, path }) => ({ action, path })),
    locatedFiles,
    dependsOn: dependencies ? readDependencies(dependencies, report) : [],
    dependsOnLine: dependencies?.line ?? line,
    ...readEstimate(head, fields, report),
    setup: fields.filter(({ name }) => name === "Setup").flatMap((field) => readCommand(field, report) ?? []),
    ...checks,
  };
}

function readFiles(
  task: Pick<Task, "id" | "line">,
  fields: readonly PlanField[],
  report: ProblemReport,
): LocatedTask["locatedFiles"] {
  if (!fields.some(({ name }) => ACTIONS[name])) {
    report.error(task.line, `${task.id} names no file. Add a "Create:", "Edit:" or "Delete:".`);
  }
  return fields.flatMap((field) => {
    const action = ACTIONS[field.name];
    const file = action && readPlannedFile(field, action, report);
    return file ? [{ ...file, line: field.line }] : [];
  });
}

function readDependencies(field: PlanField, report: ProblemReport): TaskId[] {
  const ids = parseDependencies(field.value);
  if (!ids) report.error(field.line, '"Depends on:" takes task ids and nothing else, as in "T1, T2".');
  return ids ?? [];
}

function readEstimate(
  task: Pick<Task, "id" | "line">,
  fields: readonly PlanField[],
  report: ProblemReport,
): Pick<LocatedTask, "estimatedLines" | "estimateLine"> {
  const field = atMostOne(fields, "Estimate", task.id, report);
  const estimatedLines = field && parseEstimate(field.value);
  if (estimatedLines !== undefined) return { estimatedLines, estimateLine: field?.line };
  if (field) report.error(field.line, '"Estimate:" takes one whole number of changed lines, as in "120 lines".');
  else report.error(task.line, `${task.id} has no estimate. Add an "Estimate:" with the number of changed lines.`);
  return { estimatedLines: 0, estimateLine: undefined };
}

export function withoutLocations({ locatedFiles, dependsOnLine, estimateLine, ...task }: LocatedTask): Task {
  return task;
}

/**
 * Parts a task's prose from its fields. The prose may have bullets too, and Markdown makes one list of both when they
 * touch, so the fields start at the first bullet of that list that was meant as one, known or not.
 */
export function splitTaskBody(blocks: readonly MarkdownBlock[]): {
  prose: MarkdownBlock[];
  fields: MarkdownBlock[];
  after: MarkdownBlock[];
} {
  const known = blocks.findIndex((block) => findName(labelOf(block), TASK_FIELDS));
  const inList = known === -1 ? blocks.length - 1 : known;
  const listStart = blocks.findLastIndex((block, index) => index <= inList && block.kind !== "bullet") + 1;
  const start = indexFrom(blocks, listStart, isMeantAsField);
  const end = indexFrom(blocks, start, (block) => block.kind !== "bullet");
  return { prose: blocks.slice(0, start), fields: blocks.slice(start, end), after: blocks.slice(end) };
}

function isMeantAsField(block: MarkdownBlock): boolean {
  const label = labelOf(block);
  if (label !== "") return !label.includes(" ") || findSimilarName(label, TASK_FIELDS) !== undefined;
  const text = bulletText(block);
  // Such as "Depends on T1", with the colon forgotten.
  return TASK_FIELDS.some(
    (name) =>
      text.toLowerCase().startsWith(`${name.toLowerCase()} `) && isValueOf(name, text.slice(name.length).trim()),
  );
}

function labelOf(block: MarkdownBlock): string {
  return splitLabel(bulletText(block))?.label ?? "";
}

function bulletText(block: MarkdownBlock): string {
  const first = block.kind === "bullet" ? block.children[0] : undefined;
  return first?.kind === "paragraph" ? first.text : "";
}

function indexFrom(blocks: readonly MarkdownBlock[], from: number, matches: (block: MarkdownBlock) => boolean): number {
  const found = blocks.findIndex((block, index) => index >= from && matches(block));
  return found === -1 ? blocks.length : found;
}
