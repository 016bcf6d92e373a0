import { z } from "zod";

/** One thing that was said or done in a conversation with a model. */
export type TranscriptEntry = z.infer<typeof transcriptEntrySchema>;
export const transcriptEntrySchema = z.object({
  /** `note` is the app's own remark for the reader, which the model never saw. */
  kind: z.enum(["system", "user", "reply", "call", "result", "note"]),
  /** Of a call or a result. */
  tool: z.string().optional(),
  /** Which of the job's `explore` helpers, from 1. Absent in the job's own conversation. */
  helper: z.number().optional(),
  text: z.string(),
});

/** As it is stored. `position` counts from 0. */
export type TimedEntry = TranscriptEntry & { position: number; at: number };

/** What a call is about: its command, path, pattern or question. Empty if it has none. */
export function subjectOf({ text }: TranscriptEntry): string {
  return /^(?:command|path|pattern|question|title): (.*)/m.exec(text)?.[1] ?? "";
}
