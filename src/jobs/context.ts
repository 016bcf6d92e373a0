import { setMaxListeners } from "node:events";
import { counted } from "../agent/clip.ts";
import type { AgentSession, AgentWork } from "../agent/conversation.ts";
import { type AgentResult, runAgent } from "../agent/run-agent.ts";
import type { Settings } from "../config/settings.ts";
import type { BranchWriter } from "../git/branch-writer.ts";
import type { Clone } from "../git/clones.ts";
import type { Sha } from "../git/objects.ts";
import { type Model, ModelError, type ModelErrorKind, type Models } from "../model/model.ts";
import type { CommandResult } from "../run/command-result.ts";
import type { Job } from "../run/job.ts";
import type { Committed, Fault } from "../run/result.ts";
import { type SandboxChoice, SandboxError } from "../sandbox/sandbox.ts";

/** All that a job may use. `signal` fires when the job is no longer wanted. */
export type JobContext = AgentSession & {
  clone: Clone;
  sandbox: SandboxChoice;
  settings: Settings;
  /** For each conversation, and for each command. */
  timeLimitMs: number;
  patches: { save(id: string, patch: Buffer): Promise<void>; load(id: string): Promise<Buffer> };
  branch: BranchWriter;
  /** Reads the store, which can show a cancellation before `signal` fires. */
  isWanted(): Promise<boolean>;
  noteCommit(committed: Committed): Promise<void>;
  /** The commit that this job made before it was interrupted and started again. */
  notedCommit(): Promise<Sha | null>;
};

/** Which model belongs in a job's context. */
export function modelFor({ kind }: Job, { planner, implementer }: Models): Model {
  return kind === "plan" || kind === "suggest" ? planner : implementer;
}

/** Ends a job for a cause outside its task, which a person must mend. The message is posted. */
export class JobFault extends Error {
  override readonly name = "JobFault";
  readonly command: CommandResult | null;

  constructor(message: string, command: CommandResult | null = null) {
    super(message);
    this.command = command;
  }
}

/** Null for an error that nobody foresaw. */
export function faultFrom(error: unknown): Fault | null {
  if (error instanceof JobFault) return { kind: "fault", message: error.message, command: error.command };
  const isForeseen = error instanceof ModelError || error instanceof SandboxError;
  return isForeseen ? { kind: "fault", message: error.message, command: null } : null;
}

/**
 * One conversation, within the time limit. Running out of time, or a model error of a kind in `givesUpOn`, ends it as
 * if the model had given up. Any other error is thrown.
 */
export async function converse<Outcome>(
  context: JobContext,
  work: (session: AgentSession) => AgentWork<Outcome>,
  givesUpOn: ModelErrorKind[] = [],
): Promise<AgentResult<Outcome>> {
  const deadline = AbortSignal.timeout(context.timeLimitMs);
  const { model, spend, transcribe } = context;
  const session = { model, spend, transcribe, signal: AbortSignal.any([context.signal, deadline]) };
  // Each call that is under way listens, and Node would take more than ten for a leak.
  setMaxListeners(0, context.signal, session.signal);
  try {
    return await runAgent(session, work(session));
  } catch (error) {
    context.signal.throwIfAborted();
    if (error instanceof ModelError && givesUpOn.includes(error.kind)) {
      return { kind: "gave-up", reason: error.message };
    }
    if (!deadline.aborted) throw error;
    const limit = counted(context.timeLimitMs / 60_000, "minute");
    return { kind: "gave-up", reason: `The model did not finish within ${limit}.` };
  }
}
