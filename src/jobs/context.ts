import { setMaxListeners } from "node:events";
import type { AgentSession, AgentWork } from "../agent/conversation.ts";
import { keepsNothing } from "../agent/progress.ts";
import { type AgentResult, runAgent } from "../agent/run-agent.ts";
import type { Tool } from "../agent/tool.ts";
import type { Settings } from "../config/settings.ts";
import type { BranchWriter } from "../git/branch-writer.ts";
import type { Clone } from "../git/clones.ts";
import type { Sha } from "../git/objects.ts";
import { ModelError, type ModelErrorKind, type Models } from "../model/model.ts";
import type { CommandResult } from "../run/command-result.ts";
import type { Image } from "../run/image.ts";
import type { Job, Order } from "../run/job.ts";
import type { Committed, Fault } from "../run/result.ts";
import { type SandboxChoice, SandboxError } from "../sandbox/sandbox.ts";
import type { Agent, CodingSession } from "./change/agent.ts";
import { type Capture, type CheckpointStore, progressIn } from "./checkpoint.ts";

/** What the operator has added: a coding agent in place of the built-in loop, and the tools of MCP servers. */
export type Extensions = {
  agent?: Agent;
  /** A server that fails is left out, and `warn` hears why. */
  openTools?(
    role: keyof Models,
    signal: AbortSignal,
    warn: (text: string) => void,
  ): Promise<{ tools: Tool[]; close(): Promise<unknown> }>;
};

/** All that a job may use. `signal` fires when the job is no longer wanted. */
export type JobContext = Omit<CodingSession, "progress"> &
  Extensions & {
    clone: Clone;
    sandbox: SandboxChoice;
    settings: Settings;
    /** Where the branch left its base. Without it, each commit counts as the base. */
    base?: Order["base"];
    /** The approved plan's own setup commands. */
    planSetup?: string[];
    /** Where the run stands, for a job that answers people. */
    status?: string;
    /** By address: those of the images that can be read. */
    readImages(urls: string[]): Promise<Map<string, Image>>;
    checkpoint: CheckpointStore;
    /** Tells people at once of something that may be holding the job up. */
    warn(text: string): void;
    patches: { save(id: string, patch: Buffer): Promise<void>; load(id: string): Promise<Buffer> };
    branch: BranchWriter;
    /** Reads the store, which can show a cancellation before `signal` fires. */
    isWanted(): Promise<boolean>;
    noteCommit(committed: Committed): Promise<void>;
    /** The commit that this job made before it was interrupted and started again. */
    notedCommit(): Promise<Sha | null>;
    /** Resolves once the branch's reads are sure to show all that has happened until now. */
    waitOutLag(): Promise<void>;
  };

/** Which model belongs in a job's context. */
export function roleOf({ kind }: Job): keyof Models {
  return kind === "plan" || kind === "suggest" || kind === "review" ? "planner" : "implementer";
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

/** It may pass, so the job starts again, and it is a fault only on the last start. */
export class TemporaryFault extends JobFault {}

/** An outside agent crashed, hung or is missing. `command` holds what it printed. */
export class AgentError extends JobFault {}

/** Null for an error that nobody foresaw. */
export function faultFrom(error: unknown): Fault | null {
  if (error instanceof JobFault) return { kind: "fault", message: error.message, command: error.command };
  const isForeseen = error instanceof ModelError || error instanceof SandboxError;
  return isForeseen ? { kind: "fault", message: error.message, command: null } : null;
}

type ConversationOptions = {
  /** With it, the work gets the operator's tools for that role. */
  role?: keyof Models;
  /** A model error of these kinds ends the conversation as if the model had given up. Any other is thrown. */
  givesUpOn?: ModelErrorKind[];
  /** With it, the conversation is saved after each reply and each step. */
  capture?: Capture;
};

/** A conversation of the built-in loop. */
export function converse<Outcome>(
  context: JobContext,
  work: (session: AgentSession, operators: Tool[]) => AgentWork<Outcome>,
  options: ConversationOptions = {},
): Promise<AgentResult<Outcome>> {
  return inSession(context, (session, operators) => runAgent(session, work(session, operators)), options);
}

export async function inSession<Outcome>(
  context: JobContext,
  use: (session: AgentSession, operators: Tool[]) => Promise<AgentResult<Outcome>>,
  { role, givesUpOn = [], capture }: ConversationOptions,
): Promise<AgentResult<Outcome>> {
  const { model, spend, transcribe, signal, timeLimitMs, checkpoint } = context;
  const progress = capture ? progressIn(checkpoint, capture) : keepsNothing;
  const session = { model, spend, transcribe, signal, timeLimitMs, progress };
  // Each call that is under way listens, and Node would take more than ten for a leak.
  setMaxListeners(0, signal);
  const operators = role && (await context.openTools?.(role, signal, context.warn));
  try {
    return await use(session, operators?.tools ?? []);
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof ModelError)) throw error;
    if (givesUpOn.includes(error.kind)) return { kind: "gave-up", reason: error.message };
    // Going on from here would only be refused again.
    if (error.kind === "refused") await checkpoint.save(null);
    throw error;
  } finally {
    await operators?.close();
  }
}
