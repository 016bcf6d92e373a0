import PQueue from "p-queue";
import { z } from "zod";
import { keepsNothing, type Progress, type ProgressStore, progressSchema } from "../agent/progress.ts";
import { replySchema } from "../run/feedback.ts";
import { changeJobSchema, planJobSchema, reviewJobSchema } from "../run/job.ts";
import { digest } from "../text/digest.ts";

export type PlannerState = z.infer<typeof plannerState>;
const plannerState = z.object({
  kind: z.literal("plan"),
  job: planJobSchema,
  text: z.string().nullable(),
  /** The last submission that had no error, for a model that gives up over the warnings. */
  fallback: z.object({ kind: z.literal("submitted"), text: z.string(), replies: replySchema.array() }).nullable(),
  /** Null until the first submission. */
  validAtOnce: z.boolean().nullable(),
});

export type ImplementerState = z.infer<typeof implementerState>;
const implementerState = z.object({
  kind: z.literal("change"),
  job: changeJobSchema,
  /** The work tree against the job's commit, in base64. */
  patch: z.string(),
  memory: z.string().array(),
  outdated: z.string().array().optional(),
  /** What the model said when `finish_task` sent it back, for a model that then gives up. */
  lastTry: z
    .object({
      summary: z.string(),
      reasons: z.object({ path: z.string(), reason: z.string() }).array(),
      replies: replySchema.array(),
    })
    .nullable(),
});

export type ReviewerState = z.infer<typeof reviewerState>;
const reviewerState = z.object({ kind: z.literal("review"), job: reviewJobSchema, patch: z.string() });

/** All that a later start needs to go on with a job's conversation. */
export type Checkpoint = z.infer<typeof checkpointSchema>;
export const checkpointSchema = z.object({
  model: z.string(),
  /** With the job as it was first ordered, since the conversation is about that commit and that assignment. */
  work: z.discriminatedUnion("kind", [plannerState, implementerState, reviewerState]),
  conversation: progressSchema,
  /** Of the step that is under way, by the digest of their questions. */
  helpers: z.record(z.string(), progressSchema),
});

export type CheckpointStore = {
  saved: Checkpoint | null;
  /** Null deletes it. */
  save(checkpoint: Omit<Checkpoint, "model"> | null): Promise<void>;
};

/** Null if the files cannot be recorded as they are. The checkpoint then stays at the last step where they could. */
export type Capture = () => Promise<Checkpoint["work"] | null>;

/** Saves a conversation together with the files that it has made so far. */
export function progressIn(store: CheckpointStore, capture: Capture): ProgressStore {
  let work = store.saved?.work ?? null;
  let conversation = store.saved?.conversation ?? null;
  let helpers = store.saved?.helpers ?? {};
  let prepared: ReturnType<Capture> | null = null;
  // Helpers run side by side, and an older state must not be written after a newer one.
  const writes = new PQueue({ concurrency: 1 });
  const write = (): Promise<void> =>
    writes.add(async () => {
      if (work && conversation) await store.save({ work, conversation, helpers });
    });

  return {
    saved: conversation,
    prepare() {
      // If it fails, `save` tries again and reports that.
      if (!work) prepared = capture().catch(() => null);
    },
    async save(progress, mayHaveWritten) {
      work ??= await prepared;
      prepared = null;
      if (mayHaveWritten || !work) work = await capture();
      [conversation, helpers] = [progress, {}];
      await write();
    },
    ofHelper(question) {
      const name = digest(question);
      const save = (progress: Progress): Promise<void> => {
        helpers = { ...helpers, [name]: progress };
        return write();
      };
      return { ...keepsNothing, saved: helpers[name] ?? null, save };
    },
  };
}
