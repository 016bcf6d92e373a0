import type { Report } from "../problems.ts";
import type { LocatedTask } from "../read/tasks.ts";

const MAX_PLAN_LINES = 150;
const MAX_TITLE_CHARACTERS = 60;
const MAX_TASK_LINES = 200;
const MIN_TASK_LINES = 20;

export function checkPlanLength(lines: number, report: Report): void {
  if (lines <= MAX_PLAN_LINES) return;
  report.warning(MAX_PLAN_LINES + 1, `The plan has ${lines} lines. Shorten it to ${MAX_PLAN_LINES} or fewer.`);
}

export function checkTitle(owner: string, title: string, line: number, report: Report): void {
  const { length } = [...title];
  if (length <= MAX_TITLE_CHARACTERS) return;
  report.warning(line, `${owner}'s title has ${length} characters. Shorten it to ${MAX_TITLE_CHARACTERS} or fewer.`);
}

export function checkTaskSizes(tasks: readonly LocatedTask[], report: Report): void {
  for (const { id, title, line, estimatedLines, estimateLine } of tasks) {
    checkTitle(id, title, line, report);
    if (estimateLine === undefined) continue;
    if (estimatedLines > MAX_TASK_LINES) {
      report.warning(estimateLine, `${id} is above ${MAX_TASK_LINES} lines. Split it.`);
    } else if (estimatedLines < MIN_TASK_LINES && tasks.length > 1) {
      report.warning(estimateLine, `${id} is below ${MIN_TASK_LINES} lines. Merge it into another task.`);
    }
  }
}
