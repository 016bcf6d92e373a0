import type { TranscriptEntry } from "../agent/transcript.ts";
import type { Secrets } from "../text/secrets.ts";

/** Above any tool's result and any prompt, so only a very large file that the model writes is cut. */
const MAX_ENTRY_CHARS = 250_000;
const MAX_CHARS = 8_000_000;

/** What an empty entry is taken to cost. */
const ENTRY_CHARS = 50;

const full: TranscriptEntry = { kind: "note", text: "The transcript has reached its size limit, and ends here." };

/** Redacts and bounds the transcript of one start. `save` is told how many entries came before the ones that it gets. */
export function transcriber(
  secrets: Secrets,
  save: (from: number, entries: TranscriptEntry[]) => Promise<void>,
): (entries: TranscriptEntry[]) => Promise<void> {
  let count = 0;
  let room = MAX_CHARS;
  return async (entries) => {
    const kept: TranscriptEntry[] = [];
    for (const entry of entries) {
      if (room < 0) break;
      // Before the cut, which could leave part of a secret.
      const text = cut(secrets.redact(entry.text));
      room -= text.length + ENTRY_CHARS;
      kept.push(room < 0 ? full : { ...entry, text, ...(entry.tool && { tool: secrets.redact(entry.tool) }) });
    }
    if (kept.length === 0) return;
    const from = count;
    count += kept.length;
    await save(from, kept);
  };
}

function cut(text: string): string {
  const over = text.length - MAX_ENTRY_CHARS;
  return over > 0 ? `${text.slice(0, MAX_ENTRY_CHARS)}\n[${over} more characters are not in the transcript.]` : text;
}
