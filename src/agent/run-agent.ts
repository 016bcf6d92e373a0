import type { ModelReply, ToolCall } from "../model/model.ts";
import { type AgentSession, type AgentWork, startConversation } from "./conversation.ts";
import type { Tool, ToolResult } from "./tool.ts";

export type AgentResult<Outcome> = { kind: "finished"; outcome: Outcome } | { kind: "gave-up"; reason: string };

const maxIdleReplies = 3;
const maxParallelCalls = 8;

/** Lets the model work until a tool finishes. Rejects with a `ModelError`, an abort, or what `session` or a tool throws. */
export async function runAgent<Outcome>(
  session: AgentSession,
  work: AgentWork<Outcome>,
): Promise<AgentResult<Outcome>> {
  const conversation = await startConversation(session, work);
  const warnAt = Math.min(5, Math.floor(work.maxSteps / 2));
  const { repeats } = conversation;
  const { tools } = work;

  /** Answers the calls of one reply, as if they ran one after the other. Null when the work goes on. */
  async function runCalls(calls: ToolCall[]): Promise<AgentResult<Outcome> | null> {
    for (const batch of inBatches(calls, tools)) {
      session.signal.throwIfAborted();
      const started = batch.map((call) => (repeats.allows(call) ? runCall(call, tools) : null));
      // Even if one fails, none may outlive the conversation.
      await Promise.allSettled(started);

      for (const [index, call] of batch.entries()) {
        const action = repeats.admit(call);
        if (action === "give-up") {
          return { kind: "gave-up", reason: `The model kept repeating one ${call.name} call, with the same result.` };
        }
        const result = action === "refuse" ? repeatedCall(call.name) : await (started[index] ?? runCall(call, tools));
        if (typeof result !== "string") return { kind: "finished", outcome: result.finish };
        if (action === "run") repeats.record(call, result);
        await conversation.answer(call, result.trim() ? result : "(no output)");
      }
    }
    return null;
  }

  let idleReplies = 0;
  for (let stepsLeft = work.maxSteps; stepsLeft > 0; stepsLeft--) {
    if (stepsLeft === warnAt) await conversation.tell(lastStepsWarning(warnAt, tools));
    const reply = await conversation.nextReply();

    if (reply.calls.length > 0) {
      idleReplies = 0;
      const result = await runCalls(reply.calls);
      if (result) return result;
      const note = await work.afterCalls?.(reply.calls);
      if (note) await conversation.tell(note);
    } else if (work.fromText && reply.text && !reply.cutOff) {
      return { kind: "finished", outcome: work.fromText(reply.text) };
    } else if (++idleReplies < maxIdleReplies) {
      await conversation.tell(nudge(reply, tools));
    } else {
      const how = reply.cutOff ? "; the last reply was cut off at its output limit" : "";
      return { kind: "gave-up", reason: `The model replied ${idleReplies} times in a row without using a tool${how}.` };
    }
  }
  return { kind: "gave-up", reason: `The model did not finish within ${work.maxSteps} steps.` };
}

/** Consecutive calls that only read share a batch. Any other has one of its own. */
function inBatches(calls: ToolCall[], tools: Tool<unknown>[]): ToolCall[][] {
  const onlyReads = (call: ToolCall): boolean => tools.some((tool) => tool.name === call.name && tool.onlyReads);
  const batches: ToolCall[][] = [];
  for (const call of calls) {
    const last = batches.at(-1);
    if (last && last.length < maxParallelCalls && [...last, call].every(onlyReads)) last.push(call);
    else batches.push([call]);
  }
  return batches;
}

async function runCall<Outcome>({ name, input }: ToolCall, tools: Tool<Outcome>[]): Promise<ToolResult<Outcome>> {
  const tool = tools.find((each) => each.name === name);
  if (!tool) return `There is no tool named ${name}. The tools are: ${tools.map((each) => each.name).join(", ")}.`;
  if (input) return tool.call(input);
  return `${name} did not run, because its arguments were not a valid JSON object. Call it again, with quotes, backslashes and line breaks in strings escaped.`;
}

function nudge(reply: ModelReply, tools: Tool<unknown>[]): string {
  return reply.cutOff
    ? "Your reply reached the output limit, so none of its tool calls ran. Take a smaller step: for a long file, write the first part and add the rest with edits."
    : `Your reply called no tool, and nobody is here to answer it. Continue with the tools, or end the work: ${howToEnd(tools)}.`;
}

function lastStepsWarning(stepsLeft: number, tools: Tool<unknown>[]): string {
  const left = stepsLeft === 1 ? "1 reply" : `${stepsLeft} replies`;
  return `You have ${left} left, and unfinished work is lost. Do only what is essential, then ${howToEnd(tools)}.`;
}

function repeatedCall(name: string): string {
  return `${name} did not run: this exact call gave the same result twice, and nothing has changed since. Use that result, or try something different. Repeating it will end the work unfinished.`;
}

function howToEnd(tools: Tool<unknown>[]): string {
  const names = tools.filter((tool) => tool.finishes).map((tool) => tool.name);
  return names.length > 0 ? `call ${names.join(" or ")}` : "give your answer as plain text";
}
