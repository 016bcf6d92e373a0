import type { ToolCall } from "../model/model.ts";

const refusedAt = 3;
const giveUpAt = 5;

/**
 * Notices a model that goes in circles. A call counts as repeated only while no call at all brings anything new,
 * so running the same failing test after each of several edits is not a circle, and alternating two reads is.
 */
export class Repeats {
  readonly #seen = new Map<string, { result: string; times: number }>();

  allows(call: ToolCall): boolean {
    return (this.#seen.get(keyOf(call))?.times ?? 0) + 1 < refusedAt;
  }

  /** Asked once before each call. A call that is refused still counts. */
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
