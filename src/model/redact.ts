const word = /[\w*…+~%-]+(?:\.+[\w*…+~%-]+)*/g;
const mask = /\*+|\.{2,}|…/;
const shortestEnd = 4;
const shortestMiddle = 8;

/** Hides secrets in a server's words. Servers also quote keys in part, as in `sk-ab***wxyz` or "ending in wxyz". */
export function redact(text: string, secrets: readonly string[]): string {
  return secrets.reduce((rest, secret) => {
    // A short stand-in key, such as "x" for a local server, must not be cut out of every word that holds it.
    const withoutWhole = secret.length >= shortestEnd ? rest.replaceAll(secret, "[hidden]") : rest;
    return withoutWhole.replace(word, (found) => (reveals(found, secret) ? "[hidden]" : found));
  }, text);
}

function reveals(found: string, secret: string): boolean {
  if (found === secret) return true;
  const isEnd = (piece: string): boolean => secret.startsWith(piece) || secret.endsWith(piece);
  if (found.split(mask).some((piece) => piece.length >= shortestEnd && isEnd(piece))) return true;
  for (let at = 0; at + shortestMiddle <= secret.length; at++) {
    if (found.includes(secret.slice(at, at + shortestMiddle))) return true;
  }
  return false;
}
