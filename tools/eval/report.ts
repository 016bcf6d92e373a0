import type { Score, Total } from "./score.ts";

export type Report = {
  models: { planner: string; implementer: string };
  tasks: Score[];
  /** Null if the evaluation stopped, so that a part is never taken for the whole. */
  total: Total | null;
  stopped: string | null;
};

const number = (value: number) => value.toLocaleString("en");

const columns: Record<string, (score: Score) => string | number | undefined> = {
  Task: ({ id }) => id,
  Result: resultOf,
  "Valid at once": ({ validAtFirstSubmission: valid }) => (valid === null ? undefined : valid ? "yes" : "no"),
  "Plan lines": ({ plan }) => plan?.lines,
  Planned: ({ files }) => files?.planned.length,
  Changed: ({ files }) => files?.changed.length,
  Unplanned: ({ files }) => files?.unplanned.length,
  Untouched: ({ files }) => files?.untouched.length,
  Tokens: ({ usage }) => number(usage.input + usage.output),
  Seconds: ({ seconds }) => number(seconds),
};

export function resultOf({ outcome, solved, contradicted }: Score): string {
  if (solved) return outcome === "done" ? "solved" : "solved, not green";
  return contradicted ? "contradicted" : outcome;
}

export function describeReport({ models, tasks, total, stopped }: Report): string {
  const rows = tasks.map((score) => Object.values(columns).map((cell) => String(cell(score) ?? "-")));
  return [
    `Planner: ${models.planner}. Implementer: ${models.implementer}.`,
    ...(rows.length > 0 ? [aligned([Object.keys(columns), ...rows])] : []),
    total ? describeTotal(total) : `The evaluation stopped, so there is no total. ${stopped}`,
  ].join("\n\n");
}

function describeTotal(total: Total): string {
  const { planned, changed, unplanned, untouched } = total.files;
  const { input, cached, output } = total.usage;
  return aligned([
    ["Tasks solved", `${total.solved} of ${total.tasks}`],
    ["Green, but contradicted by the hidden tests", `${total.contradicted} of ${total.green}`],
    ["Plans valid at first submission", `${total.validAtFirstSubmission} of ${total.plansAttempted}`],
    ["Median plan length", total.medianPlanLines === null ? "-" : `${total.medianPlanLines} lines`],
    ["Files", `${planned} planned, ${changed} changed, ${unplanned} unplanned, ${untouched} untouched`],
    ["Tokens", `${number(input)} in (${number(cached)} cached), ${number(output)} out`],
    ["Time", `${number(total.seconds)} s`],
  ]);
}

function aligned(rows: string[][]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const lines = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column])).join("  "));
  return lines.map((line) => line.trimEnd()).join("\n");
}
