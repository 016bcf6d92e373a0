import type { Block, Text } from "../text/rich-text.ts";

/** Blocks as a terminal shows them: with no escapes, fences or tags. */
export function terminalText(blocks: Block[]): string {
  return blocks.map(terminalBlock).join("\n\n");
}

function terminalBlock(block: Block): string {
  switch (block.kind) {
    case "paragraph":
      return terminalLine(block.text);
    case "heading":
      return block.text;
    case "list":
      return block.items.map((item) => `  - ${terminalLine(item)}`).join("\n");
    case "code":
      return indented(block.text.trimEnd(), "    ");
    case "account":
      return indented(`The model: ${block.text.trim()}`, "  ");
    case "folded":
      return [terminalLine(block.title), terminalText(block.blocks)].join("\n\n");
  }
}

export function terminalLine(spans: Text): string {
  return spans.map(({ kind, text }) => (kind === "code" ? `\`${text}\`` : text).replace(/\s*\n\s*/g, " ")).join("");
}

/** So that no line of someone else's text can pass for one of the app's. */
export function indented(text: string, margin: string): string {
  return text.replace(/^(?=.)/gm, margin);
}
