import type { ToolCall } from "../model/model.ts";
import { passed } from "../run/command-result.ts";
import type { Job } from "../run/job.ts";
import type { Outcome } from "../run/result.ts";
import { exitOf } from "../run/status/evidence.ts";
import type { Status } from "../run/status.ts";
import { keepStart } from "../text/cut.ts";
import { oneLine } from "../text/printable.ts";
import { counted } from "../text/wording.ts";
import type { Terminal } from "./terminal.ts";

const MAX_LINE_BYTES = 160;

/** Each tool's verb, and the argument that says what it is used on. */
const actions = new Map<string, [string, string?]>([
  ["list_files", ["list", "path"]],
  ["read_file", ["read", "path"]],
  ["search", ["search", "pattern"]],
  ["run", ["run", "command"]],
  ["write_file", ["write", "path"]],
  ["edit_file", ["edit", "path"]],
  ["explore", ["explore", "question"]],
  ["remember", ["note", "note"]],
  ["ask_user", ["ask"]],
  ["submit_plan", ["submit the plan"]],
  ["finish_task", ["finish:", "summary"]],
  ["submit_review", ["submit the review"]],
  ["submit_summary", ["submit the summary"]],
]);

/** Whatever the text holds, it stays one short line, and cannot pass for another. */
export function progressLine(label: string, text: string): string {
  return `  ${label}  ${keepStart(oneLine(text), MAX_LINE_BYTES)}`;
}

/** Says each step's state whenever it has changed, in the words of its check on GitHub. */
export function announcer(terminal: Terminal): (status: Status | null) => void {
  const said = new Map<string, string>();
  return (status) => {
    for (const { kind, id, state, label } of status?.steps ?? []) {
      const isNews = said.get(id) !== label && state !== "paused" && (kind === "task" || state !== "waiting");
      if (isNews) terminal.say(`${id}: ${label}`);
      said.set(id, label);
    }
  };
}

export function describeCall({ name, input }: ToolCall): string {
  const [verb, argument] = actions.get(name) ?? [name];
  const value = argument && input?.[argument];
  return typeof value === "string" ? `${verb} ${value}` : verb;
}

/** What the app itself saw of a job, as opposed to what the model said. */
export function describeResult(job: Job, outcome: Outcome): string[] {
  switch (outcome.kind) {
    case "changed":
      return [
        outcome.gaveUp ?? `changed ${counted(outcome.lines, "line")} in ${counted(outcome.paths.length, "file")}`,
        ...outcome.findings.map(({ message }) => message),
      ];
    case "verified":
      return outcome.runs.map((run) => {
        if (outcome.flaky.includes(run.command)) return `flaky: ${run.command}`;
        return `${passed(run) ? "passed" : `failed, ${exitOf(run)}`}: ${run.command}`;
      });
    case "fault":
      // The planner's fault ends its command, which then gives the whole message.
      return job.kind === "plan" ? [] : [`stopped: ${outcome.message}`];
    default:
      return [];
  }
}
