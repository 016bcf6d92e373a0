import type { Refusal, Written } from "../git/branch-writer.ts";
import { describeWrite } from "../render/messages.ts";
import type { Effect, ViewUpdate } from "../run/effect.ts";
import { type Change, type Known, nothingKnown, withChanges } from "../run/known.ts";
import type { Inbox, IssueRecord, RefusedWrite } from "../run/run.ts";
import { changesBy, subjects } from "../run/subjects.ts";
import type { Pass } from "../store/pass.ts";
import { type Forge, type Ports, RateLimited } from "./ports.ts";
import { backoffMs, TRIES_PER_WRITE } from "./timing.ts";

/** The rules look their refusals up, and make a blocker of them. A reaction is not worth a word. */
const RECORDED_WHEN_REFUSED: Effect["kind"][] = ["open-pull", "dismiss", "mark-ready", "react"];

const SLOW_WRITE_MS = 1_000;

/** Makes one pass's writes to the forge. It notes what later reads must show, and what was refused. */
export class Writer {
  readonly #ports: Ports;
  readonly #pass: Pass;
  readonly #forge: Forge;
  #record: IssueRecord;
  /** The keys of the writes that were due in this pass. */
  readonly #due = new Set<string>();

  constructor(ports: Ports, pass: Pass, forge: Forge, record: IssueRecord) {
    this.#ports = ports;
    this.#pass = pass;
    this.#forge = forge;
    this.#record = record;
  }

  get record(): IssueRecord {
    return this.#record;
  }

  get known(): Known {
    return this.#record.inbox.known ?? nothingKnown;
  }

  get hasRefusedChecks(): boolean {
    return this.#refused.some(({ key, retryAt }) => retryAt !== null && /^show:(checks:|close-check)/.test(key));
  }

  /** Returns whether any of them was made or given up on, so that there is something new to decide on. */
  async apply(effects: Effect[]): Promise<boolean> {
    let isNews = false;
    for (const effect of effects) {
      const { ref, run } = this.#record;
      this.#due.add(effect.key);
      const isRecorded = RECORDED_WHEN_REFUSED.includes(effect.kind);
      const earlier = this.#refusalOf(effect.key);
      if (earlier?.retryAt === null && !isRecorded) continue;
      // A pass may have been cut off between giving a write up and recording that.
      const outcome =
        earlier?.retryAt === null
          ? ({ kind: "refused", reason: earlier.reason } as const)
          : await this.#write(effect.key, effect, () => this.#forge.perform(ref.number, effect));
      if (!outcome) continue;
      isNews = true;
      if (outcome.kind === "refused" && !isRecorded) continue;
      if (outcome.kind === "done" && outcome.value !== null && run) {
        await this.#expect([{ subject: subjects.state(outcome.value), to: "open" }]);
        this.#record = { ...this.#record, run: { ...run, intent: { ...run.intent, pull: outcome.value } } };
        await this.#pass.save(this.#record);
      }
      // Each on its own, or a reply that someone deletes would be written again.
      for (const { key } of effect.kind === "reply-in-review" ? effect.replies : [])
        await this.#pass.noteEffect(key, null);
      await this.#pass.noteEffect(effect.key, outcome.kind === "refused" ? outcome.reason : null);
      await this.#setRefusal(effect.key, null);
    }
    return isNews;
  }

  /** Each later pass tries once more what was given up on, since it has something newer to show. */
  async show(update: ViewUpdate): Promise<void> {
    const key = `show:${this.#changesBy(update)[0]?.subject ?? update.kind}`;
    this.#due.add(key);
    await this.#write(key, update, () => this.#forge.show(update));
  }

  /** After all writes: forgets refusals of what is due no longer. Gives the wait for the next try, if one is to come. */
  async finish(): Promise<number | null> {
    for (const { key } of this.#refused) if (!this.#due.has(key)) await this.#setRefusal(key, null);
    const times = this.#refused.flatMap(({ retryAt }) => retryAt ?? []);
    return times.length > 0 ? Math.max(0, Math.min(...times) - this.#ports.clock.now()) : null;
  }

  /** Null if it was refused, and will be tried again. */
  async #write<T>(
    key: string,
    write: Effect | ViewUpdate,
    send: () => Promise<Written<T>>,
  ): Promise<Written<T> | null> {
    const { clock } = this.#ports;
    if ((this.#refusalOf(key)?.retryAt ?? 0) > clock.now()) return null;
    const { known } = this;
    // Beforehand, because a write can take effect although its answer is lost.
    await this.#expect(this.#changesBy(write));
    const began = clock.now();
    // Reads lag from when the write arrives, and it may have waited long for its turn.
    const expectAgain = (): Promise<void> =>
      this.#expect(clock.now() - began > SLOW_WRITE_MS ? this.#changesBy(write) : []);
    const outcome = await send().catch(async (error: unknown) => {
      await (error instanceof RateLimited ? this.#saveInbox({ known }) : expectAgain());
      throw error;
    });
    if (outcome.kind === "done") {
      await expectAgain();
      await this.#setRefusal(key, null);
      return outcome;
    }
    await this.#saveInbox({ known });
    return (await this.#noteRefusal(key, describeWrite(write), outcome)) ? outcome : null;
  }

  /** Returns whether the app gives up. */
  async #noteRefusal(key: string, what: string, { reason, final }: Refusal): Promise<boolean> {
    const { clock, log, secrets } = this.#ports;
    const tries = (this.#refusalOf(key)?.tries ?? 0) + 1;
    const givesUp = final || tries >= TRIES_PER_WRITE;
    log[givesUp ? "warn" : "info"]({ write: what, reason, tries }, "GitHub refused a write");
    const retryAt = givesUp ? null : clock.now() + backoffMs(tries);
    await this.#setRefusal(key, { key, what, reason: secrets.redact(reason), tries, retryAt });
    return givesUp;
  }

  get #refused(): RefusedWrite[] {
    return this.#record.inbox.refused ?? [];
  }

  #refusalOf(key: string): RefusedWrite | undefined {
    return this.#refused.find((each) => each.key === key);
  }

  async #setRefusal(key: string, refusal: RefusedWrite | null): Promise<void> {
    const earlier = this.#refusalOf(key);
    if (earlier)
      await this.#saveInbox({ refused: this.#refused.flatMap((each) => (each === earlier ? (refusal ?? []) : each)) });
    else if (refusal) await this.#saveInbox({ refused: [...this.#refused, refusal] });
  }

  #changesBy(write: Effect | ViewUpdate): Change[] {
    return changesBy(write, this.#record, (text) => this.#ports.secrets.redact(text));
  }

  async #expect(changes: Change[]): Promise<void> {
    if (changes.length > 0) await this.#saveInbox({ known: withChanges(this.known, changes, this.#ports.clock.now()) });
  }

  async #saveInbox(change: Partial<Inbox>): Promise<void> {
    this.#record = { ...this.#record, inbox: { ...this.#record.inbox, ...change } };
    await this.#pass.saveInbox(this.#record.inbox);
  }
}
