import { readBlocks, textBlocks } from "../markdown/blocks.ts";
import { headingText } from "../markdown/prose.ts";
import type { TaskId } from "../plan.ts";
import { Report } from "../problems.ts";
import { findName } from "./names.ts";
import { SECTION_NAMES } from "./outline.ts";

const TASK_HEADING = /^T(?:ask)? ?(\d{1,6})(?: ?[:：]| ?[.)–—-](?= |$)|$)(.*)$/i;
const GLUED_HEADING = /^( {0,3}#{2,3})([^#\s].*)$/;

/** Reads `T1: title`, and its usual respellings. */
export function readTaskHeading(text: string): { id: TaskId; title: string } | undefined {
  const match = TASK_HEADING.exec(headingText(text).replace(/^\*\*(T\d+)\*\*/i, "$1"));
  return match ? { id: `T${Number(match[1])}`, title: headingText(match[2] ?? "") } : undefined;
}

/**
 * `###T3` is prose to Markdown, and would put T3's fields into T2. It is reported and then read as the heading that
 * was meant, so that one slip gives one problem.
 */
export function mendGluedHeadings(lines: readonly string[], report: Report): string[] {
  const mended = [...lines];
  if (!lines.some(isGluedHeading)) return mended;
  const blocks = readBlocks(lines, new Report());
  for (const { line: first, endLine } of textBlocks(blocks)) {
    for (let line = first; line <= endLine; line++) {
      const text = lines[line - 1] ?? "";
      if (!isGluedHeading(text)) continue;
      report.error(line, 'This is not a heading, because no space follows the "#". Add one.');
      mended[line - 1] = text.replace(GLUED_HEADING, "$1 $2");
    }
  }
  return mended;
}

function isGluedHeading(line: string): boolean {
  const text = GLUED_HEADING.exec(line)?.[2];
  return text !== undefined && Boolean(readTaskHeading(text) ?? findName(text, SECTION_NAMES));
}
