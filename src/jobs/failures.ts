import { describeCommand } from "../agent/tools/run.ts";
import { type CommandResult, passed } from "../run/command-result.ts";
import type { Failure } from "../run/result.ts";
import { verbatim } from "./material.ts";

/** A failure as the model reads it, with the real output. */
export function failureReport(failure: Failure): string {
  switch (failure.kind) {
    case "commands":
      return failingCommands(failure.runs);
    case "findings":
      return failure.findings.map(({ message }) => message).join("\n");
    case "conflict":
      return `The change conflicts with newer commits in: ${failure.paths.join(", ")}.`;
    case "gave-up":
      return failure.reason;
  }
}

export function failingCommands(runs: CommandResult[]): string {
  const failing = runs.filter((run) => !passed(run)).slice(0, 4);
  return failing.map((run) => verbatim(`$ ${run.command}\n${describeCommand(run)}`)).join("\n\n");
}
