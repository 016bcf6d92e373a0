import { z } from "zod";
import { blockSchema, textSchema } from "../text/rich-text.ts";
import { usageSchema } from "./usage.ts";

/** What a person can tell the app to get past a blocker. `target` names a step. */
const moveSchema = z.object({
  verb: z.enum(["retry", "skip", "accept", "resume", "quit"]),
  target: z.string().nullable(),
});
export type Move = z.infer<typeof moveSchema>;

/** Something that only a person can get past. */
const blockerSchema = z.object({
  /** For programs, such as `stopped` or `weakened`. */
  kind: z.string(),
  /** The id of the step that it holds up. Null for the whole run. */
  step: z.string().nullable(),
  /** The run's title while nothing runs and this is its first blocker. Plain text. */
  title: z.string(),
  cause: textSchema,
  /** Shown wherever the cause is, such as a list of findings. */
  details: z.array(blockSchema),
  /** Too long for that, such as a command's output. */
  evidence: z.array(blockSchema),
  moves: z.array(moveSchema),
  /** The ways out on GitHub, as a sentence: the moves, and what else a person can do there. */
  advice: textSchema,
  /** People are mentioned once for each value. Null if they know already. */
  mentionKey: z.string().nullable(),
});
export type Blocker = z.infer<typeof blockerSchema>;

const annotationSchema = z.object({
  path: z.string(),
  line: z.number(),
  level: z.enum(["notice", "warning", "failure"]),
  message: z.string(),
});
export type Annotation = z.infer<typeof annotationSchema>;

/** `blocked` waits for a person's decision; `failed` has commands that did not pass. */
const stateSchema = z.enum(["waiting", "running", "paused", "verified", "blocked", "failed", "skipped"]);
export type StepState = z.infer<typeof stateSchema>;

/** A task, a follow-up, a merge of the base, the last verification, or a repair of CI. */
const stepSchema = z.object({
  kind: z.enum(["task", "follow-up", "merge", "verification", "ci"]),
  /** As commands name it: `T1`, `Follow-up`, `Conflict`, `Verification` or `CI`. */
  id: z.string(),
  /** Only a task has one. */
  title: z.string().nullable(),
  state: stateSchema,
  /** The state in a few plain words. */
  label: z.string(),
  /** What its job was last reported to be doing. */
  activity: textSchema.optional(),
  /** The attempts that failed, and the one that passed. */
  attempts: z.number(),
  /** Where its commands last ran to the end, and whether they passed. */
  result: z.object({ commit: z.string(), passed: z.boolean() }).nullable(),
  details: z.array(blockSchema),
  annotations: z.array(annotationSchema),
});
export type Step = z.infer<typeof stepSchema>;

const jobUsages = z.array(usageSchema.extend({ title: z.string() }));

/** Where a run stands. Each pass stores it, and checks, comments, the terminal and `planfirst runs` only print it. */
export const statusSchema = z.object({
  phase: z.enum(["planning", "asking", "in_review", "revising", "implementing", "blocked", "done", "ended"]),
  /** Work is due, and none will run until a person acts. */
  idle: z.boolean(),
  /** Plain text. */
  title: z.string(),
  /** What the run is doing. */
  intro: z.array(blockSchema),
  blockers: z.array(blockerSchema),
  /** Empty unless an approved plan is in force. */
  steps: z.array(stepSchema),
  /** Warnings, and what the latest revision changed. */
  notes: z.array(blockSchema),
  /** The parts of the issue that the planner was not given. */
  unread: z.array(textSchema),
  /** The state of the branch's head as a whole. Null if there is nothing to say, or nothing to add. */
  head: z
    .object({
      state: z.enum([...stateSchema.options, "handed-over", "abandoned"]),
      problems: z.array(annotationSchema),
    })
    .nullable(),
  /** The commit on which everything was verified. */
  verifiedHead: z.string().nullable(),
  /** What was done, what went wrong and what comes next, once the plan has been carried out. */
  summary: z.array(blockSchema).nullable(),
  pull: z.number().nullable(),
  /** To the plan, as it is now and as it was approved. */
  links: z.array(textSchema),
  /** Of the jobs that have ended, so that the status does not change with each step of a model. */
  usage: usageSchema.extend({ byJob: jobUsages }),
  /** Of the jobs that are running, as it was last reported. */
  runningUsage: jobUsages.optional(),
});
export type Status = z.infer<typeof statusSchema>;
