import { ModelError } from "../model/model.ts";
import type { CommandResult } from "../run/command-result.ts";
import type { Fault } from "../run/result.ts";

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
  return error instanceof ModelError ? { kind: "fault", message: error.message, command: null } : null;
}
