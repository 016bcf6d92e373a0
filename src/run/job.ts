import { z } from "zod";
import { filledSettingsSchema } from "../config/settings.ts";
import { baseToMergeSchema } from "../git/objects.ts";
import { breakSchema, plannedFileSchema, taskSchema } from "../plan/plan.ts";
import { probeResultSchema } from "../proof/proof.ts";
import { ciFailureSchema } from "./ci.ts";
import { commandResultSchema } from "./command-result.ts";
import { feedbackSchema, threadSchema } from "./feedback.ts";
import { requestSchema } from "./intent.ts";
import { issueRefSchema, issueTextSchema, linkedSchema, remarkSchema, sliceSchema } from "./issue.ts";
import { failedAttemptSchema, patchSchema, plannerQuestionSchema } from "./result.ts";

const job = z.object({ key: z.string() });

/** Writes the first draft, or a revision, as a patch. */
export type PlanJob = z.infer<typeof planJobSchema>;
export const planJobSchema = job.extend({
  kind: z.literal("plan"),
  commit: z.string(),
  /** Where the repository's rules are read, if `commit` is not on the base. */
  base: z.string().optional(),
  planPath: z.string(),
  issueNumber: z.number(),
  request: requestSchema,
  comments: remarkSchema.array(),
  linked: linkedSchema.array().optional(),
  earlier: sliceSchema.optional(),
  clarification: z.object({ questions: plannerQuestionSchema.array(), answer: remarkSchema.array() }).nullable(),
  /** Null for the first draft. `text` is null if the plan file is missing or unreadable. */
  revision: z
    .object({
      text: z.string().nullable(),
      feedback: feedbackSchema.array(),
      verifiedTasks: z.string().array(),
      isApproved: z.boolean().optional(),
    })
    .nullable(),
});

/** Looks up in git what a reviewer should know about the planned files. */
export type SurveyJob = z.infer<typeof survey>;
const survey = job.extend({ kind: z.literal("survey"), commit: z.string(), files: plannedFileSchema.array() });

/** What the reviewer says is wrong, and the app's own run of its command, which failed. */
export type Defect = z.infer<typeof defect>;
const defect = z.object({ text: z.string(), run: commandResultSchema });

/** What the implementer is asked to do. */
export type Assignment = ChangeJob["assignment"];

/** One attempt at an assignment, as a patch. */
export type ChangeJob = z.infer<typeof changeJobSchema>;
export const changeJobSchema = job.extend({
  kind: z.literal("change"),
  /** Identifies the work across attempts, retries and approvals. It is copied to the result. */
  subject: z.string(),
  commit: z.string(),
  /** Where the repository's rules are read, if `commit` is not on the base. */
  base: z.string().optional(),
  planPath: z.string(),
  planText: z.string(),
  assignment: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("task"), task: taskSchema }),
    z.object({ kind: z.literal("repair"), runs: commandResultSchema.array() }),
    z.object({
      kind: z.literal("follow-up"),
      feedback: feedbackSchema.array(),
      /** What else was said on the pull request, since feedback may refer to it. */
      discussion: z.object({ threads: threadSchema.array(), comments: remarkSchema.array() }).optional(),
    }),
    z.object({ kind: z.literal("ci"), failures: ciFailureSchema.array() }),
    z.object({ kind: z.literal("conflict"), merge: baseToMergeSchema, conflicts: z.string().array() }),
    z.object({ kind: z.literal("defects"), defects: defect.array(), tests: patchSchema }),
  ]),
  files: plannedFileSchema.array(),
  breaks: breakSchema.array().optional(),
  commands: z.string().array(),
  notes: feedbackSchema.array(),
  memory: z.string().array(),
  hint: remarkSchema.nullable(),
  /** From 1 to 3. */
  attempt: z.number(),
  earlier: failedAttemptSchema.array(),
  /** Whether to go on from the last attempt's patch or start from a clean tree. */
  continues: z.boolean(),
});

/** What is needed to run a change's old tests and probes. */
export type ProofOrder = z.infer<typeof proofOrder>;
const proofOrder = z.object({
  files: plannedFileSchema.array(),
  breaks: breakSchema.array(),
  /** The plan's other commands, which may run an old test that the step's own do not. */
  otherCommands: z.string().array(),
  /** Null for the commit that the change was written for. */
  oldTestsFrom: z.string().nullable(),
  probes: z.boolean(),
});

/** Runs commands on a clean checkout of a commit, with a patch if there is one. */
export type VerifyJob = z.infer<typeof verify>;
const verify = job.extend({
  kind: z.literal("verify"),
  commit: z.string(),
  patch: patchSchema.nullable(),
  /** The changes that are to land on `commit` first, in order. With any, the result is `stacked`. */
  under: patchSchema.array().optional(),
  commands: z.string().array(),
  /** If the commands pass, also run the patch's old tests and probes. */
  prove: proofOrder.optional(),
  /** For the preflight: the plan file to add, and the tasks' commands, whose programs are only looked for. */
  preflight: z.object({ planPath: z.string(), planText: z.string(), later: z.string().array() }).optional(),
  /** Run nothing unless one of `pushes` changed one of `files`, and those still differ from `base`. */
  byHand: z.nullable(
    z.object({
      subject: z.string(),
      taskId: z.string(),
      files: plannedFileSchema.array(),
      pushes: z.object({ commit: z.string(), parent: z.string() }).array(),
      base: z.string(),
    }),
  ),
});

/** Unless `fields` say otherwise, it runs the commands on the commit as it is. */
export function verifyJob(fields: Pick<VerifyJob, "key" | "commit" | "commands"> & Partial<VerifyJob>): VerifyJob {
  return { kind: "verify", patch: null, byHand: null, ...fields };
}

/** Tries a task's further probes. `runs` are its commands' passing runs. */
export type ProbeJob = z.infer<typeof probe>;
const probe = job.extend({
  kind: z.literal("probe"),
  patch: patchSchema,
  runs: commandResultSchema.array(),
  tried: probeResultSchema.array(),
  needsSetup: z.boolean(),
});

/** Has a fresh conversation look for defects in all that differs from `base`. */
export type ReviewJob = z.infer<typeof reviewJobSchema>;
export const reviewJobSchema = job.extend({
  kind: z.literal("review"),
  commit: z.string(),
  base: z.string(),
  /** Null in a terminal, where only the plan is kept. */
  issue: issueTextSchema.nullable(),
  linked: linkedSchema.array().optional(),
  planPath: z.string(),
  planText: z.string(),
  notes: remarkSchema.array(),
  memory: z.string().array(),
  skipped: z.string().array(),
  commands: z.string().array(),
});

/** Makes one commit and moves the branch to it. */
export type LandJob = z.infer<typeof land>;
const land = job.extend({
  kind: z.literal("land"),
  change: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("patch"), patch: patchSchema }),
    z.object({ kind: z.literal("removal"), id: z.string(), path: z.string() }),
  ]),
  onto: z.string(),
  createsBranch: z.boolean(),
  message: z.string(),
  /** For code, the tree that passed. Nothing else is committed. */
  verifiedTree: z.string().nullable(),
});

/** Has GitHub merge the base into the branch. */
export type CatchUpJob = z.infer<typeof catchUp>;
const catchUp = job.extend({ kind: z.literal("catch-up"), baseBranch: z.string() });

/** Merges the base into `head` in the clone alone. `begun` is the commit of the base whose merge is already under way. */
export type TryMergeJob = z.infer<typeof tryMerge>;
const tryMerge = job.extend({
  kind: z.literal("try-merge"),
  head: z.string(),
  merge: baseToMergeSchema,
  begun: z.string().nullable(),
  required: z.boolean(),
});

/** What happened to one assignment, for the model that writes the summary. */
export type WorkRecord = z.infer<typeof workRecord>;
const workRecord = z.object({
  title: z.string(),
  outcome: z.string(),
  failed: failedAttemptSchema.array(),
  notes: z.string().array(),
  diff: z.string(),
});

export type SummariseJob = z.infer<typeof summarise>;
const summarise = job.extend({ kind: z.literal("summarise"), planText: z.string(), record: workRecord.array() });

export type SuggestJob = z.infer<typeof suggest>;
const suggest = job.extend({ kind: z.literal("suggest"), commit: z.string(), issue: issueTextSchema });

export type Job = Order["job"];

/** A job with all that a worker needs to do it. `branch` is null before any run. */
export type Order = z.infer<typeof orderSchema>;
export const orderSchema = z.object({
  job: z.discriminatedUnion("kind", [
    planJobSchema,
    survey,
    changeJobSchema,
    verify,
    probe,
    reviewJobSchema,
    land,
    catchUp,
    tryMerge,
    summarise,
    suggest,
  ]),
  issue: issueRefSchema,
  run: z.number(),
  branch: z.string().nullable(),
  pull: z.number().nullable(),
  settings: filledSettingsSchema,
  base: z.object({ branch: z.string(), commit: z.string() }).optional(),
  planSetup: z.string().array().optional(),
  /** Where the run stands, as plain text, for a job that answers people. */
  status: z.string().optional(),
});
