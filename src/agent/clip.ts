import { failurePassages } from "../text/failure-passages.ts";

/** The most characters of one tool result: about 10,000 tokens. */
export const mostResultChars = 40_000;

export function clipLine(line: string, most: number): string {
  return line.length <= most ? line : `${line.slice(0, most)}[… ${line.length - most} more characters]`;
}

/** Keeps both ends, since a command says first what it did and last how it went, and any failure in between. */
export function clipMiddle(text: string, most: number, howToGetMore: string): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2);
  const mark = `[… ${text.length - 2 * half} characters cut. ${howToGetMore}]`;
  const passages = failurePassages(text.slice(half, -half), most / 4);
  const middle = passages === "" ? mark : `${mark}\n[Among them:]\n${passages}\n[End of the cut.]`;
  return `${text.slice(0, half)}\n${middle}\n${text.slice(-half)}`.replace(/\p{Surrogate}/gu, "");
}

/** The leading lines that fit in `most` characters, and never fewer than one. */
export function linesThatFit(lines: readonly string[], most: number): string[] {
  let size = 0;
  const firstOver = lines.findIndex((line) => {
    size += line.length + 1;
    return size > most;
  });
  return firstOver === -1 ? [...lines] : lines.slice(0, Math.max(1, firstOver));
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
