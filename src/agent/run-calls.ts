import type { ToolCall } from "../model/model.ts";
import type { Conversation } from "./conversation.ts";
import type { AgentResult } from "./run-agent.ts";
import { brokenArguments, repeatedCall, unknownTool } from "./steering.ts";
import type { Tool, ToolResult } from "./tool.ts";

const mostAtOnce = 8;

/** Answers the calls of one reply, as if they ran one after the other. Null when the work goes on. */
export async function runCalls<Outcome>(
  calls: ToolCall[],
  tools: Tool<Outcome>[],
  conversation: Conversation,
  signal: AbortSignal,
): Promise<AgentResult<Outcome> | null> {
  const { repeats } = conversation;
  for (const batch of inBatches(calls, tools)) {
    signal.throwIfAborted();
    const started = batch.map((call) => (repeats.allows(call) ? runCall(call, tools) : null));
    // Even if one fails, none may outlive the conversation.
    await Promise.allSettled(started);

    for (const [index, call] of batch.entries()) {
      const verdict = repeats.admit(call);
      if (verdict === "give-up") {
        return { kind: "gave-up", reason: `The model kept repeating one ${call.name} call, with the same result.` };
      }
      const result = verdict === "refuse" ? repeatedCall(call.name) : await (started[index] ?? runCall(call, tools));
      if (typeof result !== "string") return { kind: "finished", outcome: result.finish };
      if (verdict === "run") repeats.record(call, result);
      await conversation.answer(call, result.trim() ? result : "(no output)");
    }
  }
  return null;
}

/** Consecutive calls that only read share a batch. Any other has one of its own. */
function inBatches(calls: ToolCall[], tools: Tool<unknown>[]): ToolCall[][] {
  const onlyReads = (call: ToolCall): boolean => tools.some((tool) => tool.name === call.name && tool.onlyReads);
  const batches: ToolCall[][] = [];
  for (const call of calls) {
    const last = batches.at(-1);
    if (last && last.length < mostAtOnce && [...last, call].every(onlyReads)) last.push(call);
    else batches.push([call]);
  }
  return batches;
}

async function runCall<Outcome>({ name, input }: ToolCall, tools: Tool<Outcome>[]): Promise<ToolResult<Outcome>> {
  const tool = tools.find((each) => each.name === name);
  if (!tool) return unknownTool(name, tools);
  return input ? tool.call(input) : brokenArguments(name);
}
