import { end } from "./absorb/ending.ts";
import { choose, isRefusal, resume, type Steered } from "./absorb/steer.ts";
import { type IssueFacts, tell, withIntent } from "./absorb/update.ts";
import { addressedToApp } from "./address.ts";
import type { Login } from "./issue.ts";
import type { NoticeContent } from "./notice.ts";
import { CI, CONFLICT, type Facts, FOLLOW_UP, VERIFICATION } from "./situation.ts";

/** Who gave a command, and where. One in a review has neither `on` nor `commentId`. */
export type Caller = { key: string; by: Login; on?: number; commentId?: number };

/** `text` is all that the comment says to the app. If that is no command, `verb` is null. */
export type Command = { verb: string | null; targets: string[]; remark: string; text: string };

type Definition = {
  /** How help shows the words after the verb. Only a command that has some takes steps and a remark. */
  arguments?: string;
  help: string;
  /** Whether a remark may follow the verb directly, with no step named. */
  takesBareRemark?: true;
  /** On a check whose step is blocked. */
  button?: { label: string; description: string };
  /** Why there may be nothing to do. */
  nothingTo?: { what: string; because: string };
} & ({ answer: NoticeContent } | { steer(facts: Facts, command: Command, by: Login): Steered });

/** Every command. Parsing, effects, buttons and help follow from this table, in its order. */
export const commands: Record<string, Definition> = {
  status: { help: "Say where the run stands", answer: { kind: "status" } },
  retry: {
    arguments: "[T3] [hint]",
    help: "Try failed work again; a fix that you pushed is verified first",
    takesBareRemark: true,
    button: { label: "Retry", description: "Try again, with new attempts" },
    nothingTo: {
      what: "to retry",
      because:
        "only work that has failed, or the last verification once it has run, can be tried again. To ask for a change, write `/plan <text>`",
    },
    steer: (facts, command, by) => choose(facts, { ...command, verb: "retry", by }),
  },
  skip: {
    arguments: "T3 [reason]",
    help: "Go on without a task and those that depend on it",
    button: { label: "Skip", description: "Go on without it and its dependents" },
    nothingTo: { what: "left to skip", because: "it is already settled" },
    steer: (facts, command, by) => choose(facts, { ...command, verb: "skip", by }),
  },
  accept: {
    arguments: "[T3]",
    help: "Accept what a check doubts, or a failure that the base has too",
    button: { label: "Accept", description: "Accept what this check reports" },
    nothingTo: { what: "to accept", because: "no finding waits for a maintainer's word" },
    steer: (facts, command, by) => choose(facts, { ...command, verb: "accept", by }),
  },
  stop: { help: "Pause the run, and go on", steer: (facts, _, by) => withIntent(facts, { stoppedBy: by }) },
  resume: {
    help: "Pause the run, and go on",
    nothingTo: { what: "to resume", because: "the run is not stopped" },
    steer: resume,
  },
  quit: { help: "End the run for good", steer: (facts, _, by) => end(facts, "quit", by) },
  next: {
    help: "After a merge: plan the next slice",
    takesBareRemark: true,
    nothingTo: { what: "to plan next", because: "that needs a merged plan which lists more under Later" },
    steer: () => ({ kind: "nothing-to", verb: "next", target: null }),
  },
  help: { help: "Show this table", answer: { kind: "help" } },
};

const step = String.raw`(?:t\d+|verification|follow-up|ci|conflict)`;
const separator = String.raw`\s*,\s*(?:and\s+)?|\s+and\s+`;
// Spaces alone separate steps only where the list clearly ends, since in "skip T1 T2 covers it" T2 begins the reason.
const spacedSteps = String.raw`${step}(?:(?:${separator}|[ \t]+)${step})*(?=[ \t]*(?:$|[\r\n]|[:.!](?:\s|$)))`;
const steps = `${spacedSteps}|${step}(?:(?:${separator})${step})*`;
const syntax = new RegExp(String.raw`^([a-z]+)(?:\s+(${steps}))?(?:[\s:,.!]+(.*))?$`, "is");

/** Null unless the comment addresses the app. Words that only look like a command, as in "stop using Redis", are text. */
export function parseCommand(body: string, appName?: string): Command | null {
  const addressed = addressedToApp(body, appName);
  if (!addressed) return null;
  const { text, rest } = addressed;
  // A command that stands alone on its line may be followed by thanks or a name.
  const command = commandIn(rest) ?? commandIn(rest.split("\n", 1).join(""));
  return { verb: null, targets: [], remark: "", ...command, text };
}

function commandIn(words: string): Omit<Command, "text"> | null {
  const [, word = "", named = "", remark = ""] = syntax.exec(words) ?? [];
  const verb = word.toLowerCase();
  const definition = Object.hasOwn(commands, verb) ? commands[verb] : undefined;
  const targets = [...new Set(named.match(new RegExp(step, "gi"))?.map(stepId))];
  const fits = targets.length > 0 ? definition?.arguments : remark === "" || definition?.takesBareRemark;
  return definition && fits ? { verb, targets, remark } : null;
}

/** A step as the app spells it, such as `T3` for `t03`. */
export function stepId(named: string): string {
  const known = [VERIFICATION, FOLLOW_UP, CI, CONFLICT].find((name) => name.toLowerCase() === named.toLowerCase());
  return known ?? (/^t\d+$/i.test(named) ? `T${Number(named.slice(1))}` : named);
}

/** "/plan retry logic belongs in the client" is a hint while something can be retried, and plain text otherwise. So is "skip conflict checks". */
export function mayBeText({ verb, targets, remark }: Command): boolean {
  return verb === null || (remark !== "" && targets.every((target) => target === CI || target === CONFLICT));
}

/** Carries a maintainer's command out, or says why not. Null if its words are feedback after all. */
export function obey(facts: Facts, command: Command, caller: Caller): Facts | null {
  const verb = command.verb ?? (command.text === "" ? "status" : "");
  const definition = commands[verb];
  if (!definition) return null;
  if ("answer" in definition) return answer(facts, caller, definition.answer);
  const steered = definition.steer(facts, command, caller.by);
  if (!isRefusal(steered)) return warnOfStepInRemark(acknowledge(steered, caller), { ...command, verb }, caller);
  return mayBeText(command) ? null : answer(facts, caller, { kind: "cannot", refusal: steered });
}

/** "retry T1 T2 use a map" may have been meant for both. */
function warnOfStepInRemark(facts: Facts, command: Command & { verb: string }, caller: Caller): Facts {
  const { verb, targets, text } = command;
  const next = new RegExp(String.raw`^\w+\s+(?:${steps})[ \t]+(t\d+)\b`, "i").exec(text)?.[1];
  if (!next || targets.includes(stepId(next))) return facts;
  const says: NoticeContent = { kind: "step-in-remark", verb, targets, step: stepId(next) };
  return answer(facts, { ...caller, key: `${caller.key}:remark` }, says);
}

export function acknowledge(facts: Facts, caller: Caller): Facts {
  const { commentId } = caller;
  return commentId === undefined ? facts : answer(facts, caller, { kind: "received", commentId });
}

export function answer<F extends IssueFacts>(facts: F, { key, by, on }: Caller, says: NoticeContent): F {
  return tell(facts, { topic: key, to: [by], on }, says);
}
