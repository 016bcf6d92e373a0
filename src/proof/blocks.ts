/** Each block that begins at a match of `opening`, without those inside another. */
export function blocksAt(code: string, opening: RegExp): { start: number; text: string }[] {
  const blocks: { start: number; text: string }[] = [];
  let end = 0;
  for (const { index } of code.matchAll(opening)) {
    if (index < end) continue;
    const text = blockAt(code, index);
    blocks.push({ start: index, text });
    end = index + text.length;
  }
  return blocks;
}

/** The text from `start` to the brace that closes its first block, or to a semicolon before any block. */
function blockAt(code: string, start: number): string {
  const rest = code.slice(start);
  let depth = 0;
  for (const { 0: token, index } of rest.matchAll(/[{};]/g)) {
    if (token === "{") depth++;
    if (token === "}") depth--;
    if (depth <= 0) return rest.slice(0, index + 1);
  }
  return rest;
}
