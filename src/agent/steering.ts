import type { Reply } from "../model/model.ts";
import type { Tool } from "./tool.ts";

type Tools = readonly Tool<unknown>[];

export function nudge(reply: Reply, tools: Tools): string {
  return reply.cutOff
    ? "Your reply reached the output limit, so none of its tool calls ran. Take a smaller step: for a long file, write the first part and add the rest with edits."
    : `Your reply called no tool, and nobody is here to answer it. Continue with the tools, or end the work: ${howToEnd(tools)}.`;
}

export function lastStepsWarning(stepsLeft: number, tools: Tools): string {
  const left = stepsLeft === 1 ? "1 reply" : `${stepsLeft} replies`;
  return `You have ${left} left, and unfinished work is lost. Do only what is essential, then ${howToEnd(tools)}.`;
}

export function compactionNote(reminder: string | undefined): string {
  const note =
    "The conversation grew too long, so older parts of it were cleared. Everything that you did still stands. Carry on with the assignment, and read again only what you need, in smaller parts.";
  return reminder ? `${note}\n\n${reminder}` : note;
}

export function unknownTool(name: string, tools: Tools): string {
  return `There is no tool named ${name}. The tools are: ${tools.map((tool) => tool.name).join(", ")}.`;
}

export function brokenArguments(name: string): string {
  return `${name} did not run, because its arguments were not a valid JSON object. Call it again, with quotes, backslashes and line breaks in strings escaped.`;
}

export function repeatedCall(name: string): string {
  return `${name} did not run: this exact call gave the same result twice, and nothing has changed since. Use that result, or try something different. Repeating it will end the work unfinished.`;
}

function howToEnd(tools: Tools): string {
  const names = tools.filter((tool) => tool.finishes).map((tool) => tool.name);
  return names.length > 0 ? `call ${names.join(" or ")}` : "give your answer as plain text";
}
