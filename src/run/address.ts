import { blank, blankCode, visibleText } from "../text/visible-text.ts";

/** What a comment says to the app. */
export type Addressed = {
  /** The whole comment, with its quotations, and without `/plan` or a mention that begins a line. */
  text: string;
  /** The author's own words after that, in which a command would stand. Empty for a mention inside a sentence. */
  rest: string;
};

/** Where a mail client's own text begins: a signature, or the mail that is answered. */
const mailFooter = new RegExp(
  [
    "-- $|Sent from my |Get Outlook for |-{2,} ?(?:Original|Forwarded) [Mm]essage",
    String.raw`(?:_{10,}\n)?\**(?:From|Von|De):.*\n\**(?:Sent|Date|Gesendet|Envoyé) ?:`,
    // "On Monday at 9:15, Ada wrote:" in any language, maybe wrapped, with only the quoted mail after it.
    String.raw`[^>\n].{0,200}\d:\d\d.{0,200}(?:\n.{0,200})?:\n+(?:>.*(?:\n+|$))+(?![\s\S])`,
  ]
    .map((start) => `^(?:${start})`)
    .join("|"),
  "m",
);

const quotation = /^[ \t]*>.*|<(blockquote|pre|code)\b[\s\S]*?(?:<\/\1>|(?![\s\S]))/gim;

/** A first paragraph that is only a command in backticks or bold, as when it is copied from one of the app's messages. */
const wrapped = /^((?:>.*\n|\n)*)(`|\*\*|__)(\/plan\b.*?)\2[ .]*(?=\n\n|$)/i;

/** Null unless the author's own words have `/plan` at the start of a line, or mention the app. */
export function addressedToApp(body: string, appName = "planfirst"): Addressed | null {
  if (!/[/@]/.test(body)) return null;
  const visible = visibleText(body).replace(/\r\n?/g, "\n").trim();
  const whole = visible.replace(wrapped, "$1$3");
  const withoutCode = blankCode(whole);
  const end = mailFooter.exec(withoutCode)?.index || whole.length;
  const comment = whole.slice(0, end);
  const own = withoutCode.slice(0, end).replace(quotation, blank);

  const mention = String.raw`@(?:planfirst|${appName})(?:\[bot\])?(?![\w/-])`;
  const opening = String.raw`^[^\S\n]*(?:\/plan(?!\S)|${mention}[,:]?(?:[^\S\n]+\/plan(?!\S))?)`;
  const found = [...own.matchAll(new RegExp(opening, "gim"))].find(({ index, 0: words }) =>
    comment.startsWith(words, index),
  );
  if (!found)
    return new RegExp(String.raw`(?<![\w/])${mention}`, "i").test(own) ? { text: comment.trim(), rest: "" } : null;
  const after = comment.slice(found.index + found[0].length).trim();
  return { text: (comment.slice(0, found.index) + after).trim(), rest: after.replace(/\n\s*>[\s\S]*/, "").trim() };
}
