import { z } from "zod";
import { baseToMergeSchema, unsupportedPathSchema } from "../git/objects.ts";
import { planChangeSchema } from "../plan/plan.ts";
import { commitStyles } from "../project/commit-style.ts";
import { findingSchema } from "../proof/finding.ts";
import { probeResultSchema, proofSchema } from "../proof/proof.ts";
import { commandResultSchema } from "./command-result.ts";
import { replySchema } from "./feedback.ts";
import { setupReportSchema } from "./setup-report.ts";

/** A digest of the inputs that identify a job. Its other inputs, such as the head, may change while it runs. */
export type JobKey = string;

/** A stored patch, and the commit that it was made for. */
export type Patch = z.infer<typeof patchSchema>;
export const patchSchema = z.object({
  id: z.string(),
  base: z.string(),
  /** The patch applies to git's automatic merge of this into `base`, and lands with both as its parents. */
  merge: baseToMergeSchema.optional(),
});

export type PlannerQuestion = z.infer<typeof plannerQuestionSchema>;
export const plannerQuestionSchema = z.object({ text: z.string(), choices: z.string().array() });

/** The addresses of the request's images that the planner saw. */
const imagesRead = z.string().array().optional();

export type Planned = z.infer<typeof planned>;
const planned = z.object({
  kind: z.literal("planned"),
  /** Null if the plan stays as it is. */
  patch: patchSchema.nullable(),
  replies: replySchema.array(),
  changes: planChangeSchema.array(),
  /** Why the planner did not finish. A first draft then holds its best try; a revision holds nothing. */
  failure: z.string().nullable(),
  /** Of a first draft: whether the planner's first submission had no error. */
  validAtOnce: z.boolean().optional(),
  /** Of a first draft: the repository's ways, which hold for the whole run. */
  customs: z.object({ commitStyle: z.enum(commitStyles), pullTemplate: z.string() }).optional(),
  imagesRead,
});

export type Surveyed = z.infer<typeof surveyed>;
const surveyed = z.object({
  kind: z.literal("surveyed"),
  owners: z.object({ users: z.string().array(), teams: z.string().array() }),
  ownerGroups: z.string().array().array().optional(),
  /** Planned paths that lie in a submodule, or that Git LFS stores. */
  unsupported: unsupportedPathSchema.array(),
  /** Planned files that git ignores, each with the line that does it. */
  ignored: z.object({ path: z.string(), pattern: z.string(), file: z.string() }).array().optional(),
  /** What the repository uses that the app's checkouts lack. */
  lacks: unsupportedPathSchema.shape.reason.array(),
  /** The repository names an image, and the server's sandbox takes none. */
  ignoresImage: z.boolean().optional(),
});

export type Changed = z.infer<typeof changed>;
const changed = z.object({
  kind: z.literal("changed"),
  subject: z.string(),
  assignment: z.enum(["task", "repair", "follow-up", "defects", "ci", "conflict"]),
  taskId: z.string().nullable(),
  patch: patchSchema,
  /** What `patch` leads to. Missing if an earlier release stored it. */
  tree: z.string().optional(),
  /** The part of `patch` that the model did not write: what the task's Setup made, or the reviewer's tests. */
  setupPatch: patchSchema.nullable(),
  /** The model's own account. It is shown, and proves nothing. */
  summary: z.string(),
  /** Why the model did not finish. */
  gaveUp: z.string().nullable(),
  findings: findingSchema.array(),
  /** The model's reasons for changing unlisted files. */
  reasons: z.object({ path: z.string(), reason: z.string() }).array(),
  replies: replySchema.array(),
  memory: z.string().array(),
  /** Earlier notes that this change made untrue. */
  outdated: z.string().array().optional(),
  /** The keys of the reviewers' notes that the model was given. */
  notes: z.string().array(),
  paths: z.string().array(),
  lines: z.number(),
  diff: z.string(),
  /** Of a merge: where git could not do it alone. */
  conflicts: z.string().array().optional(),
});

/** The task lists files that no commit of the app can change, so no model was called. */
export type Unsupported = z.infer<typeof unsupported>;
const unsupported = z.object({ kind: z.literal("unsupported"), paths: unsupportedPathSchema.array() });

export type Verified = z.infer<typeof verified>;
const verified = z.object({
  kind: z.literal("verified"),
  commit: z.string(),
  change: z.string().nullable(),
  /** Set when this verifies a task that a person did by hand. */
  subject: z.string().nullable(),
  tree: z.string(),
  runs: commandResultSchema.array(),
  /** Commands that passed only when they were run again. */
  flaky: z.string().array(),
  setup: setupReportSchema.optional(),
  /** Of a preflight: commands that fail only once the plan file is there, and programs that tasks will not find. */
  failsWithPlan: commandResultSchema.array().optional(),
  missing: z.string().array().optional(),
  proof: proofSchema.optional(),
  /** The run of old tests that `proof` has a doubt about. */
  oldTestFailure: commandResultSchema.nullable().optional(),
  /** Only release 0.1.0 stored this, and it is part of a key. */
  withoutChange: z.enum(["fails", "passes"]).nullable().optional(),
});

/** The patch does not apply to the commit that it was to be verified on or land on. */
const conflict = z.object({ kind: z.literal("conflict"), change: z.string(), paths: z.string().array() });

/** A verification on top of changes that had not landed. It counts only once they have. Null if those conflict. */
const stacked = z.object({
  kind: z.literal("stacked"),
  commit: z.string(),
  under: z.string().array(),
  outcome: z.discriminatedUnion("kind", [verified, conflict]).nullable(),
});

export type Probed = z.infer<typeof probed>;
const probed = z.object({ kind: z.literal("probed"), results: probeResultSchema.array() });

export type Reviewed = z.infer<typeof reviewed>;
const reviewed = z.object({
  kind: z.literal("reviewed"),
  /** The model's claims. `command` is empty if it has no proof. */
  defects: z.object({ text: z.string(), command: z.string() }).array(),
  /** The files that the commands need. Null if there is no command. */
  tests: patchSchema.nullable(),
  failure: z.string().nullable(),
});

/** Stored before the branch moves, so that the app always recognises its own commit. It does not end its job. */
export type Committed = z.infer<typeof committed>;
const committed = z.object({ kind: z.literal("committed"), change: z.string(), onto: z.string(), commit: z.string() });

/** How the base merges into `head`. `required`: a rule demands that, even if nothing conflicts. */
export type MergeTried = z.infer<typeof mergeTried>;
const mergeTried = z.object({
  kind: z.literal("merge-tried"),
  head: z.string(),
  merge: baseToMergeSchema,
  conflicts: z.string().array(),
  /** One of them is in a binary file that both sides have changed. */
  hasBinary: z.boolean(),
  required: z.boolean(),
});

export type Summarised = z.infer<typeof summarised>;
const summarised = z.object({
  kind: z.literal("summarised"),
  issues: z.string().array(),
  nextSteps: z.object({ priority: z.enum(["P1", "P2", "P3"]), text: z.string() }).array(),
  failure: z.string().nullable(),
});

/** The job could not be done, through no fault of the task. It spends no attempt, and waits for `/plan resume`. */
export type Fault = z.infer<typeof fault>;
const fault = z.object({ kind: z.literal("fault"), message: z.string(), command: commandResultSchema.nullable() });

export type Outcome = z.infer<typeof outcomeSchema>;
const outcomeSchema = z.discriminatedUnion("kind", [
  planned,
  z.object({ kind: z.literal("asked"), questions: plannerQuestionSchema.array(), imagesRead }),
  surveyed,
  changed,
  unsupported,
  verified,
  probed,
  reviewed,
  conflict,
  stacked,
  // The app looked whether a person had done the task by hand, and nobody had.
  z.object({ kind: z.literal("untouched") }),
  committed,
  z.object({ kind: z.literal("landed"), commit: z.string() }),
  z.object({ kind: z.literal("caught-up"), commit: z.string().nullable(), refusal: z.string().nullable() }),
  mergeTried,
  summarised,
  z.object({ kind: z.literal("suggested"), reason: z.string().nullable() }),
  fault,
]);

/** What a job produced. Only `work` appends results, and none is ever changed. */
export type Result = z.infer<typeof resultSchema>;
export const resultSchema = z.object({ key: z.string() }).and(outcomeSchema);

export type ResultOf<Kind extends Result["kind"]> = Extract<Result, { kind: Kind }>;

export function movedBranch<T extends Outcome>(outcome: T): outcome is T & { commit: string } {
  return outcome.kind === "landed" || (outcome.kind === "caught-up" && outcome.commit !== null);
}

export type Failure = FailedAttempt["failure"];

export type FailedAttempt = z.infer<typeof failedAttemptSchema>;
export const failedAttemptSchema = z.object({
  change: changed,
  failure: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("gave-up"), reason: z.string() }),
    z.object({ kind: z.literal("findings"), findings: findingSchema.array() }),
    z.object({ kind: z.literal("commands"), runs: commandResultSchema.array() }),
    z.object({ kind: z.literal("conflict"), paths: z.string().array() }),
    // Its commands passed, and it went back once over its old tests or probes. That spends no attempt.
    z.object({ kind: z.literal("doubts"), findings: findingSchema.array(), runs: commandResultSchema.array() }),
  ]),
  /** It had passed, and failed only on a newer head. That spends no attempt. */
  overtaken: z.boolean(),
});
