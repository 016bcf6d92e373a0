// biome-ignore-all lint/suspicious/noControlCharactersInRegex: terminal codes are made of control characters

import { failurePassages, passageReachBytes } from "../text/failure-passages.ts";
import type { Secrets } from "../text/secrets.ts";

const terminalCode = /\x1b(?:\[[0-?]{0,64}[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|\([0-B])?|\0/g;
/** The first part of a terminal code or of a surrogate pair, at the end of a text. */
const unfinished = /(?:\x1b(?:\[[0-?]{0,64}|\][^\x07\x1b\n]{0,2048}\x1b?|\()?|[\ud800-\udbff])$/;

const SIFT_AT_BYTES = 2 ** 20;
const MAX_HELD_CHARS = 2 ** 16;

type BoundedOutput = { add(chunk: Uint8Array): void; finish(): string };

/** Keeps the start and the end of a stream, and any failure messages in between, as plain text in constant memory. */
export function boundedOutput(headBytes: number, tailBytes: number, secrets?: Secrets): BoundedOutput {
  const redact = (text: string): string => secrets?.redact(text) ?? text;
  const decoder = new TextDecoder();
  let held = "";
  let head = Buffer.alloc(0);
  let middle: Buffer[] = [];
  let unsifted = 0;
  let tail = Buffer.alloc(0);
  let total = 0;

  /** Holds the last line back, so that a secret is hidden before the cut: half of one would not be recognised. */
  function add(chunk: Uint8Array): void {
    const text = redact(held + decoder.decode(chunk, { stream: true }));
    const ready = text.slice(0, Math.max(text.lastIndexOf("\n") + 1, text.length - MAX_HELD_CHARS));
    const end = unfinished.exec(ready)?.index ?? ready.length;
    held = text.slice(end);
    keep(text.slice(0, end));
  }

  /** Ends the stream. It redacts again, since a secret with colour codes in it is whole only once they are gone. */
  function finish(): string {
    keep(held + decoder.decode());
    if (total === head.length + tail.length) {
      return redact(Buffer.concat([head, tail]).toString());
    }
    // Either side of the cut can fall inside a character. A streaming decoder holds such a piece back.
    const start = new TextDecoder().decode(head, { stream: true });
    const firstCharacter = tail.findIndex((byte) => (byte & 0xc0) !== 0x80);
    const end = tail.subarray(firstCharacter);
    const cut = `${total - Buffer.byteLength(start) - end.length} bytes cut`;
    const passages = failurePassages(Buffer.concat(middle).toString(), headBytes / 2);
    const between = passages === "" ? `[${cut}]` : `[${cut}, among them:]\n${passages}\n[end of the cut]`;
    return redact(`${start}\n${between}\n${end}`);
  }

  function keep(text: string): void {
    const bytes = Buffer.from(text.replace(terminalCode, ""));
    const room = headBytes - head.length;
    if (room > 0) head = Buffer.concat([head, bytes.subarray(0, room)]);
    const rest = Buffer.concat([tail, bytes.subarray(room)]);
    tail = rest.subarray(-tailBytes);
    total += bytes.length;
    sift(rest.subarray(0, -tailBytes));
  }

  function sift(cut: Buffer): void {
    // A view would keep the whole tail that it came from alive.
    if (cut.length > 0) middle.push(Buffer.from(cut));
    unsifted += cut.length;
    if (unsifted < SIFT_AT_BYTES) return;
    const all = Buffer.concat(middle);
    // The end is kept as it is, since a passage there may be unfinished.
    const passages = Buffer.from(`${failurePassages(all.toString(), headBytes / 2)}\n…\n`);
    middle = [passages, all.subarray(-passageReachBytes)];
    unsifted = 0;
  }

  return { add, finish };
}
