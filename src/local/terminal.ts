import { createInterface } from "node:readline";
import { printable } from "../text/printable.ts";
import type { Secrets } from "../text/secrets.ts";

/** Everything that is shown passes through here, so no text can steer the terminal or give a secret away. */
export type Terminal = {
  /** Whether a person is there to answer. */
  interactive: boolean;
  /** Progress and problems, on standard error. */
  say(text: string): void;
  /** The result, on standard output. */
  print(text: string): void;
  printJson(value: unknown): void;
  /** One line of standard input, or null at its end. Rejects if `signal` fires. */
  ask(question: string): Promise<string | null>;
};

export function openTerminal(secrets: Secrets, signal: AbortSignal): Terminal {
  const { stdin, stdout, stderr } = process;
  const safe = (text: string): string => secrets.redact(printable(text));
  // A reader that has left, as `head` does, must not end the work halfway.
  for (const stream of [stdout, stderr]) stream.on("error", () => {});

  return {
    interactive: stdin.isTTY && stderr.isTTY,
    say: (text) => stderr.write(`${safe(text)}\n`),
    print: (text) => stdout.write(`${safe(text)}\n`),
    printJson(value) {
      const json = JSON.stringify(value, (_key, each) => (typeof each === "string" ? safe(each) : each), 2);
      stdout.write(`${json}\n`);
    },
    async ask(question) {
      stderr.write(`${safe(question)} `);
      const answer = await nextLine(signal);
      if (answer === null || !stdin.isTTY) stderr.write("\n");
      signal.throwIfAborted();
      return answer;
    },
  };
}

/** The terminal keeps its own line editing, so Ctrl-C stays a signal. */
async function nextLine(signal: AbortSignal): Promise<string | null> {
  if (process.stdin.readableEnded) return null;
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  const line = await new Promise<string | null>((resolve) =>
    lines.once("line", resolve).once("close", () => resolve(null)),
  );
  lines.close();
  return line;
}

/** A heading with its items below it, as a terminal shows a list. */
export function itemised(heading: string, items: string[]): string {
  return [heading, ...items.map((item) => `  ${item.replaceAll("\n", "\n    ")}`)].join("\n");
}

export const DONE = 0;
export const BLOCKED = 1;
export const WRONG_CALL = 2;

/** Ends a command early. The message gives the cause and the next move. */
export class Stop extends Error {
  override readonly name = "Stop";
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}
