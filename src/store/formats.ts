import { z } from "zod";
import { transcriptEntrySchema } from "../agent/transcript.ts";
import { checkpointSchema } from "../jobs/checkpoint.ts";
import { eventSchema } from "../run/event.ts";
import { intentSchema } from "../run/intent.ts";
import { issueRefSchema } from "../run/issue.ts";
import { orderSchema } from "../run/job.ts";
import { jobProgressSchema } from "../run/progress.ts";
import { resultSchema } from "../run/result.ts";
import { delaySchema, inboxSchema, planVersionSchema } from "../run/run.ts";
import { statusSchema } from "../run/status.ts";
import { UnreadableRow } from "./errors.ts";

/**
 * Every column that holds JSON. To change a shape, change its schema and append an upgrade here, which turns a value of
 * the version before into the new one. An optional field needs none, and a released upgrade is never edited.
 */
export const formats = {
  ref: jsonFormat("issues.ref", issueRefSchema),
  inbox: jsonFormat("issues.inbox", inboxSchema),
  openHeads: jsonFormat("issues.open_heads", z.string().array()),
  event: jsonFormat("deliveries.event", eventSchema),
  intent: jsonFormat("runs.intent", intentSchema),
  status: jsonFormat("runs.status", statusSchema),
  refusal: jsonFormat("effects.refusal", z.string().nullable()),
  order: jsonFormat("jobs.job_order", orderSchema),
  delay: jsonFormat("jobs.delay", delaySchema),
  progress: jsonFormat("jobs.progress", jobProgressSchema),
  planVersion: jsonFormat("plan_versions.version", planVersionSchema),
  checkpoint: jsonFormat("checkpoints.checkpoint", checkpointSchema),
  result: jsonFormat("results.result", resultSchema),
  outcome: jsonFormat("starts.outcome", z.string()),
  entries: jsonFormat("transcripts.entries", transcriptEntrySchema.array()),
};

export type JsonFormat<T> = {
  /** With its table, as in `runs.intent`. */
  column: string;
  /** `row` is the row's key, for the message of an `UnreadableRow`. */
  read(text: string, row: string | number): T;
  write(value: T): string;
};

/** A value of version 1 is stored bare. Later versions are wrapped in this. */
const versioned = z.object({ formatVersion: z.int().min(2), value: z.unknown() });

/** The column's current version is 1 plus the number of its upgrades. */
export function jsonFormat<T>(
  column: string,
  schema: z.ZodType<T, T>,
  upgrades: ((old: unknown) => unknown)[] = [],
): JsonFormat<T> {
  const current = upgrades.length + 1;

  function read(text: string, row: string | number): T {
    const unreadable = (why: string): Error => new UnreadableRow(`Cannot read ${column} in row ${row}: ${why}`);
    // What was thrown is left out, since its message may quote the value.
    function orUnreadable(why: string, step: () => unknown): unknown {
      try {
        return step();
      } catch {
        throw unreadable(why);
      }
    }
    const json = orUnreadable("it is not JSON.", () => JSON.parse(text));
    const { formatVersion, value: old } = versioned.safeParse(json).data ?? { formatVersion: 1, value: json };
    if (formatVersion > current) {
      throw unreadable(
        `a newer version of planfirst wrote it (format ${formatVersion}; this one reads up to ${current}). Run that version.`,
      );
    }
    const value = orUnreadable(`it cannot be upgraded from format ${formatVersion}.`, () =>
      upgrades.slice(formatVersion - 1).reduce((before, upgrade) => upgrade(before), old),
    );
    const [issue] = schema.safeParse(value).error?.issues ?? [];
    if (issue) throw unreadable(`${describeField(schema, issue.path)} is missing or invalid.`);
    // Not zod's copy, which reorders fields and drops unknown ones. That would change a digest of the value.
    return value as T;
  }

  return { column, read, write: (value) => JSON.stringify(current === 1 ? value : { formatVersion: current, value }) };
}

/** Shows only names that the schema has. The keys of a map, such as a plan's commands, may be private. */
function describeField(schema: z.ZodType, path: PropertyKey[]): string {
  const declared = JSON.stringify(z.toJSONSchema(schema, { unrepresentable: "any" }));
  const names = path.map((key) =>
    typeof key === "number" || declared.includes(`${JSON.stringify(key)}:`) ? key : "*",
  );
  return names.length > 0 ? `the field ${names.join(".")}` : "the value";
}
