import type { Model, ToolCall } from "../model/model.ts";
import type { Usage } from "../run/usage.ts";
import { Conversation } from "./conversation.ts";
import { runCalls } from "./run-calls.ts";
import { lastStepsWarning, nudge } from "./steering.ts";
import type { Tool } from "./tool.ts";
import type { TranscriptEntry } from "./transcript.ts";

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
  /** What to tell the model after the results of these calls, unless it is empty. Compaction keeps it. */
  afterCalls?(calls: ToolCall[]): Promise<string>;
  /** When given, a reply in plain text ends the work, with this outcome. */
  fromText?(text: string): Outcome;
};

export type AgentResult<Outcome> = { kind: "finished"; outcome: Outcome } | { kind: "gave-up"; reason: string };

const mostIdleReplies = 3;

/** Lets the model work until a tool finishes. Rejects with a `ModelError`, an abort, or what `session` or a tool throws. */
export async function runAgent<Outcome>(
  session: AgentSession,
  work: AgentWork<Outcome>,
): Promise<AgentResult<Outcome>> {
  const conversation = new Conversation(session, work);
  const warnAt = Math.min(5, Math.floor(work.maxSteps / 2));
  let idleReplies = 0;

  await conversation.begin();
  for (let stepsLeft = work.maxSteps; stepsLeft > 0; stepsLeft--) {
    if (stepsLeft === warnAt) await conversation.tell(lastStepsWarning(warnAt, work.tools));
    const reply = await conversation.nextReply();

    if (reply.calls.length > 0) {
      idleReplies = 0;
      const result = await runCalls(reply.calls, work.tools, conversation, session.signal);
      if (result) return result;
      const news = await work.afterCalls?.(reply.calls);
      if (news) await conversation.tell(news);
    } else if (work.fromText && reply.text && !reply.cutOff) {
      return { kind: "finished", outcome: work.fromText(reply.text) };
    } else if (++idleReplies < mostIdleReplies) {
      await conversation.tell(nudge(reply, work.tools));
    } else {
      const how = reply.cutOff ? "; the last reply was cut off at its output limit" : "";
      return { kind: "gave-up", reason: `The model replied ${idleReplies} times in a row without using a tool${how}.` };
    }
  }
  return { kind: "gave-up", reason: `The model did not finish within ${work.maxSteps} steps.` };
}
