import type { List, PhrasingContent, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { micromark } from "micromark";
import { fenced, inline, type Piece, paragraph } from "./escape.ts";
import { printable } from "./printable.ts";
import { breakClosingKeywords, breakMarkers } from "./triggers.ts";
import { limitNesting } from "./visible-text.ts";

// What the parser does not recognise arrives as text and is escaped. So a link shows where it leads.
const shownAsText = [
  "autolink",
  "characterReference",
  "definition",
  "htmlFlow",
  "htmlText",
  "labelStartImage",
  "labelStartLink",
];
const maxDepth = 8;
/** Matching emphasis takes quadratic time, so above this many marks they are text too. */
const maxEmphasisMarks = 1000;

/**
 * A model's Markdown, written anew from its paragraphs, lists, quotes, emphasis and code, so that nothing else gets
 * through. Headings become bold lines. The result must start on a line of its own.
 */
export function prose(text: string): string {
  const [source, options] = tamed(text);
  return breakClosingKeywords(breakMarkers(blocks(fromMarkdown(source, options).children, source, 0)));
}

/** Anyone's Markdown as HTML, with the same few constructs. Its headings rank below those of the page around it. */
export function proseHtml(text: string): string {
  const lowered = (_: string, slash: string, level: string): string => `<${slash}h${Math.min(6, Number(level) + 2)}>`;
  return micromark(...tamed(text)).replace(/<(\/?)h([1-6])>/g, lowered);
}

function tamed(text: string): [source: string, options: { extensions: { disable: { null: string[] } }[] }] {
  const source = limitNesting(printable(text));
  const disabled = source.split(/[*_]/).length > maxEmphasisMarks ? [...shownAsText, "attention"] : shownAsText;
  return [source, { extensions: [{ disable: { null: disabled } }] }];
}

function blocks(nodes: RootContent[], source: string, depth: number): string {
  let markdown = "";
  for (const node of nodes) {
    const next = block(node, source, depth);
    if (next === "") continue;
    // Only these list markers can interrupt a paragraph; without a blank line the outer list stays tight.
    const separator = depth > 0 && /^(?:-|1\.) /.test(next) ? "\n" : "\n\n";
    markdown += markdown === "" ? next : separator + next;
  }
  return markdown;
}

function block(node: RootContent, source: string, depth: number): string {
  if (depth > maxDepth) return inline(sourceOf(node, source));
  switch (node.type) {
    case "paragraph":
      return paragraph(pieces(node.children, source, depth));
    case "heading": {
      const title = paragraph(pieces(node.children, source, depth));
      return title === "" || title.includes("*") ? title : `**${title}**`;
    }
    case "code":
      return fenced(node.value, node.lang ?? "");
    case "blockquote":
      return prefixLines(blocks(node.children, source, depth + 1), "> ", "> ");
    case "list":
      return list(node, source, depth);
    default:
      return "";
  }
}

function list(node: List, source: string, depth: number): string {
  const start = Math.min(node.start ?? 1, 1_000_000);
  return node.children
    .map((item) => blocks(item.children, source, depth + 1))
    .filter((item) => item !== "")
    .map((item, index) => {
      const marker = node.ordered ? `${start + index}. ` : "- ";
      return prefixLines(item, marker, " ".repeat(marker.length));
    })
    .join("\n");
}

function pieces(nodes: PhrasingContent[], source: string, depth: number): Piece[] {
  return nodes.flatMap((node): Piece[] => {
    if (node.type === "text") return [{ kind: "text", value: node.value }];
    if (node.type === "inlineCode") return [{ kind: "code", value: node.value }];
    if (node.type === "break") return [{ kind: "text", value: "\n" }];
    const written = sourceOf(node, source);
    // Underscores are more often a name, such as `__init__`, than emphasis.
    if (!("children" in node) || written.startsWith("_") || depth > maxDepth) {
      return [{ kind: "text", value: written.replace(/\s+/g, " ") }];
    }
    const stars: Piece = { kind: "markup", value: node.type === "strong" ? "**" : "*" };
    return [stars, ...pieces(node.children, source, depth + 1), stars];
  });
}

function prefixLines(text: string, first: string, others: string): string {
  if (text === "") return "";
  return text
    .split("\n")
    .map((line, index) => (line === "" ? others.trimEnd() : (index === 0 ? first : others) + line))
    .join("\n");
}

function sourceOf(node: RootContent, source: string): string {
  return source.slice(node.position?.start.offset, node.position?.end.offset);
}
