/** One thing that was said or done in a conversation with a model. */
export type TranscriptEntry = {
  /** `note` is the app's own remark for the reader, which the model never saw. */
  kind: "system" | "user" | "reply" | "call" | "result" | "note";
  /** Of a call or a result. */
  tool?: string;
  /** Which of the job's `explore` helpers, from 1. Absent in the job's own conversation. */
  helper?: number;
  text: string;
};
