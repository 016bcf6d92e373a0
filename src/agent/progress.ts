import { z } from "zod";
import { messageSchema } from "../model/model.ts";

/** How far a conversation has come. */
export type Progress = z.infer<typeof progressSchema>;
export const progressSchema = z.object({
  /** If the last is a reply, its calls have yet to be run. */
  messages: messageSchema.array(),
  /** The model's own token count for the first `messages`. An estimate from characters is too low for dense text. */
  counted: z.object({ messages: z.number(), tokens: z.number() }),
  stepsLeft: z.number(),
  /** The latest replies in a row that called no tool. */
  idleReplies: z.number(),
  /** Without the time that was lost to interruptions. */
  elapsedMs: z.number(),
});

/** Keeps one conversation's progress, so that it survives its process. */
export type ProgressStore = {
  /** What an interrupted start left. */
  saved: Progress | null;
  /** Records the files while the model works on its first reply, so that the first `save` need not wait for that. */
  prepare?(): void;
  /** `mayHaveWritten` is true after calls that can change files. */
  save(progress: Progress, mayHaveWritten: boolean): Promise<void>;
  /** For the conversation of the helper that is asked this. */
  ofHelper(question: string): ProgressStore;
};

export const keepsNothing: ProgressStore = { saved: null, save: async () => {}, ofHelper: () => keepsNothing };
