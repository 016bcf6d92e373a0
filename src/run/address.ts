import { blank, blankCode, visibleText } from "../text/visible-text.ts";

/** What a comment says to the app. */
export type Addressed = {
  /** The whole comment, with its quotations, and without `/plan` or a mention that begins a line. */
  text: string;
  /** The author's own words after that, in which a command would stand. Empty for a mention inside a sentence. */
  rest: string;
};

/** "On Monday at 9:15, Ada wrote:", or the same in another language with her address. It may be wrapped once. */
const attribution = String.raw`(?=.{0,200}\d:\d\d)[^>/@\n].{0,300}(?:\n.{0,200})?(?:wrote:|@[^\s@]{1,80}>.{0,40}:)$`;

/** Where a mail client's own text begins: a signature, or the mail that is answered, if that is not quoted. */
const mailFooter = new RegExp(
  [
    "-- $|Sent from my |Get Outlook for |-{2,} ?(?:Original|Forwarded) [Mm]essage",
    String.raw`(?:_{10,}\n)?\**(?:From|Von|De):.*\n\**(?:Sent|Date|Gesendet|Envoyé) ?:`,
    String.raw`${attribution}(?!\n{1,9}>)`,
  ]
    .map((start) => `^(?:${start})`)
    .join("|"),
  "m",
);

const quotedMail = new RegExp(`^${attribution}`, "gm");

/** As GitHub shows it: a quotation runs on to the next empty line. */
const quotation = /^[ \t]*>.*(?:\n[ \t]*\S.*)*|<(blockquote|pre)\b[\s\S]*?(?:<\/\1>|(?![\s\S]))/gim;

/** A first paragraph that is only a command in backticks or bold, as when it is copied from one of the app's messages. */
const wrapped = /^((?:>.*\n|\n)*(?:@[\w-]+ )?)(`|\*\*|__)(\/plan\b.{0,200}?)\2[ .]{0,9}(?=\n\n|$)/i;

/** Null unless the author's own words have `/plan` at the start of a line, or mention the app. */
export function addressedToApp(body: string, appName = "planfirst"): Addressed | null {
  const mention = String.raw`@(?:planfirst|${appName})(?:\[bot\])?(?![\w/-])`;
  if (!new RegExp(`/plan|${mention}`, "i").test(body)) return null;
  const whole = visibleText(body).replace(/\r\n?/g, "\n").trim().replace(wrapped, "$1$3");
  const withoutCode = blankCode(whole);
  const own = withoutCode.slice(0, mailFooter.exec(withoutCode)?.index || undefined).replace(quotation, blank);

  const opening = String.raw`^[^\S\n]*(?:\/plan(?!\S)|${mention}[,:]?(?:[^\S\n]+\/plan(?!\S))?)`;
  const found = [...own.matchAll(new RegExp(opening, "gim"))].find(({ index, 0: words }) =>
    whole.startsWith(words, index),
  );
  const at = found?.index ?? own.search(new RegExp(String.raw`(?<![\w/])${mention}`, "i"));
  if (at === -1) return null;
  const end = [...own.matchAll(quotedMail)].find(({ index }) => index > at)?.index ?? own.length;
  if (!found) return { text: whole.slice(0, end).trim(), rest: "" };
  const after = whole.slice(at + found[0].length, end).trim();
  return { text: (whole.slice(0, at) + after).trim(), rest: after.replace(/\n[ \t]*>[\s\S]*/, "").trim() };
}
