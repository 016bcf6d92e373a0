import { visibleText } from "../text/visible-text.ts";
import type { Button } from "./check.ts";
import { FOLLOW_UP, VERIFICATION } from "./situation.ts";

/** `text` is all that follows `/plan`. */
export type Command = { text: string } & (
  | { verb: "status" | "help" | "stop" | "resume" | "quit" | "bare" | "text" }
  | ChoiceCommand
);

export type ChoiceCommand = { verb: Button; targets: string[]; remark: string };

const target = String.raw`(?:t\d+|verification|follow-up)`;
const choice = new RegExp(
  String.raw`^(retry|skip|accept)(?:\s+(${target}(?:(?:\s*,\s*|\s+and\s+)${target})*))?(?:[\s:,.!]+(.*))?$`,
  "is",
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

  const [, said, named = "", remark = ""] = choice.exec(text) ?? [];
  if (!said) return { verb: "text", text };
  const verb = said.toLowerCase() as Button;
  const targets = [...new Set(named.match(new RegExp(target, "gi"))?.map(canonicalTarget))];
  return targets.length === 0 && remark !== "" && verb !== "retry"
    ? { verb: "text", text }
    : { verb, targets, remark, text };
}

/** "/plan retry logic belongs in the client" is a hint while something can be retried, and plain text otherwise. */
export function mayBeText(command: Command): boolean {
  return command.verb === "text" || (command.verb === "retry" && command.targets.length === 0 && command.remark !== "");
}

function canonicalTarget(named: string): string {
  const known = [VERIFICATION, FOLLOW_UP].find((name) => name.toLowerCase() === named.toLowerCase());
  return known ?? `T${Number(named.slice(1))}`;
}
