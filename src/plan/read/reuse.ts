import type { Block } from "../markdown/blocks.ts";
import { leadingCode } from "../markdown/inline.ts";
import type { Reuse } from "../plan.ts";
import type { Report } from "../problems.ts";
import { readFreeText } from "./free-text.ts";
import { readPath } from "./paths.ts";

export function readReuse(blocks: readonly Block[], report: Report): Reuse[] {
  return blocks.flatMap((block) => {
    const [first, ...rest] = block.kind === "bullet" ? block.children : [];
    const span = first?.kind === "paragraph" ? leadingCode(first.text) : undefined;
    if (first?.kind !== "paragraph" || !span) {
      report.error(block.line, "A Reuse entry is a bullet with a path in a code span, then what to reuse.");
      return [];
    }
    const path = readPath(span.code, block.line, report);
    const text = readFreeText([{ ...first, text: span.rest.replace(/^\s*[:：–—-]/, "") }, ...rest], report);
    return path === undefined ? [] : [{ path, line: block.line, text }];
  });
}
