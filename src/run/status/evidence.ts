import { keepEnd, keepStart } from "../../text/cut.ts";
import { excerpt } from "../../text/failure-passages.ts";
import {
  type Block,
  code,
  codeBlock,
  list,
  type PlainBlock,
  paragraphs,
  quote,
  sentences,
  series,
  strong,
  type Text,
  t,
} from "../../text/rich-text.ts";
import { short } from "../../text/wording.ts";
import { type CommandResult, passed } from "../command-result.ts";
import type { FailedAttempt, Failure, Verified } from "../result.ts";

/** What the app ran and saw: the commit, each command with its exit code and time, and the output. */
export function evidence({ runs, flaky, change, commit }: Verified): Block[] {
  const rows = runs.map((run) => {
    const result = flaky.includes(run.command) ? "exit code 0, but flaky: it failed the first time" : exitOf(run);
    return t`${passed(run) ? "✅" : "❌"} ${command(run.command)}: ${result}, ${(run.durationMs / 1000).toFixed(1)} s`;
  });
  return [
    ...paragraphs(t`The app ran, on a clean checkout of ${short(commit)}${change !== null && t` with this change`}:`),
    ...list(rows, 100),
    ...failingOutput(runs),
    ...runs.filter(passed).flatMap(foldedOutput),
  ];
}

export function command(text: string): Text {
  return code(keepStart(text, 300));
}

export function exitOf(run: CommandResult): string {
  if (run.timedOut) return "stopped at the time limit";
  return run.exitCode === null ? "killed" : `exit code ${run.exitCode}`;
}

export function failedCommands(runs: CommandResult[]): Text {
  const failed = runs.filter((run) => !passed(run));
  return series(
    failed.map((run) => t`${command(run.command)} (${exitOf(run)})`),
    3,
  );
}

export function failingOutput(runs: CommandResult[] = []): PlainBlock[] {
  return runs.filter((run) => !passed(run)).flatMap((run) => output(run, (text) => excerpt(text, 10_000)));
}

function foldedOutput(run: CommandResult): Block[] {
  const blocks = output(run, (text) => keepEnd(text, 1_500));
  return blocks.length > 0 ? [{ kind: "folded", title: t`Output of ${command(run.command)}`, blocks }] : [];
}

function output(run: CommandResult, shorten: (text: string) => string): PlainBlock[] {
  const text = run.output.trimEnd();
  return text === "" ? [] : [codeBlock(`$ ${keepStart(run.command, 300)}\n${shorten(text)}`)];
}

export function describeFailure(failure: Failure): Text {
  switch (failure.kind) {
    case "commands":
      return t`${failedCommands(failure.runs)} failed.`;
    case "findings":
    case "doubts":
      return sentences(...failure.findings.slice(0, 5).map(({ message }) => quote(message)));
    case "conflict":
      return t`The change conflicts with newer commits in ${series(failure.paths.map(code))}.`;
    case "gave-up":
      return quote(failure.reason);
  }
}

/** Each failed attempt: what the app found, and what the model said of it. */
export function attemptHistory(failed: FailedAttempt[]): Block[] {
  let number = 0;
  const titleOf = ({ failure, overtaken }: FailedAttempt): string =>
    overtaken ? "Overtaken by a newer commit." : failure.kind === "doubts" ? "Sent back once." : `Attempt ${++number}.`;
  return failed.flatMap((attempt) => [
    ...paragraphs(t`${strong(titleOf(attempt))} ${describeFailure(attempt.failure)}`),
    ...modelsAccount(attempt.change.summary, 1_500),
  ]);
}

export function modelsAccount(summary: string, maxBytes: number): Block[] {
  return summary.trim() === "" ? [] : [{ kind: "account", text: keepStart(summary, maxBytes) }];
}

/** The last attempt's real output, and its diff. */
export function lastAttempt(failed: FailedAttempt[]): Block[] {
  const last = failed.at(-1);
  if (!last) return [];
  const outputs = last.failure.kind === "commands" ? failingOutput(last.failure.runs).slice(0, 3) : [];
  const { diff } = last.change;
  const title = t`The last attempt's diff, which was not committed`;
  return diff === "" ? outputs : [...outputs, { kind: "folded", title, blocks: [codeBlock(diff, "diff")] }];
}

/** The last diff, with the latest output that there is. `before` is what had failed when the attempts began. */
export function latestFailure(failed: FailedAttempt[], before: Verified | undefined): Block[] {
  if (failed.at(-1)?.failure.kind === "commands") return lastAttempt(failed);
  const earlier = failed.map(({ failure }) => failure).findLast((failure) => failure.kind === "commands");
  return [...failingOutput((earlier ?? before)?.runs), ...lastAttempt(failed)];
}
