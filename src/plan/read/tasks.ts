import type { Block } from "../markdown/blocks.ts";
import type { PlannedFile, Task, TaskId } from "../plan.ts";
import type { Report } from "../problems.ts";
import { runsProjectCheck } from "../shell/project-checks.ts";
import { attachExpectations, readChecks, readCommand } from "./commands.ts";
import { asField, atMostOne, type Field, readEntries } from "./entries.ts";
import { checkNotTask, readFreeText } from "./free-text.ts";
import { readTaskHeading } from "./headings.ts";
import { type Section, splitAtHeadings } from "./outline.ts";
import { readPlannedFile } from "./paths.ts";
import { splitTaskBody } from "./task-body.ts";
import { parseDependencies, parseEstimate, TASK_FIELDS } from "./task-values.ts";

/** A task, with the lines that the rules about several tasks point at. `estimateLine` needs a valid estimate. */
export type LocatedTask = Task & {
  locatedFiles: (PlannedFile & { line: number })[];
  dependsOnLine: number;
  estimateLine: number | undefined;
};

const FIELDS = [...TASK_FIELDS, "Expect"] as const;
const ACTIONS: Partial<Record<string, PlannedFile["action"]>> = { Create: "create", Edit: "edit", Delete: "delete" };

export function readTasks(section: Section | undefined, report: Report): LocatedTask[] {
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

function readTask(head: Pick<Task, "id" | "title" | "line">, blocks: readonly Block[], report: Report): LocatedTask {
  const { id, line } = head;
  const body = splitTaskBody(blocks);
  if (body.after[0]) {
    report.error(body.after[0].line, `Text after ${id}'s fields would be ignored. Move it above them.`);
  }
  const entries = readEntries(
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
  fields: readonly Field[],
  report: Report,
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

function readDependencies(field: Field, report: Report): TaskId[] {
  const ids = parseDependencies(field.value);
  if (!ids) report.error(field.line, '"Depends on:" takes task ids and nothing else, as in "T1, T2".');
  return ids ?? [];
}

function readEstimate(
  task: Pick<Task, "id" | "line">,
  fields: readonly Field[],
  report: Report,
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
