export type DecodedText = { kind: "text"; text: string } | { kind: "undecodable"; line: number; message: string };

const FIX = "Save the file as UTF-8.";

/** Reads UTF-8, and UTF-16 that has a byte-order mark; the mark is dropped. Any other encoding would be a guess. */
export function decodeText(bytes: Uint8Array): DecodedText {
  const encoding = encodingOf(bytes);
  const text = decode(bytes, encoding, false);
  if (text === undefined) {
    const message = `This line is not valid ${encoding.slice(0, 6)}, so the file is damaged or in another encoding. ${FIX}`;
    return { kind: "undecodable", line: lastLineOf(validStart(bytes, encoding)), message };
  }
  const zero = text.indexOf("\0");
  if (zero !== -1) {
    const message = `This line has a zero byte, so the file is binary, UTF-32, or UTF-16 with no byte-order mark. ${FIX}`;
    return { kind: "undecodable", line: lastLineOf(text.slice(0, zero)), message };
  }
  return { kind: "text", text };
}

function encodingOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "UTF-16LE";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "UTF-16BE";
  return "UTF-8";
}

function decode(bytes: Uint8Array, encoding: string, mayEndMidCharacter: boolean): string | undefined {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes, { stream: mayEndMidCharacter });
  } catch {
    return undefined;
  }
}

// The decoder does not say where it gave up, so the place is found by bisection.
function validStart(bytes: Uint8Array, encoding: string): string {
  let valid = 0;
  let invalid = bytes.length;
  while (invalid - valid > 1) {
    const middle = Math.floor((valid + invalid) / 2);
    if (decode(bytes.subarray(0, middle), encoding, true) === undefined) invalid = middle;
    else valid = middle;
  }
  return decode(bytes.subarray(0, valid), encoding, true) ?? "";
}

function lastLineOf(text: string): number {
  return text.split(/\r\n|\r|\n/).length;
}
