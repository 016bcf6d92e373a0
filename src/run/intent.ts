import { z } from "zod";
import { planSchema } from "../plan/plan.ts";
import { feedbackSchema } from "./feedback.ts";
import { issueTextSchema, linkedSchema, remarkSchema, sliceSchema } from "./issue.ts";

/** In place of a comment's id. */
export const ISSUE_BODY = 0;

export type Request = z.infer<typeof requestSchema>;
export const requestSchema = z.object({
  by: z.string(),
  at: z.string(),
  /** The issue's text at the time of the request. */
  issue: issueTextSchema,
  label: z.string(),
  /** How many comments the issue had at that time, if a label's webhook said so. */
  commentCount: z.number().optional(),
  /** Null if the label started the run. `commentId` is `ISSUE_BODY` for a mention in a new issue. */
  command: z.object({ commentId: z.number(), constraints: z.string() }).nullable(),
  /** Set if a local command started the run. `hasPlan`: the user gave the plan, so there is no first draft to write. */
  terminal: z.object({ hasPlan: z.boolean() }).optional(),
});

/** Feedback that is handled together: as one revision of the plan, or as one follow-up to the finished code. */
export type Round = z.infer<typeof roundSchema>;
const roundSchema = z.object({
  number: z.number(),
  kind: z.enum(["revision", "follow-up"]),
  feedback: feedbackSchema.array(),
  /** The number of the approval that was in force when it began. */
  approval: z.number().optional(),
});

/** A maintainer's review that approves or requests changes. */
export type Verdict = z.infer<typeof verdictSchema>;
const verdictSchema = z.discriminatedUnion("kind", [
  z.object({ reviewId: z.number(), by: z.string(), kind: z.literal("changes-requested") }),
  z.object({
    reviewId: z.number(),
    by: z.string(),
    kind: z.literal("approved"),
    planBlob: z.string().nullable(),
    /** `unconfirmed`: the plan changed at about the same time, and no webhook has said yet which came first. */
    standing: z.enum(["counts", "unconfirmed", "void"]),
  }),
]);

export type Approval = z.infer<typeof approvalSchema>;
const approvalSchema = z.object({
  number: z.number(),
  approvers: z.string().array(),
  commit: z.string(),
  planBlob: z.string(),
  planText: z.string(),
  plan: planSchema,
  /** The base had moved on, so the branch is brought up to date first. */
  behind: z.boolean(),
});

/** A maintainer's answer to a blocker. `subject` names the work that it applies to. */
export type Choice = z.infer<typeof choiceSchema>;
const chosen = z.object({ by: z.string(), subject: z.string() });
const choiceSchema = z.discriminatedUnion("kind", [
  chosen.extend({ kind: z.literal("retry"), hint: z.string(), head: z.string(), countEarlierWork: z.boolean() }),
  chosen.extend({ kind: z.literal("skip"), reason: z.string() }),
  chosen.extend({ kind: z.literal("accept") }),
]);

/** How far a run has come. */
export type Reached = z.infer<typeof reachedSchema>;
const reachedSchema = z.object({
  /** The tasks and steps that were not verified. Null if no approval was in force. */
  unfinished: z.string().array().nullable(),
  /** The head, if everything was verified on it. */
  verifiedHead: z.string().nullable(),
});

export type Ending = z.infer<typeof endingSchema>;
const endingSchema = reachedSchema.extend({
  cause: z.enum(["quit", "merged", "pull-closed", "branch-deleted", "issue-closed", "issue-gone", "label-removed"]),
  /** Known only for `quit`. */
  by: z.string().nullable(),
});

/** What people asked of one run, and what the app must remember having seen. Only `decide` writes it. */
export type Intent = z.infer<typeof intentSchema>;
export const intentSchema = z.object({
  request: requestSchema,
  /** What maintainers and the issue's author had written when the run began. */
  comments: remarkSchema.array(),
  linked: linkedSchema.array().optional(),
  /** Links that the planner does not get, or not whole. */
  unreadLinks: z
    .object({ number: z.number(), because: z.enum(["too-many", "too-long", "edited"]) })
    .array()
    .optional(),
  earlier: sliceSchema.optional(),
  branch: z.string(),
  planPath: z.string(),
  /** The settings file had problems when the run began, so the plan's folder is not known yet. */
  awaitsSettings: z.boolean(),
  pull: z.number().nullable(),
  /** The reply to the planner's questions. */
  answer: remarkSchema.array().nullable(),
  rounds: roundSchema.array(),
  /** Feedback that came during a round. It becomes the next round. */
  waiting: feedbackSchema.array(),
  /** Feedback for the implementer, which is answered at the end. */
  notes: feedbackSchema.array(),
  verdicts: verdictSchema.array(),
  /** The approval in force. */
  approval: approvalSchema.nullable(),
  /** How many approvals have come into force, which is also the latest one's number. */
  approvals: z.number(),
  choices: choiceSchema.array(),
  stoppedBy: z.string().nullable(),
  /** Counts `/plan resume`, so that writes which GitHub refused are tried again. */
  resumes: z.number(),
  /** How many of the run's faults came before the last resume. Those no longer block it. */
  faultsCleared: z.number(),
  /** As of the last pass. It is stored because GitHub no longer shows a branch that was merged or deleted. */
  reached: reachedSchema,
  ending: endingSchema.nullable(),
  /** What the last pass saw, so that the next can tell what has changed. */
  observed: z.object({
    label: z.boolean(),
    planBlob: z.string().nullable(),
    plannedPaths: z.string().array(),
    /** Every commit that was ever on the branch. If a person removes one, the app does not put it back. */
    commits: z.string().array(),
    /** Those who have acted in this run with write permission. */
    maintainers: z.string().array().optional(),
    ciFails: z.boolean().optional(),
  }),
});
