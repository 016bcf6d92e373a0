import type { AgentSession } from "../agent/conversation.ts";
import type { Settings } from "../config/settings.ts";
import type { BranchWriter } from "../git/branch-writer.ts";
import type { Clone } from "../git/clones.ts";
import type { Sha } from "../git/objects.ts";
import type { Model, Models } from "../model/model.ts";
import type { Job } from "../run/job.ts";
import type { Committed } from "../run/result.ts";
import type { SandboxChoice } from "../sandbox/sandbox.ts";

/** All that a job may use. `signal` fires when the job is no longer wanted. */
export type JobContext = AgentSession & {
  clone: Clone;
  sandbox: SandboxChoice;
  settings: Settings;
  /** For each conversation, and for each command. */
  timeLimitMs: number;
  patches: { save(id: string, patch: Buffer): Promise<void>; load(id: string): Promise<Buffer> };
  branch: BranchWriter;
  /** Asks the store, which knows before `signal` does. */
  isWanted(): Promise<boolean>;
  noteCommit(committed: Committed): Promise<void>;
  /** The commit that an earlier start of this job made. */
  notedCommit(): Promise<Sha | null>;
};

/** Which model belongs in a job's context. */
export function modelFor({ kind }: Job, { planner, implementer }: Models): Model {
  return kind === "plan" || kind === "suggest" ? planner : implementer;
}
