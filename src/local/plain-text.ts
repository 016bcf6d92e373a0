import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import type { Part } from "../render/markdown.ts";

/** What the app would post on GitHub, as a terminal shows it: without escapes, fences and tags. */
export function plainText(parts: Part[]): string {
  return render(fromMarkdown(parts.filter(Boolean).join("\n\n")));
}

function render(node: Nodes): string {
  const children = "children" in node ? node.children.map(render).filter((text) => text !== "") : [];
  switch (node.type) {
    case "root":
      return children.join("\n\n");
    case "list":
      return children.join("\n");
    case "listItem":
      return `  - ${children.join("\n").replaceAll("\n", "\n    ")}`;
    case "blockquote":
      return indented(children.join("\n"), "  ");
    case "code":
      return indented(node.value, "    ");
    case "inlineCode":
      return `\`${node.value}\``;
    case "html":
      return node.value.replace(/<\/?code>/g, "`").replace(/<[^>]*>/g, "");
    case "break":
      return "\n";
    default:
      return "value" in node ? node.value : children.join("");
  }
}

function indented(text: string, margin: string): string {
  return text.replace(/^(?=.)/gm, margin);
}
