import type { ModelReply, ToolCall } from "../model/model.ts";
import { counted } from "./clip.ts";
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

  const { progress, timeLimitMs } = session;
  let { stepsLeft, idleReplies } = progress.saved ?? { stepsLeft: work.maxSteps, idleReplies: 0 };
  const began = performance.now() - (progress.saved?.elapsedMs ?? 0);
  const elapsedMs = (): number => performance.now() - began;
  const save = (mayHaveWritten: boolean): Promise<void> =>
    progress.save({ ...conversation.state(), stepsLeft, idleReplies, elapsedMs: elapsedMs() }, mayHaveWritten);

  progress.prepare?.();
  while (stepsLeft > 0) {
    let reply = conversation.unanswered();
    if (!reply) {
      // Between steps, so that a provider's silence is told apart from a model that takes too many.
      if (elapsedMs() > timeLimitMs) {
        return {
          kind: "gave-up",
          reason: `The model did not finish within ${counted(timeLimitMs / 60_000, "minute")}.`,
        };
      }
      if (stepsLeft === warnAt) await conversation.tell(lastStepsWarning(warnAt, tools));
      reply = await conversation.nextReply();
      await save(false);
    }

    if (reply.calls.length > 0) {
      idleReplies = 0;
      const result = await runCalls(reply.calls);
      if (result) return result;
      const note = await work.afterCalls?.(reply.calls);
      if (note) await conversation.tell(note);
    } else if (work.fromText && reply.text && !reply.cutOff && !reply.malformed) {
      return { kind: "finished", outcome: work.fromText(reply.text) };
    } else if (++idleReplies < maxIdleReplies) {
      await conversation.tell(nudge(reply, tools));
    } else {
      return { kind: "gave-up", reason: idleReason(reply) };
    }
    stepsLeft--;
    await save(!reply.calls.every((call) => onlyReads(call, tools)));
  }
  return { kind: "gave-up", reason: `The model did not finish within ${work.maxSteps} steps.` };
}

/** Consecutive calls that only read share a batch. Any other has one of its own. */
function inBatches(calls: ToolCall[], tools: Tool<unknown>[]): ToolCall[][] {
  const batches: ToolCall[][] = [];
  for (const call of calls) {
    const last = batches.at(-1);
    if (last && last.length < maxParallelCalls && [...last, call].every((each) => onlyReads(each, tools)))
      last.push(call);
    else batches.push([call]);
  }
  return batches;
}

function onlyReads(call: ToolCall, tools: Tool<unknown>[]): boolean {
  return tools.some((tool) => tool.name === call.name && tool.onlyReads);
}

async function runCall<Outcome>({ name, input }: ToolCall, tools: Tool<Outcome>[]): Promise<ToolResult<Outcome>> {
  const tool = tools.find((each) => each.name === name);
  if (!tool) return `There is no tool named ${name}. The tools are: ${tools.map((each) => each.name).join(", ")}.`;
  if (input) return tool.call(input);
  return `${name} did not run, because its arguments were not a valid JSON object. Call it again, with quotes, backslashes and line breaks in strings escaped.`;
}

function idleReason({ cutOff, malformed }: ModelReply): string {
  if (malformed)
    return `The model replied ${maxIdleReplies} times in a row without a tool call that its server could read.`;
  const how = cutOff ? "; the last reply was cut off at its output limit" : "";
  return `The model replied ${maxIdleReplies} times in a row without using a tool${how}.`;
}

function nudge(reply: ModelReply, tools: Tool<unknown>[]): string {
  if (reply.malformed) {
    return "The server could not read your tool call, so nothing ran. Call the tool again with valid JSON, with quotes, backslashes and line breaks in strings escaped. A shorter call is safer.";
  }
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
