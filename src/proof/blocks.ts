/** The text from `start` to the brace that closes its first block, or to a semicolon before any block. */
export function blockAt(code: string, start: number): string {
  const rest = code.slice(start);
  let depth = 0;
  for (const { 0: token, index } of rest.matchAll(/[{};]/g)) {
    if (token === "{") depth++;
    if (token === "}") depth--;
    if (depth <= 0) return rest.slice(0, index + 1);
  }
  return rest;
}
