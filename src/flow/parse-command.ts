import { FOLLOW_UP, VERIFICATION } from "../core/situation.ts";
import { visibleText } from "../core/visible-text.ts";

/** `text` is all that follows `/plan`. */
export type Command = { text: string } & (
  | { verb: "status" | "help" | "stop" | "resume" | "quit" | "bare" | "text" }
  | { verb: "retry" | "skip" | "accept"; target: string | null; remark: string }
);

const plainVerbs = ["status", "help", "stop", "resume", "quit"] as const;

/** Null unless the comment begins with `/plan`. Words that only look like a command, as in "stop using Redis", are text. */
export function parseCommand(body: string): Command | null {
  const text = /^\/plan(?:\s+(.*))?$/is.exec(visibleText(body).trim())?.slice(1).join("");
  if (text === undefined) return null;
  if (text === "") return { verb: "bare", text };

  const word = text.toLowerCase().replace(/[.!]$/, "");
  const plain = plainVerbs.find((verb) => verb === word);
  if (plain) return { verb: plain, text };

  const match = /^(retry|skip|accept)(?:\s+(t\d+|verification|follow-up))?(?:[\s:,.!]+(.*))?$/is.exec(text);
  if (!match) return { verb: "text", text };
  const [, said = "", named, remark = ""] = match;
  const verb = said.toLowerCase() as "retry" | "skip" | "accept";
  const target = named ? canonicalTarget(named) : null;
  return target === null && remark !== "" && verb !== "retry" ? { verb: "text", text } : { verb, target, remark, text };
}

/** "/plan retry logic belongs in the client" is a hint while something can be retried, and plain text otherwise. */
export function mayBeText(command: Command): boolean {
  return command.verb === "text" || (command.verb === "retry" && command.target === null && command.remark !== "");
}

function canonicalTarget(named: string): string {
  const known = [VERIFICATION, FOLLOW_UP].find((name) => name.toLowerCase() === named.toLowerCase());
  return known ?? `T${Number(named.slice(1))}`;
}
