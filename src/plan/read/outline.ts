import { type Heading, type MarkdownBlock, readBlocks, textBlocks } from "../markdown/blocks.ts";
import { headingText, pointsOf, saysNone } from "../markdown/prose.ts";
import type { TaskId } from "../plan.ts";
import { ProblemReport, quoted } from "../problems.ts";
import { findName, findSimilarName } from "./fields.ts";

/** In the plan's order. A missing section is an error if it is required, and a warning if it is recommended. */
const SECTIONS = {
  "Open questions": "optional",
  Context: "required",
  Approach: "required",
  "Out of scope": "recommended",
  Reuse: "recommended",
  Risks: "recommended",
  Tasks: "required",
  Verification: "required",
} as const;
export type SectionName = keyof typeof SECTIONS;
const SECTION_NAMES = Object.keys(SECTIONS) as SectionName[];

const TASK_HEADING = /^T(?:ask)? ?(\d{1,6})(?: ?[:：]| ?[.)–—-](?= |$)|$)(.*)$/i;
const UNSPACED_HEADING = /^( {0,3}#{2,3})([^#\s].*)$/;

/** A heading and what follows it. `blocks` is empty where the plan says `None.` */
export type PlanSection = { heading: string; line: number; blocks: MarkdownBlock[]; saysNone: boolean };

/** `top` is the title, with the outcome under it. */
export type Outline = { top: PlanSection; sections: Map<SectionName, PlanSection>; notes: PlanSection[] };

export function readOutline(blocks: MarkdownBlock[], report: ProblemReport): Outline {
  const { before, parts } = splitAtHeadings(blocks, (heading) => heading.depth <= 2);
  const title = parts[0]?.heading.depth === 1 ? parts.shift() : undefined;
  const top = title ? toSection(title) : { heading: "", line: 1, blocks: before, saysNone: false };
  if (top.heading === "") report.error(top.line, 'The plan has no title. Start it with "# " and a title.');
  if (title && before[0]) report.error(before[0].line, "Text above the title would be ignored. Move or remove it.");

  const outline: Outline = { top, sections: new Map(), notes: [] };
  const absent = SECTION_NAMES.filter((name) => !parts.some((part) => findName(part.heading.text, [name])));
  for (const part of parts) {
    const { depth, line } = part.heading;
    if (depth === 1) report.error(line, 'Only the title has one "#". Start a section with "##".');
    addSection(outline, toSection(part), absent, report);
  }
  for (const name of absent.filter((name) => !outline.sections.has(name))) {
    if (SECTIONS[name] === "required") report.error(1, `The plan has no ${name} section. Add "## ${name}".`);
    if (SECTIONS[name] === "recommended") {
      report.warning(1, `The plan has no ${name} section. Add "## ${name}", with "None." if there is nothing to say.`);
    }
  }
  return outline;
}

type HeadedBlocks = { heading: Heading; blocks: MarkdownBlock[] };

export function splitAtHeadings(
  blocks: MarkdownBlock[],
  startsPart: (heading: Heading) => boolean,
): { before: MarkdownBlock[]; parts: HeadedBlocks[] } {
  const before: MarkdownBlock[] = [];
  const parts: HeadedBlocks[] = [];
  for (const block of blocks) {
    if (block.kind === "heading" && startsPart(block)) parts.push({ heading: block, blocks: [] });
    else (parts.at(-1)?.blocks ?? before).push(block);
  }
  return { before, parts };
}

function toSection({ heading, blocks }: HeadedBlocks): PlanSection {
  const none = blocks.length === 1 && saysNone(pointsOf(blocks).join());
  return { heading: headingText(heading.text), line: heading.line, blocks: none ? [] : blocks, saysNone: none };
}

function addSection(outline: Outline, section: PlanSection, absent: SectionName[], report: ProblemReport): void {
  const { heading, line } = section;
  const exact = findName(heading, SECTION_NAMES);
  const name = exact ?? findSimilarName(heading, absent);
  if (name && !exact) report.error(line, `${quoted(heading)} is not a section. Did you mean "${name}"?`);

  const earlier = name
    ? outline.sections.get(name)
    : outline.notes.find((note) => note.heading.toLowerCase() === heading.toLowerCase());
  if (earlier) {
    report.error(line, `The section ${quoted(heading)} is already on line ${earlier.line}. Merge the two.`);
    // Read as one, so that the problems of both are reported now.
    earlier.blocks.push(...section.blocks);
  } else if (name) outline.sections.set(name, section);
  else outline.notes.push(section);
}

/** Reads `T1: title`, and the usual other ways to write it. */
export function readTaskHeading(text: string): { id: TaskId; title: string } | undefined {
  const match = TASK_HEADING.exec(headingText(text).replace(/^\*\*(T\d+)\*\*/i, "$1"));
  return match ? { id: `T${Number(match[1])}`, title: headingText(match[2] ?? "") } : undefined;
}

/**
 * `###T3` is prose to Markdown, and would put T3's fields into T2. It is reported and then read as the heading that
 * was meant, so that one typo gives one problem.
 */
export function fixUnspacedHeadings(lines: string[], report: ProblemReport): string[] {
  if (!lines.some(isUnspacedHeading)) return lines;
  const prose = textBlocks(readBlocks(lines, new ProblemReport()));
  const isProse = (at: number): boolean => prose.some(({ line, endLine }) => line <= at && at <= endLine);
  return lines.map((text, index) => {
    if (!isUnspacedHeading(text) || !isProse(index + 1)) return text;
    report.error(index + 1, 'This is not a heading, because no space follows the "#". Add one.');
    return text.replace(UNSPACED_HEADING, "$1 $2");
  });
}

function isUnspacedHeading(line: string): boolean {
  const text = UNSPACED_HEADING.exec(line)?.[2];
  return text !== undefined && Boolean(readTaskHeading(text) ?? findName(text, SECTION_NAMES));
}
