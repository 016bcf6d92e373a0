import { type Message, ModelError, type Reply, type ToolCall } from "../model/model.ts";
import { charsOf, compact } from "./compact.ts";
import { Repeats } from "./repeats.ts";
import type { AgentSession, AgentWork } from "./run-agent.ts";
import { compactionNote } from "./steering.ts";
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
  async nextReply(): Promise<Reply> {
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

function entriesOf({ text, calls }: Reply): TranscriptEntry[] {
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
