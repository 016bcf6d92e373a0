// Cut first and escape afterwards: a cut through finished Markdown can open a code span or a fence.
const mark = "…";
const markBytes = Buffer.byteLength(mark);

/** The text, or its start and an ellipsis, in at most `maxBytes` of UTF-8. */
export function keepStart(text: string, maxBytes: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= maxBytes) return text;
  if (maxBytes < markBytes) return "";
  let end = Math.floor(maxBytes) - markBytes;
  while (isInsideCharacter(bytes, end)) end--;
  return bytes.toString("utf8", 0, end) + mark;
}

/** The text, or an ellipsis and its end, in at most `maxBytes` of UTF-8. */
export function keepEnd(text: string, maxBytes: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= maxBytes) return text;
  if (maxBytes < markBytes) return "";
  let start = bytes.length - Math.floor(maxBytes) + markBytes;
  while (isInsideCharacter(bytes, start)) start++;
  return mark + bytes.toString("utf8", start);
}

function isInsideCharacter(bytes: Buffer, index: number): boolean {
  return ((bytes[index] ?? 0) & 0b1100_0000) === 0b1000_0000;
}
