import { type MarkdownBlock, textBlocks } from "../markdown/blocks.ts";
import { onlyCode, splitLabel, tidy } from "../markdown/inline.ts";
import { proseOf, saysNone } from "../markdown/prose.ts";
import type { TaskId } from "../plan.ts";
import type { ProblemReport } from "../problems.ts";
import { findName } from "./fields.ts";
import { readTaskHeading } from "./outline.ts";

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
    for (const [index, line] of block.text.split("\n").entries()) {
      const field = splitLabel(line.replace(/^[-*+]\s+/, ""));
      const name = field && findName(field.label, TASK_FIELDS);
      if (name && isValueOf(name, field.value)) {
        report.error(
          block.line + index,
          `"${name}:" is outside a task's list of fields, so it would be ignored. Move it there.`,
        );
      }
    }
  }
}

export function checkNotTask(heading: string, line: number, report: ProblemReport): void {
  const id = readTaskHeading(heading)?.id;
  if (id) report.error(line, `${id} would not be read as a task. Make it a "###" heading under "## Tasks".`);
}

export const TASK_FIELDS = ["Create", "Edit", "Delete", "Depends on", "Estimate", "Setup", "Verify"] as const;
export type TaskFieldName = (typeof TASK_FIELDS)[number];

const ESTIMATE =
  /^(?:[~≈]|about|around|roughly|approx(?:\.|imately)?|ca?\.)? ?(\d{1,7}|\d{1,3}[, ]\d{3}) ?(?:(?:changed )?lines?(?: changed| of code)?|loc)?\.?$/i;

/** Undefined for a range, another unit, or a number such as `1.200` that could be read in two ways. */
export function parseEstimate(value: string): number | undefined {
  const digits = ESTIMATE.exec(plain(value))?.[1];
  return digits === undefined ? undefined : Number(digits.replace(/\D/g, ""));
}

/** Undefined unless the value is task ids alone, or says that there are none. */
export function parseDependencies(value: string): TaskId[] | undefined {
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
export function isValueOf(name: TaskFieldName, value: string): boolean {
  if (name === "Estimate") return parseEstimate(value) !== undefined;
  if (name === "Depends on") return Boolean(parseDependencies(value)?.length);
  return onlyCode(value) !== undefined;
}

function plain(value: string): string {
  return tidy(value.replace(/[*_`\\]/g, ""));
}
