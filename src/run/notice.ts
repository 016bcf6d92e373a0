import { z } from "zod";

/** A limit that keeps a run from beginning. */
const startRefusalSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("too-many-runs"), limit: z.number() }),
  z.object({ kind: z.literal("too-much-text"), characters: z.number(), limit: z.number() }),
]);
export type StartRefusal = z.infer<typeof startRefusalSchema>;

const commandRefusalSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.enum(["no-run", "not-approved"]) }),
  z.object({ kind: z.literal("unknown-task"), target: z.string(), known: z.array(z.string()) }),
  z.object({ kind: z.literal("skip-what"), open: z.array(z.string()) }),
  z.object({ kind: z.literal("nothing-to"), verb: z.string(), target: z.string().nullable() }),
]);
export type CommandRefusal = z.infer<typeof commandRefusalSchema>;

const contentSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.enum([
      "not-maintainer",
      "answer-needs-maintainer",
      "pointer",
      "help",
      "status",
      "approval-waits",
      "run-ended",
    ]),
  }),
  z.object({ kind: z.enum(["empty-repository", "issue-closed", "edited-since-label"]) }),
  ...startRefusalSchema.options,
  z.object({ kind: z.literal("received"), commentId: z.number() }),
  z.object({ kind: z.literal("stale-approval"), changedIn: z.string().nullable() }),
  z.object({ kind: z.literal("approval-lapsed"), because: z.enum(["edited", "feedback"]) }),
  z.object({ kind: z.literal("cannot"), refusal: commandRefusalSchema }),
  z.object({ kind: z.literal("step-in-remark"), verb: z.string(), targets: z.array(z.string()), step: z.string() }),
]);
export type NoticeContent = z.infer<typeof contentSchema>;

/** A one-off answer to people, on the issue or pull request numbered `on`. */
export const noticeSchema = z.object({ key: z.string(), to: z.array(z.string()), on: z.number(), says: contentSchema });
export type Notice = z.infer<typeof noticeSchema>;
