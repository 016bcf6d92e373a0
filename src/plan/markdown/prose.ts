import type { MarkdownBlock } from "./blocks.ts";
import { tidy, withoutEmphasis, withPlainLabel } from "./inline.ts";

/** Writes blocks as Markdown again, in a normal form, so that texts that differ only in formatting are equal. */
export function proseOf(blocks: MarkdownBlock[]): string {
  const gapBefore = (block: MarkdownBlock): string => (block.kind === "bullet" ? "\n" : "\n\n");
  return blocks.map((block, index) => (index > 0 ? gapBefore(block) : "") + write(block)).join("");
}

/** One string for each top-level bullet or paragraph. Code goes with the point before it. */
export function pointsOf(blocks: MarkdownBlock[]): string[] {
  const points: string[] = [];
  for (const block of blocks) {
    const text = block.kind === "bullet" ? proseOf(block.children) : write(block);
    points.push(block.kind === "code" && points.length > 0 ? `${points.pop()}\n\n${text}` : text);
  }
  return points.filter((point) => point !== "");
}

/** A heading's words, without bold. */
export function headingText(text: string): string {
  return withPlainLabel(withoutEmphasis(tidy(text)));
}

export function saysNone(text: string): boolean {
  return /^(?:none|n\/a)$/i.test(text.replace(/[*_.()]/g, "").trim());
}

function write(block: MarkdownBlock): string {
  switch (block.kind) {
    case "heading":
      return `${"#".repeat(block.depth)} ${headingText(block.text)}`;
    case "paragraph":
      // The rows of a table are the only lines whose breaks carry meaning.
      return block.text.startsWith("|")
        ? block.text.split("\n").map(tidy).join("\n")
        : withPlainLabel(tidy(block.text));
    case "bullet":
      return `- ${proseOf(block.children).replace(/\n(?=[^\n])/g, "\n  ")}`.trimEnd();
    case "quote":
      return `> ${proseOf(block.children).replaceAll("\n", "\n> ")}`;
    case "code": {
      const longestRun = (block.text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
      const fence = "`".repeat(longestRun + 1);
      return `${fence}${block.language}\n${block.text}\n${fence}`;
    }
  }
}
