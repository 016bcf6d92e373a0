import type { TranscriptEntry } from "../../agent/transcript.ts";
import type { Usage } from "../../run/usage.ts";
import { figure } from "../../text/wording.ts";
import { describeUsage } from "../status-comment.ts";
import { indented } from "../terminal.ts";
import type { JobReport, JobTranscript, RunReport, RunSummary } from "./report.ts";

const MAX_LINE_CHARS = 200;

/** Spells out what a terminal would obey. JSON stays valid, and means the same. */
export function forTerminal(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function printList(runs: RunSummary[]): string {
  if (runs.length === 0) return "There are no runs yet.";
  const rows = runs.map(({ id, state, pull, tokens, startedAt, title }) => [
    id,
    state,
    pull === null ? "-" : `#${pull}`,
    total(tokens),
    time(startedAt),
    oneLine(title ?? "", 60),
  ]);
  return table([["RUN", "STATE", "PR", "TOKENS", "STARTED (UTC)", "ISSUE"], ...rows]);
}

export function printRun(run: RunReport): string {
  const facts = [
    ["State", run.state],
    ["Started", `${time(run.startedAt)} UTC`],
    ["Branch", run.branch ?? "-"],
    ["Pull request", run.pull === null ? "-" : `#${run.pull}`],
    ["Used", describeUsage({ ...run.tokens, dollars: run.dollars })],
  ];
  const people = run.people.map(
    ({ by, did, text }) => `  ${by ?? "Someone"} ${did}${text ? `: ${oneLine(text)}` : ""}`,
  );
  const header = ["JOB", "WHAT", "STARTED (UTC)", "TIME", "TOKENS", "CACHED", "OUTCOME"];
  return [
    `${run.id} ${oneLine(run.title ?? "")}`.trim(),
    table(facts),
    ...(people.length > 0 ? [["People", ...people].join("\n")] : []),
    run.jobs.length > 0 ? table([header, ...run.jobs.map(jobRow)]) : "No job is on record.",
  ].join("\n\n");
}

function jobRow({ number, title, startedAt, seconds, tokens, outcome }: JobReport): string[] {
  const took = seconds === null ? "-" : `${seconds.toFixed(1)}s`;
  return [String(number), title, time(startedAt), took, total(tokens), figure(tokens.cached), oneLine(outcome)];
}

export function printTranscripts(jobs: JobTranscript[]): string {
  const parts = jobs.flatMap(({ number, title, tokens, dollars, transcript, outcome }) => [
    `=== Job ${number}: ${title}. ${describeUsage({ ...tokens, dollars })}`,
    ...transcript.map(printEntry),
    `--- outcome\n${indented(outcome, "    ")}`,
  ]);
  return parts.join("\n\n");
}

function printEntry({ kind, tool, helper, text }: TranscriptEntry): string {
  const heading = ["---", helper && `helper ${helper}:`, kind, tool && oneLine(tool)].filter(Boolean).join(" ");
  return text === "" ? heading : `${heading}\n${indented(text, "    ")}`;
}

function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, at) => rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  const line = (row: string[]): string => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}

function oneLine(text: string, most = MAX_LINE_CHARS): string {
  const characters = [...text.replace(/\s+/g, " ").trim()];
  return characters.slice(0, most).join("") + (characters.length > most ? "…" : "");
}

function total({ input, output }: Usage): string {
  return figure(input + output);
}

function time(iso: string): string {
  return iso.slice(0, 19).replace("T", " ");
}
