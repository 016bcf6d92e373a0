import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { dropInvisible } from "./printable.ts";

type Span = { start: number; end: number };

export type ImageLink = { name: string; url: string };

/**
 * The Markdown without what GitHub hides from its reader: HTML comments, link definitions that nothing uses
 * (`[//]: # (…)`) and invisible characters. A maintainer vouches only for what they could see.
 */
export function visibleText(markdown: string): string {
  // The parser's offsets do not count a byte-order mark.
  const source = limitNesting(markdown.replace(/^\uFEFF+/, ""));
  const nodes = nodesOf(source);
  const hidden = [...comments(source, nodes), ...unusedDefinitions(nodes)].sort((a, b) => a.start - b.start);
  let visible = "";
  let position = 0;
  for (const { start, end } of hidden) {
    if (start > position) visible += source.slice(position, start);
    position = Math.max(position, end);
  }
  return dropInvisible(visible + source.slice(position));
}

/** Names each image that a reader sees by its alt text, or by its URL if it has none. */
export function imagesIn(markdown: string): ImageLink[] {
  const nodes = nodesOf(visibleText(markdown));
  const definitions = nodes.filter((node) => node.type === "definition");
  const image = (alt: string | null | undefined, url = ""): ImageLink => ({ name: alt || url, url });
  return nodes.flatMap((node) => {
    if (node.type === "image") return [image(node.alt, node.url)];
    if (node.type === "imageReference") {
      return [image(node.alt, definitions.find(({ identifier }) => identifier === node.identifier)?.url)];
    }
    if (node.type !== "html") return [];
    const tags = node.value.match(/<img\b(?:"[^"]*"|'[^']*'|[^"'<>])*>/gi) ?? [];
    return tags.map((tag) => image(attribute(tag, "alt"), attribute(tag, "src"))).filter(({ name }) => name !== "");
  });
}

/** The text with a space for each character of its code, so that what is found in one is at that place in the other. */
export function blankCode(markdown: string): string {
  const spans = nodesOf(markdown, /[`~\t]| {4}/).filter(({ type }) => type === "code" || type === "inlineCode");
  let blanked = "";
  for (const { start, end } of spans.map(spanOf)) {
    blanked += markdown.slice(blanked.length, start) + blank(markdown.slice(start, end));
  }
  return blanked + markdown.slice(blanked.length);
}

export function blank(text: string): string {
  return text.replace(/[^\n]/g, " ");
}

function attribute(tag: string, name: string): string {
  const attributes = [...tag.matchAll(/\s([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/g)];
  const found = attributes.find(([, key]) => key?.toLowerCase() === name);
  return (found?.[2] ?? found?.[3] ?? found?.[4] ?? "").trim();
}

/** In document order. Not recursive, because the text decides how deep the tree is. */
function nodesOf(markdown: string, sign = /[<[]/): Nodes[] {
  // Parsing is slow, and without `sign` the text has nothing that the caller looks for.
  if (!sign.test(markdown)) return [];
  const nodes: Nodes[] = [];
  // Emphasis hides nothing, and matching it takes quadratic time.
  const pending: Nodes[] = [fromMarkdown(markdown, { extensions: [{ disable: { null: ["attention"] } }] })];
  for (let node = pending.pop(); node; node = pending.pop()) {
    nodes.push(node);
    if ("children" in node) for (const child of node.children.toReversed()) pending.push(child);
  }
  return nodes;
}

function spanOf(node: Nodes): Span {
  return { start: node.position?.start.offset ?? 0, end: node.position?.end.offset ?? 0 };
}

/** Browsers also take `<?…>` and `<!…>` for comments. An open comment hides all up to the next `-->` in raw HTML. */
function comments(source: string, nodes: Nodes[]): Span[] {
  const spans: Span[] = [];
  let open: { start: number; closer: string } | null = null;
  for (const html of nodes.filter((node) => node.type === "html").map(spanOf)) {
    for (const token of source.slice(html.start, html.end).matchAll(/<!(?=--)|<[!?]|-->|>/g)) {
      const start = html.start + token.index;
      if (!open && token[0].startsWith("<")) {
        open = { start, closer: source.startsWith("<!--", start) ? "-->" : ">" };
      } else if (open && token[0].endsWith(open.closer)) {
        spans.push({ start: open.start, end: start + token[0].length });
        open = null;
      }
    }
  }
  return open ? [...spans, { start: open.start, end: source.length }] : spans;
}

function unusedDefinitions(nodes: Nodes[]): Span[] {
  const awaited = new Set(nodes.flatMap((node) => ("referenceType" in node ? [node.identifier] : [])));
  // Only the first definition of a label is used.
  return nodes.filter((node) => node.type === "definition" && !awaited.delete(node.identifier)).map(spanOf);
}

const marker = String.raw`(?:[ \t]{0,4}(?:>|(?:[-+*]|\d{1,9}[.)])[ \t]))`;
const tooDeep = new RegExp(`^(${marker}{64})${marker}+`, "gm");

/**
 * Drops a line's list and quote markers after the 64th. The Markdown parser's time grows with the square of their
 * number, so one comment could otherwise hold the server for minutes.
 */
export function limitNesting(markdown: string): string {
  return markdown.replace(tooDeep, "$1");
}
