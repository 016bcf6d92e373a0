// biome-ignore-all lint/suspicious/noControlCharactersInRegex: terminal codes are made of control characters

import { failurePassages, passageReachBytes } from "../text/failure-passages.ts";
import type { Secrets } from "../text/secrets.ts";

const terminalCode = /\x1b(?:\[[0-?]{0,64}[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|\([0-B])?|\0/g;
/** The first part of a terminal code or of a surrogate pair, at the end of a text. */
const unfinished = /(?:\x1b(?:\[[0-?]{0,64}|\][^\x07\x1b\n]{0,2048}\x1b?|\()?|[\ud800-\udbff])$/;

const SIFT_AT_BYTES = 2 ** 20;
const MAX_HELD_CHARS = 2 ** 16;

/** Keeps the start and the end of a stream, and any failure messages in between, as plain text in constant memory. */
export class BoundedOutput {
  readonly #headLimit: number;
  readonly #tailLimit: number;
  readonly #redact: (text: string) => string;
  readonly #decoder = new TextDecoder();
  #held = "";
  #head = Buffer.alloc(0);
  #middle: Buffer[] = [];
  #unsifted = 0;
  #tail = Buffer.alloc(0);
  #total = 0;

  constructor(headBytes: number, tailBytes: number, secrets?: Secrets) {
    this.#headLimit = headBytes;
    this.#tailLimit = tailBytes;
    this.#redact = (text) => secrets?.redact(text) ?? text;
  }

  /** Holds the last line back, so that a secret is hidden before the cut: half of one would not be recognised. */
  readonly add = (chunk: Uint8Array): void => {
    const text = this.#redact(this.#held + this.#decoder.decode(chunk, { stream: true }));
    const ready = text.slice(0, Math.max(text.lastIndexOf("\n") + 1, text.length - MAX_HELD_CHARS));
    const end = unfinished.exec(ready)?.index ?? ready.length;
    this.#held = text.slice(end);
    this.#keep(text.slice(0, end));
  };

  /** Ends the stream. It redacts again, since a secret with colour codes in it is whole only once they are gone. */
  finish(): string {
    this.#keep(this.#held + this.#decoder.decode());
    if (this.#total === this.#head.length + this.#tail.length) {
      return this.#redact(Buffer.concat([this.#head, this.#tail]).toString());
    }
    // Either side of the cut can fall inside a character. A streaming decoder holds such a piece back.
    const head = new TextDecoder().decode(this.#head, { stream: true });
    const firstCharacter = this.#tail.findIndex((byte) => (byte & 0xc0) !== 0x80);
    const tail = this.#tail.subarray(firstCharacter);
    const cut = `${this.#total - Buffer.byteLength(head) - tail.length} bytes cut`;
    const passages = failurePassages(Buffer.concat(this.#middle).toString(), this.#headLimit / 2);
    const middle = passages === "" ? `[${cut}]` : `[${cut}, among them:]\n${passages}\n[end of the cut]`;
    return this.#redact(`${head}\n${middle}\n${tail}`);
  }

  #keep(text: string): void {
    const bytes = Buffer.from(text.replace(terminalCode, ""));
    const room = this.#headLimit - this.#head.length;
    if (room > 0) this.#head = Buffer.concat([this.#head, bytes.subarray(0, room)]);
    const rest = Buffer.concat([this.#tail, bytes.subarray(room)]);
    this.#tail = rest.subarray(-this.#tailLimit);
    this.#total += bytes.length;
    this.#sift(rest.subarray(0, -this.#tailLimit));
  }

  #sift(cut: Buffer): void {
    // A view would keep the whole tail that it came from alive.
    if (cut.length > 0) this.#middle.push(Buffer.from(cut));
    this.#unsifted += cut.length;
    if (this.#unsifted < SIFT_AT_BYTES) return;
    const middle = Buffer.concat(this.#middle);
    // The end is kept as it is, since a passage there may be unfinished.
    const passages = Buffer.from(`${failurePassages(middle.toString(), this.#headLimit / 2)}\n…\n`);
    this.#middle = [passages, middle.subarray(-passageReachBytes)];
    this.#unsifted = 0;
  }
}
