import type { Block, Heading } from "../markdown/blocks.ts";
import { headingText, pointsOf, saysNone } from "../markdown/prose.ts";
import { quoted, type Report } from "../problems.ts";
import { findName, findSimilarName } from "./names.ts";

export const SECTION_NAMES = [
  "Open questions",
  "Context",
  "Approach",
  "Out of scope",
  "Reuse",
  "Risks",
  "Tasks",
  "Verification",
] as const;
export type SectionName = (typeof SECTION_NAMES)[number];

const REQUIRED: readonly SectionName[] = ["Context", "Approach", "Tasks", "Verification"];
const EXPECTED: readonly SectionName[] = ["Out of scope", "Reuse", "Risks"];

/** A heading and what follows it. `blocks` is empty where the plan says `None.` */
export type Section = { heading: string; line: number; blocks: Block[]; saysNone: boolean };

/** `top` is the title, with the outcome under it. */
export type Outline = { top: Section; sections: Map<SectionName, Section>; notes: Section[] };

export function readOutline(blocks: readonly Block[], report: Report): Outline {
  const { before, parts } = splitAtHeadings(blocks, (heading) => heading.depth <= 2);
  const title = parts[0]?.heading.depth === 1 ? parts.shift() : undefined;
  const top = title ? toSection(title) : { heading: "", line: 1, blocks: before, saysNone: false };
  if (top.heading === "") report.error(top.line, 'The plan has no title. Start it with "# " and a title.');
  if (title && before[0]) report.error(before[0].line, "Text above the title would be ignored. Move or remove it.");

  const outline: Outline = { top, sections: new Map(), notes: [] };
  const absent = SECTION_NAMES.filter((name) => !parts.some((part) => findName(part.heading.text, [name])));
  for (const part of parts) {
    if (part.heading.depth === 1) {
      report.error(part.heading.line, 'Only the title has one "#". Start a section with "##".');
    }
    addSection(outline, toSection(part), absent, report);
  }
  for (const name of absent.filter((name) => !outline.sections.has(name))) {
    if (REQUIRED.includes(name)) report.error(1, `The plan has no ${name} section. Add "## ${name}".`);
    if (EXPECTED.includes(name)) {
      report.warning(1, `The plan has no ${name} section. Add "## ${name}", with "None." if there is nothing to say.`);
    }
  }
  return outline;
}

export type Part = { heading: Heading; blocks: Block[] };

export function splitAtHeadings(
  blocks: readonly Block[],
  startsPart: (heading: Heading) => boolean,
): { before: Block[]; parts: Part[] } {
  const before: Block[] = [];
  const parts: Part[] = [];
  for (const block of blocks) {
    if (block.kind === "heading" && startsPart(block)) parts.push({ heading: block, blocks: [] });
    else (parts.at(-1)?.blocks ?? before).push(block);
  }
  return { before, parts };
}

function toSection({ heading, blocks }: Part): Section {
  const none = blocks.length === 1 && saysNone(pointsOf(blocks).join());
  return { heading: headingText(heading.text), line: heading.line, blocks: none ? [] : blocks, saysNone: none };
}

function addSection(outline: Outline, section: Section, absent: readonly SectionName[], report: Report): void {
  const exact = findName(section.heading, SECTION_NAMES);
  const name = exact ?? findSimilarName(section.heading, absent);
  if (name && !exact) {
    report.error(section.line, `${quoted(section.heading)} is not a section. Did you mean "${name}"?`);
  }

  const earlier = name
    ? outline.sections.get(name)
    : outline.notes.find((note) => note.heading.toLowerCase() === section.heading.toLowerCase());
  if (earlier) {
    report.error(
      section.line,
      `The section ${quoted(section.heading)} is already on line ${earlier.line}. Merge the two.`,
    );
    // Read as one, so that the problems of both are reported now.
    earlier.blocks.push(...section.blocks);
  } else if (name) outline.sections.set(name, section);
  else outline.notes.push(section);
}
