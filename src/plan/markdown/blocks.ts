import type { Code, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { toString as textOf } from "mdast-util-to-string";
import type { ProblemReport } from "../problems.ts";

/**
 * The block structure of the file. `text` is inline Markdown as it was written, less the indentation of wrapped lines.
 * There is no list: where one ends and the next begins depends on bullet style, which must not matter.
 */
export type MarkdownBlock = Heading | Paragraph | Container | CodeBlock;
export type Heading = LineRange & { kind: "heading"; depth: number; text: string };
export type Paragraph = LineRange & { kind: "paragraph"; text: string };
type CodeBlock = LineRange & { kind: "code"; language: string; text: string };
type Container = LineRange & { kind: "bullet" | "quote"; children: MarkdownBlock[] };
type LineRange = { line: number; endLine: number };

// Inline parsing is off: it takes minutes on 64 KB of unmatched delimiters. `inline.ts` finds the code spans instead.
const SPANS = ["attention", "autolink", "codeText", "htmlText", "labelEnd", "labelStartImage", "labelStartLink"];
const ESCAPES = ["characterEscape", "characterReference", "hardBreakEscape"];
const BLOCKS_ONLY = { disable: { null: [...SPANS, ...ESCAPES] } };

const CHECKBOX = /^\[[ xX]\]\s+/;

export const HTML_COMMENT = "An HTML comment is hidden when the plan is rendered. Remove it, or make it plain text.";
export const HTML_TAG = "HTML can hide text when the plan is rendered. Use Markdown, or put it in a code span.";

/** Reports and leaves out the blocks that a rendered page does not show. */
export function readBlocks(lines: readonly string[], report: ProblemReport): MarkdownBlock[] {
  function convert(node: RootContent): MarkdownBlock[] {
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
export function textBlocks(blocks: MarkdownBlock[]): (Heading | Paragraph)[] {
  return blocks.flatMap((block) => {
    if (block.kind === "heading" || block.kind === "paragraph") return [block];
    return block.kind === "code" ? [] : textBlocks(block.children);
  });
}

function withoutCheckbox(children: MarkdownBlock[]): MarkdownBlock[] {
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

const MAX_LINES_OR_BULLETS = 5000;
const MAX_NESTING_COLUMNS = 120;

const NESTING = /^(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])(?=[ \t]|$))*/;
const PASTED_BULLET = /^([ \t]*)[•◦▪](?=[ \t])/;
const MARKERS = /^[\p{Zs}\t#*+\-•◦▪]*/u;

/** Splits at any line ending, and cleans up pasted bullets, odd spaces and byte-order marks. Line numbers stay the same. */
export function splitLines(text: string): string[] {
  // DOS tools end a file with Ctrl-Z.
  const body = text.endsWith("\x1a") ? text.slice(0, -1) : text;
  const lines = body.split(/\r{0,2}\n|\r/).map((line) =>
    line
      .replace(/^\uFEFF+/, "")
      .replace(MARKERS, (markers) => markers.replace(/\p{Zs}/gu, " "))
      .replace(PASTED_BULLET, "$1-")
      .trimEnd(),
  );
  return lines.slice(0, lines.findLastIndex((line) => line !== "") + 1);
}

/** The Markdown parser recurses on nesting and is quadratic in lines and bullets, so those are bounded before it runs. */
export function findOversize(lines: readonly string[]): { line: number; message: string } | undefined {
  let bullets = 0;
  for (const [index, text] of lines.entries()) {
    const line = index + 1;
    const nesting = NESTING.exec(text)?.[0] ?? "";
    if (nesting.replaceAll("\t", "    ").length > MAX_NESTING_COLUMNS) {
      return { line, message: "This line is nested too deeply to read. Flatten it." };
    }
    bullets += nesting.replace(/[ \t\d]/g, "").length;
    if (Math.max(line, bullets) > MAX_LINES_OR_BULLETS) {
      return { line, message: `The plan has more than ${MAX_LINES_OR_BULLETS} lines or bullets. Shorten it.` };
    }
  }
  return undefined;
}
