import { type CommandResult, passed } from "../run/command-result.ts";
import type { FailedAttempt, Failure, Verified } from "../run/result.ts";
import { keepEnd, keepStart } from "../text/cut.ts";
import { code, fenced } from "../text/escape.ts";
import { failurePassages } from "../text/failure-passages.ts";
import { listed, short } from "../text/wording.ts";
import { bullets, folded, line, type Part, paragraphs, sentences } from "./markdown.ts";

/** What the app ran and saw: the commit, each command with its exit code and time, and the output. */
export function evidence(verified: Verified): Part[] {
  const { runs, flaky } = verified;
  const where = verified.change === null ? short(verified.commit) : `${short(verified.commit)} with this change`;
  const rows = runs.map((run) => {
    const result = flaky.includes(run.command) ? "exit code 0, but flaky: it failed the first time" : ending(run);
    return `${passed(run) ? "✅" : "❌"} ${command(run.command)}: ${result}, ${seconds(run.durationMs)}`;
  });
  const failedFirst = runs.toSorted((a, b) => Number(passed(a)) - Number(passed(b)));
  return [`The app ran, on a clean checkout of ${where}:`, bullets(rows, 100), ...failedFirst.map(output)];
}

export function command(text: string): string {
  return code(keepStart(text, 300));
}

/** A failure's output is shown; a pass's is folded. */
export function output(run: CommandResult): Part {
  const text = run.output.trimEnd();
  if (text === "") return null;
  const prompt = `$ ${keepStart(run.command, 300)}\n`;
  if (passed(run)) return folded("Output of a passing command", fenced(prompt + keepEnd(text, 1_500)));
  return fenced(prompt + excerpt(text, 10_000));
}

/** Compilers name the cause first, most test runners last, and some wherever it happens. */
function excerpt(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const [start, end] = [keepStart(text, maxBytes * 0.2), keepEnd(text, maxBytes * 0.4)];
  const between = text.slice(start.lastIndexOf("\n") + 1, text.length - end.length + end.indexOf("\n") + 1);
  return [start, failurePassages(between, maxBytes * 0.4), end].filter(Boolean).join("\n");
}

export function ending(run: CommandResult): string {
  if (run.timedOut) return "stopped at the time limit";
  return run.exitCode === null ? "killed" : `exit code ${run.exitCode}`;
}

function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}

export function failedCommands(runs: CommandResult[]): string {
  return listed(
    runs.filter((run) => !passed(run)).map((run) => `${command(run.command)} (${ending(run)})`),
    3,
  );
}

export function describeFailure(failure: Failure): string {
  switch (failure.kind) {
    case "commands":
      return `${failedCommands(failure.runs)} failed.`;
    case "findings":
      return sentences(...failure.findings.slice(0, 5).map(({ message }) => line(message)));
    case "conflict":
      return `The change conflicts with newer commits in ${listed(failure.paths.map(code))}.`;
    case "gave-up":
      return line(failure.reason);
  }
}

/** Each failed attempt: what the app found, and what the model said of it. */
export function attemptHistory(failed: FailedAttempt[]): Part[] {
  let number = 0;
  return failed.flatMap(({ change, failure, overtaken }) => [
    `**${overtaken ? "Overtaken by a newer commit" : `Attempt ${++number}`}.** ${describeFailure(failure)}`,
    modelsAccount(change.summary, 1_500),
  ]);
}

export function modelsAccount(summary: string, maxBytes: number): Part {
  return summary.trim() !== "" && `> The model: ${paragraphs(summary, maxBytes).replaceAll("\n", "\n> ")}`;
}

/** The last attempt's real output and its diff. */
export function lastAttempt(failed: FailedAttempt[]): Part[] {
  const last = failed.at(-1);
  if (!last) return [];
  const runs = last.failure.kind === "commands" ? last.failure.runs.filter((run) => !passed(run)) : [];
  const { diff } = last.change;
  return [
    ...runs.slice(0, 3).map(output),
    diff !== "" && folded("The last attempt's diff, which was not committed", fenced(diff, "diff")),
  ];
}
