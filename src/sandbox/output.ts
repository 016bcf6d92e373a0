// biome-ignore-all lint/suspicious/noControlCharactersInRegex: terminal codes are made of control characters

import { StringDecoder } from "node:string_decoder";
import { failurePassages, passageReachBytes } from "../text/failure-passages.ts";
import type { Secrets } from "../text/secrets.ts";

const terminalCode = /\x1b(?:\[[0-?]{0,64}[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|\([0-B])?|\0/g;
const unfinishedCode = /\x1b(?:\[[0-?]{0,64}|\][^\x07\x1b\n]{0,2048}\x1b?|\()?$/;

const SIFT_AT_BYTES = 2 ** 20;

/** Keeps the start and the end of a stream, and what tells of a failure in between, as plain text in constant memory. */
export class BoundedOutput {
  readonly #headLimit: number;
  readonly #tailLimit: number;
  readonly #middleLimit: number;
  readonly #decoder = new TextDecoder();
  #undecided = "";
  #head = Buffer.alloc(0);
  #middle: Buffer[] = [];
  #unsifted = 0;
  #tail = Buffer.alloc(0);
  #total = 0;

  constructor(headBytes: number, tailBytes: number) {
    this.#headLimit = headBytes;
    this.#tailLimit = tailBytes;
    this.#middleLimit = headBytes / 2;
  }

  add(chunk: Uint8Array): void {
    const text = this.#undecided + this.#decoder.decode(chunk, { stream: true });
    const decided = unfinishedCode.exec(text)?.index ?? text.length;
    this.#undecided = text.slice(decided);
    this.#keep(text.slice(0, decided));
  }

  /** Ends the stream. */
  finish(): string {
    this.#keep(this.#undecided + this.#decoder.decode());
    if (this.#total === this.#head.length + this.#tail.length) {
      return Buffer.concat([this.#head, this.#tail]).toString();
    }
    // Either side of the cut can fall inside a character. A streaming decoder holds such a piece back.
    const head = new TextDecoder().decode(this.#head, { stream: true });
    const firstCharacter = this.#tail.findIndex((byte) => (byte & 0xc0) !== 0x80);
    const tail = this.#tail.subarray(firstCharacter);
    const cut = `${this.#total - Buffer.byteLength(head) - tail.length} bytes cut`;
    const passages = failurePassages(Buffer.concat(this.#middle).toString(), this.#middleLimit);
    const middle = passages === "" ? `[${cut}]` : `[${cut}, among them:]\n${passages}\n[end of the cut]`;
    return `${head}\n${middle}\n${tail}`;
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
    const passages = Buffer.from(`${failurePassages(middle.toString(), this.#middleLimit)}\n…\n`);
    this.#middle = [passages, middle.subarray(-passageReachBytes)];
    this.#unsifted = 0;
  }
}

const longestHeldLine = 2 ** 16;

/** Hides secrets a line at a time, before the output is cut: half a secret would no longer be recognised. */
export class RedactedOutput {
  readonly #output: BoundedOutput;
  readonly #secrets: Secrets;
  readonly #decoder = new StringDecoder();
  #held = "";

  constructor(output: BoundedOutput, secrets: Secrets) {
    this.#output = output;
    this.#secrets = secrets;
  }

  add(chunk: Buffer): void {
    const text = this.#secrets.redact(this.#held + this.#decoder.write(chunk));
    const bytes = Buffer.from(text);
    let end = Math.max(bytes.lastIndexOf("\n") + 1, bytes.length - longestHeldLine);
    while (isInsideCharacter(bytes[end])) end++;
    this.#output.add(bytes.subarray(0, end));
    this.#held = bytes.subarray(end).toString();
  }

  finish(): string {
    this.#output.add(Buffer.from(this.#held + this.#decoder.end()));
    // A secret with colour codes in it is whole only now that they are gone.
    return this.#secrets.redact(this.#output.finish());
  }
}

function isInsideCharacter(byte = 0): boolean {
  return (byte & 0xc0) === 0x80;
}
