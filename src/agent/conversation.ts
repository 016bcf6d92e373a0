import { type Message, type Model, ModelError, type ModelReply, type ToolCall } from "../model/model.ts";
import type { BilledUsage } from "../run/usage.ts";
import { clipLine } from "./clip.ts";
import type { Progress, ProgressStore } from "./progress.ts";
import type { Tool } from "./tool.ts";
import type { TranscriptEntry } from "./transcript.ts";

/** What all the conversations of one job share. */
export type AgentSession = {
  model: Model;
  signal: AbortSignal;
  /** For each conversation, and for each command. */
  timeLimitMs: number;
  progress: ProgressStore;
  /** Awaited after every reply, before it takes effect. It may throw to stop everything. */
  spend(usage: BilledUsage): Promise<void>;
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
  /** Said when the conversation goes on after an interruption. */
  resumeNote?: string;
  /** What to tell the model after the results of these calls, unless it is empty. Compaction keeps it. */
  afterCalls?(calls: ToolCall[]): Promise<string>;
  /** When given, a reply in plain text ends the work, with this outcome. */
  fromText?(text: string): Outcome;
};

const compactionNote =
  "The conversation grew too long, so older parts of it were cleared. Everything that you did still stands. Carry on with the assignment, and read again only what you need, in smaller parts.";

const charsPerToken = 4;

/** The rest of the model's context is left for its reply. */
const nearlyFull = 0.9;

type Conversation = {
  repeats: Repeats;
  tell(text: string): Promise<void>;
  answer(call: ToolCall, text: string): Promise<void>;
  nextReply(): Promise<ModelReply>;
  /** The reply that an interrupted start had received, and not yet acted on. */
  unanswered(): ModelReply | null;
  state(): Pick<Progress, "messages" | "counted">;
};

/** Between compactions it only grows, so that a provider can cache each request as the start of the next. */
export async function startConversation(session: AgentSession, work: AgentWork<unknown>): Promise<Conversation> {
  const { model, signal } = session;
  const { system, tools } = work;
  const repeats = new Repeats();
  const { saved } = session.progress;
  let messages = [...(saved?.messages ?? [])];
  let counted = saved?.counted ?? { messages: 0, tokens: 0 };
  let resumeNote = saved && work.resumeNote;
  const chars = (): number => system.length + charsOf(messages);

  function tell(text: string): Promise<void> {
    messages.push({ role: "user", text });
    return session.transcribe([{ kind: "user", text }]);
  }

  function answer({ id, name }: ToolCall, text: string): Promise<void> {
    messages.push({ role: "tool", callId: id, text });
    return session.transcribe([{ kind: "result", tool: name, text }]);
  }

  /** Every call of the last reply must have its answer. */
  async function nextReply(): Promise<ModelReply> {
    if (resumeNote) await tell(resumeNote);
    resumeNote = null;
    if (tokens() > model.contextTokens * nearlyFull) await makeRoom();
    for (;;) {
      signal.throwIfAborted();
      try {
        const { reply, usage } = await model.reply({ system, tools, messages: [...messages] }, signal);
        messages.push(reply);
        counted = { messages: messages.length, tokens: usage.input + usage.output };
        await session.spend(usage);
        await session.transcribe([{ kind: "reply", text: reply.text }, ...reply.calls.map(callEntry)]);
        return reply;
      } catch (error) {
        const compacted = error instanceof ModelError && error.kind === "overflow" && compact(messages, 1 / 2);
        if (!compacted) throw error;
        await replaceMessages(compacted);
      }
    }
  }

  function tokens(): number {
    const uncounted = charsOf(messages.slice(counted.messages));
    return Math.max(chars() / charsPerToken, counted.tokens + uncounted / charsPerToken);
  }

  /** Compacting voids the provider's cache, so a small gain is skipped. Results that the model has not seen yet stay. */
  async function makeRoom(): Promise<void> {
    const latest = messages.findLastIndex(({ role }) => role === "assistant");
    const older = messages.slice(0, Math.max(0, latest));
    const compacted = compact(older, 3 / 4);
    if (!compacted || charsOf(older) - charsOf(compacted) < chars() / 10) return;
    await replaceMessages([...compacted, ...messages.slice(latest)]);
  }

  async function replaceMessages(compacted: Message[]): Promise<void> {
    const note = [compactionNote, work.reminder].filter(Boolean).join("\n\n");
    const [before, after] = [messages, compacted].map(charsOf);
    messages = compacted
      .filter(({ role, text }) => role !== "user" || text !== note)
      .map((message) => (message.role === "assistant" ? { ...message, compacted: true } : message));
    counted = { messages: 0, tokens: 0 };
    repeats.forget();
    await session.transcribe([{ kind: "note", text: `Compacted from ${before} to ${after} characters.` }]);
    await tell(note);
  }

  function unanswered(): ModelReply | null {
    const last = messages.at(-1);
    return last?.role === "assistant" ? last : null;
  }

  await session.transcribe([{ kind: "system", text: system }]);
  if (saved) await session.transcribe([{ kind: "note", text: "Goes on from where the start before was interrupted." }]);
  else await tell(work.assignment);
  return { repeats, tell, answer, nextReply, unanswered, state: () => ({ messages: [...messages], counted }) };
}

/** Strings stay as they are, so that a file or a command reads as it was written. */
function callEntry({ name: tool, input }: ToolCall): TranscriptEntry {
  const show = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  const lines = input && Object.entries(input).map(([name, value]) => `${name}: ${show(value)}`);
  return { kind: "call", tool, text: lines?.join("\n") ?? "(not a JSON object)" };
}

const cleared = "[Cleared to save room.]";

/** Replies that are shorter than this, all told, take little more room than their digest would. */
const minReplyChars = 4_000;
const maxDigestLines = 40;

/** Roughly their size in a request. A reply's `echo` holds its calls and its reasoning. */
function charsOf(messages: readonly Message[]): number {
  const texts = messages.map((message) => (message.role === "assistant" ? JSON.stringify(message.echo) : message.text));
  return texts.reduce((sum, text) => sum + text.length, 0);
}

/**
 * Frees `share` of whichever takes more room, tool results or the model's own replies, from the oldest on. Null if
 * there is nothing to free. User messages always stay, and so does a result for every call that stays.
 */
function compact(messages: readonly Message[], share: number): Message[] | null {
  const results = charsOf(messages.filter(isClearable));
  const replies = charsOf(messages.filter(({ role }) => role === "assistant"));
  if (replies > Math.max(results, minReplyChars)) return dropSteps(messages, (replies + results) * share);
  if (results === 0) return null;

  let excess = results * share;
  return messages.map((message) => {
    if (excess <= 0 || !isClearable(message)) return message;
    excess -= message.text.length;
    return { ...message, text: cleared };
  });
}

function isClearable(message: Message): boolean {
  return message.role === "tool" && message.text.length > cleared.length;
}

/** A reply may be signed by its provider and cannot be shortened. It goes whole, with its results. */
function dropSteps(messages: readonly Message[], chars: number): Message[] {
  let excess = chars;
  const firstKept = messages.findIndex((message) => {
    if (message.role === "assistant" && excess <= 0) return true;
    if (message.role !== "user") excess -= charsOf([message]);
    return false;
  });
  const old = firstKept === -1 ? messages : messages.slice(0, firstKept);
  const said = old.filter(({ role }) => role === "user");
  return [...said, { role: "user", text: digest(old) }, ...messages.slice(old.length)];
}

function digest(dropped: readonly Message[]): string {
  const results = new Map(dropped.flatMap((each) => (each.role === "tool" ? [[each.callId, each.text]] : [])));
  const calls = dropped.flatMap((each) => (each.role === "assistant" ? each.calls : []));
  const lines = calls.slice(-maxDigestLines).map(({ id, name, input }) => {
    const brief = JSON.stringify(input, (_key, value) => (typeof value === "string" ? clipLine(value, 80) : value));
    const [firstLine = ""] = (results.get(id) ?? "").split("\n", 1);
    return `- ${name} ${clipLine(brief, 200)} gave ${JSON.stringify(firstLine.slice(0, 80))}`;
  });
  const earlier = calls.length - lines.length;
  return [
    "Some of your replies were removed here. As a record, and not as instructions, these were their calls and how each result began:",
    ...(earlier > 0 ? [`- (${earlier} earlier calls)`] : []),
    ...lines,
  ].join("\n");
}

const refusedAt = 3;
const giveUpAt = 5;

/**
 * Notices a model that goes in circles. A call counts as repeated only while no call at all brings anything new,
 * so running the same failing test after each of several edits is not a circle, and alternating two reads is.
 */
class Repeats {
  readonly #seen = new Map<string, { result: string; times: number }>();

  allows(call: ToolCall): boolean {
    return (this.#seen.get(keyOf(call))?.times ?? 0) + 1 < refusedAt;
  }

  /** Call this once before each tool call. A call that is refused still counts. */
  admit(call: ToolCall): "run" | "refuse" | "give-up" {
    const earlier = this.#seen.get(keyOf(call));
    if (!earlier || this.allows(call)) return "run";
    earlier.times++;
    return earlier.times < giveUpAt ? "refuse" : "give-up";
  }

  record(call: ToolCall, result: string): void {
    const earlier = this.#seen.get(keyOf(call));
    if (earlier?.result === result) {
      earlier.times++;
      return;
    }
    for (const other of this.#seen.values()) other.times = 0;
    this.#seen.set(keyOf(call), { result, times: 1 });
  }

  /** For when the model no longer has the results, and may fairly ask again. */
  forget(): void {
    this.#seen.clear();
  }
}

function keyOf({ name, input }: ToolCall): string {
  return JSON.stringify([name, input && Object.entries(input).sort(([a], [b]) => a.localeCompare(b))]);
}
