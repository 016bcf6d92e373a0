import { z } from "zod";
import { buttonSchema, checkRefSchema } from "./effect.ts";
import { issueTextSchema } from "./issue.ts";
import { changeSchema } from "./known.ts";

const byPerson = z.object({ by: z.string(), at: z.string() });

/** What the user of a local command can do. */
export type TerminalAction = z.infer<typeof terminalActionSchema>;
const terminalActionSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("start"), issue: issueTextSchema, planPath: z.string(), hasPlan: z.boolean() }),
  z.object({ kind: z.enum(["answer", "feedback"]), text: z.string() }),
  z.object({ kind: z.literal("approve") }),
  z.object({ kind: z.literal("command"), verb: z.string(), targets: z.string().array(), remark: z.string() }),
]);

const eventKinds = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("changed") }),
  z.object({ kind: z.literal("opened"), issue: issueTextSchema }),
  byPerson.extend({
    kind: z.literal("labelled"),
    label: z.string(),
    issue: issueTextSchema,
    commentCount: z.number().optional(),
  }),
  byPerson.extend({ kind: z.literal("label-found"), label: z.string(), issue: issueTextSchema.nullable() }),
  byPerson.extend({
    kind: z.literal("commented"),
    commentId: z.number(),
    url: z.string(),
    body: z.string(),
    issue: issueTextSchema,
  }),
  byPerson.extend({ kind: z.literal("approved"), pull: z.number(), reviewId: z.number(), commit: z.string() }),
  // `pull` is null when the issue itself was closed.
  z.object({ kind: z.literal("closed"), at: z.string(), pull: z.number().nullable() }),
  byPerson.extend({ kind: z.literal("clicked"), button: buttonSchema, check: checkRefSchema }),
  byPerson.extend({ kind: z.literal("terminal"), action: terminalActionSchema }),
  // A webhook of the repository that never arrived, and that GitHub does not send again. `name` is its event's.
  z.object({ kind: z.literal("lost"), name: z.string(), at: z.string() }),
  z.object({ kind: z.literal("installed") }),
  // The head of a merge group, or of a pull request that is not a run's. `branch` is null outside this repository.
  z.object({ kind: z.literal("other-head"), commit: z.string(), branch: z.string().nullable() }),
]);

/**
 * What is kept of a webhook: what could have changed by the time the app looks, and the `changes` that a read must show
 * by then. Everything else is read from GitHub afresh, so late, repeated and shuffled deliveries do no harm.
 */
export type Event = z.infer<typeof eventSchema>;
export const eventSchema = eventKinds.and(z.object({ changes: changeSchema.array().optional() }));

/** A labelling that a sweep read in the issue's events. `issue` is null if the text was edited since. */
export type FoundLabel = Extract<Event, { kind: "label-found" }>;

export type RepositoryEvent = Extract<Event, { kind: "installed" | "other-head" }>;

export type Delivery = { id: string; event: Event };
