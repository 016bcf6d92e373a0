import type { Login } from "../run/issue.ts";
import { keepStart } from "../text/cut.ts";
import { code, fenced, htmlText, inline } from "../text/escape.ts";
import { prose } from "../text/prose.ts";
import type { Block, Optional, Text } from "../text/rich-text.ts";

/** Below GitHub's limits for comments, descriptions and check summaries, with room for a marker. */
const MAX_BYTES = 64_000;
const CUT = "_The rest does not fit within GitHub's size limit._";

/** A block, or one that is Markdown already. */
export type Part = Optional<Block | string>;

/** If the parts are too long, whole ones go from the end, so that no fence is left open. */
export function markdown(parts: Part[], maxBytes = MAX_BYTES): string {
  const kept: string[] = [];
  let room = maxBytes - CUT.length;
  for (const part of parts) {
    const text = part && (typeof part === "string" ? part : markdownBlock(part));
    if (!text) continue;
    room -= Buffer.byteLength(text) + 2;
    if (room < 0) return [...kept, CUT].join("\n\n");
    kept.push(text);
  }
  return kept.join("\n\n");
}

function markdownBlock(block: Block): string {
  switch (block.kind) {
    case "paragraph":
      return markdownText(block.text);
    case "heading":
      return `${"#".repeat(block.level)} ${block.text}`;
    case "list":
      return block.items.map((item) => `- ${markdownText(item)}`).join("\n");
    case "code":
      return fenced(block.text, block.language);
    case "account":
      return `> The model: ${prose(block.text).replaceAll("\n", "\n> ")}`;
    case "folded":
      return folded(block.title, block.blocks.map(markdownBlock).join("\n\n"));
  }
}

export function markdownText(spans: Text): string {
  const printed = spans.map((span) => {
    if (span.kind === "link") return `[${span.text}](${span.url})`;
    if (span.kind === "strong") return `**${span.text}**`;
    return span.kind === "words" ? span.text : span.kind === "code" ? code(span.text) : inline(span.text);
  });
  return printed.join("");
}

/** GitHub reads the title as HTML, and the body as Markdown. */
export function folded(title: Text, body: string): string {
  const html = title.map(({ kind, text }) => (kind === "code" ? `<code>${htmlText(text)}</code>` : htmlText(text)));
  return `<details><summary>${html.join("")}</summary>\n\n${body}\n\n</details>`;
}

export function table(rows: string[][]): string {
  return rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** Someone else's words, on one line. */
export function line(text: string, maxBytes = 600): string {
  return inline(keepStart(text, maxBytes));
}

export function mentioned(...logins: Login[]): string {
  return logins.map((login) => `@${login}`).join(" ");
}
