import type { TranscriptEntry } from "../core/transcript.ts";
import type { Usage } from "../core/usage.ts";
import { type Message, type Model, ModelError, type Reply, type ToolCall } from "../model/model.ts";
import { compact, isVeryLong } from "./compact.ts";
import { Repeats } from "./repeats.ts";
import { brokenArguments, lastStepsWarning, nudge, repeatedCall, unknownTool } from "./steering.ts";
import type { Tool, ToolResult } from "./tool.ts";

/** What all the conversations of one job share. */
export type AgentSession = {
  model: Model;
  signal: AbortSignal;
  /** Awaited after every reply, before it takes effect. It may throw to stop everything. */
  spend(usage: Usage): Promise<void>;
  /** Awaited as the conversation goes on. The entries are not redacted. */
  transcribe(entries: TranscriptEntry[]): Promise<void>;
};

export type AgentWork<Outcome> = {
  system: string;
  /** The first user message. */
  assignment: string;
  tools: Tool<Outcome>[];
  /** The most replies that the model may give. */
  maxSteps: number;
  /** Said again after each compaction. */
  reminder?: string;
  /** When given, a reply in plain text ends the work, with this outcome. */
  fromText?(text: string): Outcome;
};

export type AgentResult<Outcome> = { kind: "finished"; outcome: Outcome } | { kind: "gave-up"; reason: string };

/** Between compactions `messages` only grows, so that a provider can cache each request as the start of the next. */
type Conversation = { messages: Message[]; repeats: Repeats };

const mostIdleReplies = 3;

/** Lets the model work until a tool finishes. Rejects with a `ModelError`, an abort, or what `spend` or a tool throws. */
export async function runAgent<Outcome>(
  session: AgentSession,
  work: AgentWork<Outcome>,
): Promise<AgentResult<Outcome>> {
  const conversation: Conversation = { messages: [{ role: "user", text: work.assignment }], repeats: new Repeats() };
  const warnAt = Math.min(5, Math.floor(work.maxSteps / 2));
  let idleReplies = 0;

  for (let stepsLeft = work.maxSteps; stepsLeft > 0; stepsLeft--) {
    if (stepsLeft === warnAt) conversation.messages.push({ role: "user", text: lastStepsWarning(warnAt, work.tools) });
    const reply = await nextReply(session, work, conversation);
    conversation.messages.push(reply);

    if (reply.calls.length > 0) {
      idleReplies = 0;
      const result = await runCalls(reply.calls, work.tools, conversation, session.signal);
      if (result) return result;
    } else if (work.fromText && reply.text && !reply.cutOff) {
      return { kind: "finished", outcome: work.fromText(reply.text) };
    } else if (++idleReplies < mostIdleReplies) {
      conversation.messages.push({ role: "user", text: nudge(reply, work.tools) });
    } else {
      const how = reply.cutOff ? "; the last reply was cut off at its output limit" : "";
      return { kind: "gave-up", reason: `The model replied ${idleReplies} times in a row without using a tool${how}.` };
    }
  }
  return { kind: "gave-up", reason: `The model did not finish within ${work.maxSteps} steps.` };
}

async function nextReply(session: AgentSession, work: AgentWork<unknown>, conversation: Conversation): Promise<Reply> {
  if (isVeryLong(conversation.messages)) shrink(conversation, work.reminder);
  for (;;) {
    session.signal.throwIfAborted();
    const request = { system: work.system, tools: work.tools, messages: [...conversation.messages] };
    const answer = await session.model.reply(request, session.signal).catch((error: unknown) => {
      if (error instanceof ModelError && error.kind === "overflow" && shrink(conversation, work.reminder)) return null;
      throw error;
    });
    if (answer) {
      await session.spend(answer.usage);
      return answer.reply;
    }
  }
}

function shrink(conversation: Conversation, reminder: string | undefined): boolean {
  const compacted = compact(conversation.messages, reminder);
  if (!compacted) return false;
  conversation.messages = compacted;
  conversation.repeats.forget();
  return true;
}

/** Null when the work goes on. */
async function runCalls<Outcome>(
  calls: ToolCall[],
  tools: Tool<Outcome>[],
  { messages, repeats }: Conversation,
  signal: AbortSignal,
): Promise<AgentResult<Outcome> | null> {
  for (const call of calls) {
    signal.throwIfAborted();
    const verdict = repeats.admit(call);
    if (verdict === "give-up") {
      return { kind: "gave-up", reason: `The model kept repeating one ${call.name} call, with the same result.` };
    }
    const result = verdict === "refuse" ? repeatedCall(call.name) : await runCall(call, tools);
    if (typeof result !== "string") return { kind: "finished", outcome: result.finish };
    if (verdict === "run") repeats.record(call, result);
    messages.push({ role: "tool", callId: call.id, text: result.trim() ? result : "(no output)" });
  }
  return null;
}

async function runCall<Outcome>({ name, input }: ToolCall, tools: Tool<Outcome>[]): Promise<ToolResult<Outcome>> {
  const tool = tools.find((each) => each.name === name);
  if (!tool) return unknownTool(name, tools);
  return input ? tool.call(input) : brokenArguments(name);
}
