import { HTML_COMMENT, HTML_TAG, type MarkdownBlock, textBlocks } from "./markdown/blocks.ts";
import { splitCodeSpans } from "./markdown/inline.ts";
import { codePointOf, type ProblemReport } from "./problems.ts";

// Emoji and right-to-left prose need a few invisible characters. These are the ones that can conceal or reorder a message.
const CONCEALING = /[^\P{Cc}\t\f]|[\u202D\u202E\u{E0000}-\u{E007F}]|\p{Default_Ignorable_Code_Point}{4}/u;
const REGIONAL_FLAG = /\u{1F3F4}[\u{E0061}-\u{E007A}]{5}\u{E007F}/gu;

// A bare tag is let through, since `List<string>` is ordinary prose and has no room to hide anything.
const HTML = /<[?!][A-Za-z[]|<(?:details|script|style|template)>|<[A-Za-z][A-Za-z\d-]*\s+[\w:.-]+\s*=/gi;

const LINK_TITLE = /\]\([^\s()]{0,2000}\s+["']/g;

const HIDING_MARKUP = [
  [/<!--/g, HTML_COMMENT],
  [HTML, HTML_TAG],
  [LINK_TITLE, "A link's title is hidden when the plan is rendered. Remove it, or make it plain text."],
] as const;

/** People approve the rendered page and the model reads the source, so the source may hold no hidden text. */
export function checkHiddenText(lines: readonly string[], blocks: MarkdownBlock[], report: ProblemReport): void {
  for (const [index, line] of lines.entries()) {
    const found = CONCEALING.exec(line.replace(REGIONAL_FLAG, ""))?.[0];
    if (found) report.error(index + 1, invisibleCharacter(found));
  }
  for (const block of textBlocks(blocks)) {
    const outsideCode = splitCodeSpans(block.text)
      .map(({ kind, source }) => (kind === "code" ? source.replace(/[^\n]/g, "`") : source.replace(/\\[\\<]/g, "__")))
      .join("");
    for (const [pattern, message] of HIDING_MARKUP) {
      for (const offset of lineOffsetsOf(pattern, outsideCode)) report.error(block.line + offset, message);
    }
  }
}

function lineOffsetsOf(pattern: RegExp, text: string): number[] {
  let offset = 0;
  let counted = 0;
  return [...text.matchAll(pattern)].map(({ index }) => {
    offset += text.slice(counted, index).split("\n").length - 1;
    counted = index;
    return offset;
  });
}

export function invisibleCharacter(character: string): string {
  return `This line has an invisible or direction-changing character, ${codePointOf(character)}. Remove it.`;
}
