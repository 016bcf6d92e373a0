import { printable } from "../text/printable.ts";
import type { Secrets } from "../text/secrets.ts";
import { counted } from "../text/wording.ts";
import type { Diagnosis } from "./check.ts";

/** A finding under the name of its check, fit to be printed. */
export type ReportLine = { name: string } & Diagnosis;

const STATUS_WIDTH = 9;
const NAME_WIDTH = 15;

/** Findings quote GitHub, the model's provider and a repository's commands, none of which may drive the terminal. */
export function entryOf(name: string, finding: Diagnosis, secrets: Secrets): ReportLine {
  const safe = (text: string): string => secrets.redact(printable(text)).trim();
  const message = safe(finding.message);
  return "fix" in finding ? { name, ...finding, message, fix: safe(finding.fix) } : { name, ...finding, message };
}

export function isHealthy(entries: ReportLine[]): boolean {
  return entries.every(({ status }) => status !== "failed");
}

export function entryText(entry: ReportLine): string {
  const text = "fix" in entry ? `${entry.message}\nFix: ${entry.fix}` : entry.message;
  const indented = text.replaceAll("\n", "\n".padEnd(1 + STATUS_WIDTH + NAME_WIDTH));
  return `${entry.status.padEnd(STATUS_WIDTH)}${entry.name.padEnd(NAME_WIDTH)}${indented}`;
}

export function summaryText(entries: ReportLine[]): string {
  const count = (wanted: ReportLine["status"]): number => entries.filter(({ status }) => status === wanted).length;
  const parts = [
    count("failed") > 0 ? counted(count("failed"), "failure") : "No failures",
    count("warning") > 0 && counted(count("warning"), "warning"),
    count("skipped") > 0 && `${counted(count("skipped"), "check")} skipped`,
  ];
  return `${parts.filter(Boolean).join(", ")}.`;
}

export function reportJson(entries: ReportLine[]): string {
  return JSON.stringify({ ok: isHealthy(entries), checks: entries }, null, 2);
}
