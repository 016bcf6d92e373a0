import type { Block } from "../markdown/blocks.ts";
import { splitLabel } from "../markdown/label.ts";
import { findName, findSimilarName } from "./names.ts";
import { isValueOf, TASK_FIELDS } from "./task-values.ts";

/**
 * Parts a task's prose from its fields. The prose may have bullets too, and Markdown makes one list of both when they
 * touch, so the fields start at the first bullet of that list that was meant as one, known or not.
 */
export function splitTaskBody(blocks: readonly Block[]): { prose: Block[]; fields: Block[]; after: Block[] } {
  const known = blocks.findIndex((block) => findName(labelOf(block), TASK_FIELDS));
  const inList = known === -1 ? blocks.length - 1 : known;
  const listStart = blocks.findLastIndex((block, index) => index <= inList && block.kind !== "bullet") + 1;
  const start = indexFrom(blocks, listStart, isMeantAsField);
  const end = indexFrom(blocks, start, (block) => block.kind !== "bullet");
  return { prose: blocks.slice(0, start), fields: blocks.slice(start, end), after: blocks.slice(end) };
}

function isMeantAsField(block: Block): boolean {
  const label = labelOf(block);
  if (label !== "") return !label.includes(" ") || findSimilarName(label, TASK_FIELDS) !== undefined;
  const text = bulletText(block);
  // Such as "Depends on T1", with the colon forgotten.
  return TASK_FIELDS.some(
    (name) =>
      text.toLowerCase().startsWith(`${name.toLowerCase()} `) && isValueOf(name, text.slice(name.length).trim()),
  );
}

function labelOf(block: Block): string {
  return splitLabel(bulletText(block))?.label ?? "";
}

function bulletText(block: Block): string {
  const first = block.kind === "bullet" ? block.children[0] : undefined;
  return first?.kind === "paragraph" ? first.text : "";
}

function indexFrom(blocks: readonly Block[], from: number, matches: (block: Block) => boolean): number {
  const found = blocks.findIndex((block, index) => index >= from && matches(block));
  return found === -1 ? blocks.length : found;
}
