import { StringDecoder } from "node:string_decoder";
import type { Secrets } from "../text/secrets.ts";
import type { BoundedOutput } from "./bounded-output.ts";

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
