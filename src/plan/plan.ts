import { z } from "zod";

export type Question = z.infer<typeof questionSchema>;
const questionSchema = z.object({
  id: z.string(),
  text: z.string(),
  /** The `Answer:` if there is one, else the `Default:`. */
  answer: z.string(),
  answered: z.boolean(),
  /** The line of that `Answer:` or `Default:`, and its last line if it is wrapped. */
  answerLine: z.number(),
  answerEndLine: z.number(),
  options: z.string().array(),
});

/** `T1`, `T2` and so on. */
export type TaskId = string;

export type PlannedFile = z.infer<typeof plannedFileSchema>;
export const plannedFileSchema = z.object({ action: z.enum(["create", "edit", "delete"]), path: z.string() });

/** A test file, or a glob of them, and what stops being true. */
export type Break = z.infer<typeof breakSchema>;
export const breakSchema = z.object({ path: z.string(), text: z.string() });

export type Task = z.infer<typeof taskSchema>;
export const taskSchema = z.object({
  id: z.string(),
  title: z.string(),
  line: z.number(),
  description: z.string(),
  files: plannedFileSchema.array(),
  dependsOn: z.string().array(),
  estimatedLines: z.number(),
  setup: z.string().array(),
  commands: z.string().array(),
  /** What each command shows, by command, where the plan says so. */
  expectations: z.record(z.string(), z.string()),
  /** Left out if there are none. */
  breaks: breakSchema.array().optional(),
});

/** The parsed plan file. Lines count from 1; text is Markdown source with LF line endings and wrapped lines joined. */
export type Plan = z.infer<typeof planSchema>;
export const planSchema = z.object({
  title: z.string(),
  outcome: z.string(),
  questions: questionSchema.array(),
  /** The section in one spelling: `-` bullets, single spaces, backtick fences. Empty for `None.` */
  context: z.string(),
  approach: z.string(),
  /** The Approach's top-level bullets or paragraphs, one string each. */
  approachPoints: z.string().array(),
  outOfScope: z.string().array(),
  reuse: z.object({ path: z.string(), line: z.number(), text: z.string() }).array(),
  risks: z.object({ text: z.string(), mitigations: z.string().array(), accepted: z.string().array() }).array(),
  tasks: taskSchema.array(),
  verification: z.object({
    /** Run in every checkout once the plan is approved. Left out if there are none. */
    setup: z.string().array().optional(),
    commands: z.string().array(),
    expectations: z.record(z.string(), z.string()),
    manual: z.object({ step: z.string(), expect: z.string() }).array(),
  }),
  /** The slices that further pull requests are to bring. Left out if there are none. */
  later: z.string().array().optional(),
  /** The sections that a person added, and Later. */
  notes: z.object({ heading: z.string(), text: z.string() }).array(),
});
export type Reuse = Plan["reuse"][number];
export type Risk = Plan["risks"][number];
export type Verification = Plan["verification"];
export type ManualStep = Verification["manual"][number];
export type Note = Plan["notes"][number];

/** `message` does not repeat the line number. */
export type Problem = { line: number; severity: "error" | "warning"; message: string };

/** `plan` is null exactly when there is an error among the problems. */
export type ParsedPlan = { plan: Plan | null; problems: Problem[] };

/** `subject` is a task's or question's id, or a section's name. `parts` says what changed, where the subject has parts. */
export type PlanChange = z.infer<typeof planChangeSchema>;
export const planChangeSchema = z.object({
  subject: z.string(),
  change: z.enum(["added", "removed", "changed"]),
  parts: z.string().array(),
});
