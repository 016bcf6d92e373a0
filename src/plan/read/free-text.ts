import { type Block, textBlocks } from "../markdown/blocks.ts";
import { splitLabel } from "../markdown/label.ts";
import { proseOf } from "../markdown/prose.ts";
import type { Report } from "../problems.ts";
import { readTaskHeading } from "./headings.ts";
import { findName } from "./names.ts";
import { isValueOf, TASK_FIELDS } from "./task-values.ts";

export function readFreeText(blocks: readonly Block[], report: Report): string {
  checkFreeText(blocks, report);
  return proseOf(blocks);
}

/** In prose, a task or a field would look as if it counted, and would not. */
export function checkFreeText(blocks: readonly Block[], report: Report): void {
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

export function checkNotTask(heading: string, line: number, report: Report): void {
  const id = readTaskHeading(heading)?.id;
  if (id) report.error(line, `${id} would not be read as a task. Make it a "###" heading under "## Tasks".`);
}
