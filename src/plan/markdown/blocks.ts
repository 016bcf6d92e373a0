import type { Code, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { toString as textOf } from "mdast-util-to-string";
import type { Report } from "../problems.ts";

/**
 * The block structure of the file. `text` is inline Markdown as it was written, less the indentation of wrapped lines.
 * There is no list: where one ends and the next begins depends on bullet style, which must not matter.
 */
export type Block = Heading | Paragraph | Container | (Place & { kind: "code"; language: string; text: string });
export type Heading = Place & { kind: "heading"; depth: number; text: string };
export type Paragraph = Place & { kind: "paragraph"; text: string };
export type Container = Place & { kind: "bullet" | "quote"; children: Block[] };
type Place = { line: number; endLine: number };

// Several inline constructs take the parser minutes on 64 KB of unmatched delimiters. `inline.ts` reads the one that matters.
const BLOCKS_ONLY = {
  disable: {
    null: [
      "attention",
      "autolink",
      "characterEscape",
      "characterReference",
      "codeText",
      "hardBreakEscape",
      "htmlText",
      "labelEnd",
      "labelStartImage",
      "labelStartLink",
    ],
  },
};

const CHECKBOX = /^\[[ xX]\]\s+/;

export const HTML_COMMENT = "An HTML comment is hidden when the plan is rendered. Remove it, or make it plain text.";
export const HTML_TAG = "HTML can hide text when the plan is rendered. Use Markdown, or put it in a code span.";

/** Reports and leaves out the blocks that a rendered page does not show. */
export function readBlocks(lines: readonly string[], report: Report): Block[] {
  function convert(node: RootContent): Block[] {
    const place = { line: node.position?.start.line ?? 1, endLine: node.position?.end.line ?? 1 };
    switch (node.type) {
      case "heading":
        return [{ ...place, kind: "heading", depth: node.depth, text: textOf(node) }];
      case "paragraph":
        return [{ ...place, kind: "paragraph", text: textOf(node) }];
      case "list":
        return node.children.flatMap(convert);
      case "listItem":
        return [{ ...place, kind: "bullet", children: withoutCheckbox(node.children.flatMap(convert)) }];
      case "blockquote":
        return [{ ...place, kind: "quote", children: node.children.flatMap(convert) }];
      case "code": {
        if (isUnclosed(node, lines)) report.error(place.line, "This code fence is never closed. Close it.");
        const language = [node.lang, node.meta].filter(Boolean).join(" ");
        return [{ ...place, kind: "code", language, text: node.value }];
      }
      case "html":
        report.error(place.line, node.value.trimStart().startsWith("<!--") ? HTML_COMMENT : HTML_TAG);
        return [];
      case "definition":
        report.error(place.line, "A link definition is hidden when the plan is rendered. Write the link in the text.");
        return [];
      default:
        // Only horizontal rules are left, and they say nothing.
        return [];
    }
  }
  return fromMarkdown(lines.join("\n"), { extensions: [BLOCKS_ONLY] }).children.flatMap(convert);
}

/** Every heading and paragraph, however deeply it is nested. */
export function textBlocks(blocks: readonly Block[]): (Heading | Paragraph)[] {
  return blocks.flatMap((block) => {
    if (block.kind === "heading" || block.kind === "paragraph") return [block];
    return block.kind === "code" ? [] : textBlocks(block.children);
  });
}

function withoutCheckbox(children: Block[]): Block[] {
  const [first, ...rest] = children;
  return first?.kind === "paragraph" ? [{ ...first, text: first.text.replace(CHECKBOX, "") }, ...rest] : children;
}

// The tree does not say whether a fence was closed, but a closed one ends on a line that is not part of its text.
function isUnclosed(node: Code, lines: readonly string[]): boolean {
  if (!node.position) return false;
  const { start, end } = node.position;
  const fence = /^(?:`{3,}|~{3,})/.exec(lines[start.line - 1]?.slice(start.column - 1) ?? "")?.[0];
  if (!fence) return false;
  const textLines = node.value === "" ? 0 : node.value.split("\n").length;
  return end.line - start.line <= textLines || !lines[end.line - 1]?.slice(0, end.column - 1).endsWith(fence);
}
