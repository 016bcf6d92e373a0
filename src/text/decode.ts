import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

export type DecodedText = { kind: "text"; text: string } | { kind: "undecodable"; line: number; message: string };

/** Reads UTF-8, or the UTF-16 that a byte-order mark names, and drops the mark. A damaged character becomes U+FFFD. */
export function bytesToText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** `bytesToText` for a file in which every character counts: one that is damaged or binary is refused. */
export function decodeText(bytes: Uint8Array): DecodedText {
  const text = bytesToText(bytes);
  const refuseAt = (index: number, cause: string): DecodedText => {
    const line = text.slice(0, index).split(/\r\n|\r|\n/).length;
    return { kind: "undecodable", line, message: `${cause} Save the file as UTF-8.` };
  };
  const damage = firstDamagedIndex(bytes);
  if (damage !== -1) {
    const encoding = getBOMEncoding(bytes)?.startsWith("utf-16") ? "UTF-16" : "UTF-8";
    return refuseAt(damage, `This line is not valid ${encoding}, so the file is damaged or in another encoding.`);
  }
  const zero = text.indexOf("\0");
  if (zero === -1) return { kind: "text", text };
  return refuseAt(zero, "This line has a zero byte, so the file is binary, UTF-32, or UTF-16 with no byte-order mark.");
}

/** The mark that decoding drops from a UTF-8 file, for whoever writes the file back. Empty if it has none. */
export function utf8MarkOf(bytes: Uint8Array): string {
  return getBOMEncoding(bytes) === "utf-8" ? "\uFEFF" : "";
}

// A person may have written U+FFFD itself, which holds the byte BD in UTF-8 and FD in UTF-16. Lowering those bytes
// by one keeps valid text valid and invalid text invalid, so every U+FFFD that is left marks damage.
function firstDamagedIndex(bytes: Uint8Array): number {
  return bytesToText(bytes.map((byte) => (byte === 0xbd || byte === 0xfd ? byte - 1 : byte))).indexOf("\uFFFD");
}
