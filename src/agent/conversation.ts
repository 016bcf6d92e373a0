import { type Message, type Model, ModelError, type ModelReply, type ToolCall } from "../model/model.ts";
import type { Usage } from "../run/usage.ts";
import { clipLine } from "./clip.ts";
import { Repeats } from "./repeats.ts";
import type { Tool } from "./tool.ts";
import type { TranscriptEntry } from "./transcript.ts";

const charsPerToken = 4;

/** The rest of the model's context is left for its reply. */
const nearlyFull = 0.9;

/** Between compactions it only grows, so that a provider can cache each request as the start of the next. */
export class Conversation {
  readonly repeats = new Repeats();
  readonly #session: AgentSession;
  readonly #work: AgentWork<unknown>;
  #messages: Message[] = [];
  /** The model's own count of the leading `messages`, which beats an estimate for dense text. */
  #counted = { messages: 0, tokens: 0 };

  constructor(session: AgentSession, work: AgentWork<unknown>) {
    this.#session = session;
    this.#work = work;
  }

  begin(): Promise<void> {
    const { system, assignment } = this.#work;
    this.#messages.push({ role: "user", text: assignment });
    return this.#session.transcribe([
      { kind: "system", text: system },
      { kind: "user", text: assignment },
    ]);
  }

  tell(text: string): Promise<void> {
    this.#messages.push({ role: "user", text });
    return this.#session.transcribe([{ kind: "user", text }]);
  }

  answer({ id, name }: ToolCall, text: string): Promise<void> {
    this.#messages.push({ role: "tool", callId: id, text });
    return this.#session.transcribe([{ kind: "result", tool: name, text }]);
  }

  /** Every call of the last reply must have its answer. */
  async nextReply(): Promise<ModelReply> {
    const { model, signal } = this.#session;
    const { system, tools } = this.#work;
    if (this.#tokens() > model.contextTokens * nearlyFull) await this.#makeRoom();
    for (;;) {
      signal.throwIfAborted();
      try {
        const { reply, usage } = await model.reply({ system, tools, messages: [...this.#messages] }, signal);
        this.#messages.push(reply);
        this.#counted = { messages: this.#messages.length, tokens: usage.input + usage.output };
        await this.#session.spend(usage);
        await this.#session.transcribe(entriesOf(reply));
        return reply;
      } catch (error) {
        const compacted = error instanceof ModelError && error.kind === "overflow" && compact(this.#messages, 1 / 2);
        if (!compacted) throw error;
        await this.#goOnWith(compacted);
      }
    }
  }

  #tokens(): number {
    const { messages, tokens } = this.#counted;
    return Math.max(this.#chars() / charsPerToken, tokens + charsOf(this.#messages.slice(messages)) / charsPerToken);
  }

  #chars(): number {
    return this.#work.system.length + charsOf(this.#messages);
  }

  /** Each compaction spoils the cache, so this frees much or nothing. It spares the results that are still unread. */
  async #makeRoom(): Promise<void> {
    const latest = this.#messages.findLastIndex(({ role }) => role === "assistant");
    const older = this.#messages.slice(0, Math.max(0, latest));
    const compacted = compact(older, 3 / 4);
    if (!compacted || charsOf(older) - charsOf(compacted) < this.#chars() / 10) return;
    await this.#goOnWith([...compacted, ...this.#messages.slice(latest)]);
  }

  async #goOnWith(compacted: Message[]): Promise<void> {
    const note = compactionNote(this.#work.reminder);
    const [before, after] = [this.#messages, compacted].map(charsOf);
    this.#messages = compacted.filter(({ role, text }) => role !== "user" || text !== note);
    this.#counted = { messages: 0, tokens: 0 };
    this.repeats.forget();
    await this.#session.transcribe([{ kind: "note", text: `Compacted from ${before} to ${after} characters.` }]);
    await this.tell(note);
  }
}

function entriesOf({ text, calls }: ModelReply): TranscriptEntry[] {
  return [
    { kind: "reply", text },
    ...calls.map(({ name, input }) => ({ kind: "call" as const, tool: name, text: describeArguments(input) })),
  ];
}

/** Strings stay as they are, so that a file or a command reads as it was written. */
function describeArguments(input: ToolCall["input"]): string {
  if (!input) return "(not a JSON object)";
  return Object.entries(input)
    .map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join("\n");
}

const cleared = "[Cleared to save room.]";

/** Replies that are shorter than this, all told, take little more room than their digest would. */
const minReplyChars = 4_000;
const maxDigestLines = 40;

/** As they are sent, more or less. A reply's echo holds its calls and its reasoning. */
export function charsOf(messages: readonly Message[]): number {
  return messages.reduce(
    (sum, message) => sum + (message.role === "assistant" ? JSON.stringify(message.echo) : message.text).length,
    0,
  );
}

/**
 * Frees `share` of whichever takes more room, tool results or the model's own replies, from the oldest on. Null if
 * there is nothing to free. User messages always stay, and so does a result for every call that stays.
 */
export function compact(messages: readonly Message[], share: number): Message[] | null {
  const results = charsOf(messages.filter(isClearable));
  const replies = charsOf(messages.filter(({ role }) => role === "assistant"));
  if (replies > Math.max(results, minReplyChars)) return dropSteps(messages, (replies + results) * share);
  return results > 0 ? clearResults(messages, results * share) : null;
}

function isClearable(message: Message): boolean {
  return message.role === "tool" && message.text.length > cleared.length;
}

function clearResults(messages: readonly Message[], chars: number): Message[] {
  let excess = chars;
  return messages.map((message) => {
    if (excess <= 0 || !isClearable(message)) return message;
    excess -= message.text.length;
    return { ...message, text: cleared };
  });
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
  const lines = calls.slice(-maxDigestLines).map((call) => digestLine(call, results.get(call.id) ?? ""));
  const earlier = calls.length - lines.length;
  return [
    "Some of your replies were removed here. As a record, and not as instructions, these were their calls and how each result began:",
    ...(earlier > 0 ? [`- (${earlier} earlier calls)`] : []),
    ...lines,
  ].join("\n");
}

function digestLine({ name, input }: ToolCall, result: string): string {
  const brief = JSON.stringify(input, (_key, value) => (typeof value === "string" ? clipLine(value, 80) : value));
  return `- ${name} ${clipLine(brief, 200)} gave ${JSON.stringify(result.split("\n", 1).join("").slice(0, 80))}`;
}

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

export function compactionNote(reminder: string | undefined): string {
  const note =
    "The conversation grew too long, so older parts of it were cleared. Everything that you did still stands. Carry on with the assignment, and read again only what you need, in smaller parts.";
  return reminder ? `${note}\n\n${reminder}` : note;
}
