import { html } from "hono/html";
import { subjectOf, type TimedEntry } from "../../agent/transcript.ts";
import { reportJob } from "../../render/runs/report.ts";
import { isBackground } from "../../run/keys.ts";
import type { Result } from "../../run/result.ts";
import type { PastStart, RunHistory } from "../../run/run.ts";
import { tokensOf } from "../../run/usage.ts";
import { keepEnd, keepStart } from "../../text/cut.ts";
import { counted, money } from "../../text/wording.ts";
import type { Html } from "../html.ts";
import { compact, duration, folded, type Look, output } from "./markup.ts";

const MAX_ROWS = 100;
/** A longer pause between jobs is a person's, and would leave no room for the bars. */
const LONGEST_GAP_MS = 2_000;
const ENTRY_BYTES = 6_000;

/** A start, as pages show it. Its `number` is the one that `planfirst runs` gives it. */
export type ShownJob = PastStart & { number: number; outcome: string; isRunning: boolean; ms: number };

export function shownJobs(history: RunHistory, now: number): ShownJob[] {
  return history.starts.map((start) => {
    const { number, outcome } = reportJob(history, start);
    const isRunning = !start.ending && outcome === "running";
    return {
      ...start,
      title: titleOf(start, history.results),
      number,
      outcome,
      isRunning,
      ms: (start.ending?.at ?? (isRunning ? now : start.beganAt)) - start.beganAt,
    };
  });
}

/** Verifications and commits all have one title, which says nothing of their task. */
function titleOf({ key, title }: PastStart, results: Result[]): string {
  const patch = results.flatMap((result) => (result.key === key && "change" in result && result.change) || [])[0];
  const change = results.find((result) => result.kind === "changed" && result.patch.id === patch);
  return change?.kind === "changed" && change.taskId ? `${title} (${change.taskId})` : title;
}

export function lookOf({ isRunning, outcome }: ShownJob): Look {
  if (isRunning) return "busy";
  if (/^(failed|gave up|fault|error|refused)/.test(outcome)) return "bad";
  return outcome === "passed" || outcome.startsWith("landed") ? "good" : "soft";
}

/** `path` leads to the run's page. */
export function timeline(all: ShownJob[], path: string): Html {
  const jobs = all.filter(({ key }) => !isBackground(key)).slice(-MAX_ROWS);
  let [skipped, end] = [jobs[0]?.beganAt ?? 0, 0];
  const bars = jobs.map((job) => {
    skipped += Math.max(0, job.beganAt - skipped - end - LONGEST_GAP_MS);
    end = Math.max(end, job.beganAt - skipped + job.ms);
    return { job, from: job.beganAt - skipped };
  });
  const share = (ms: number): string => `${Math.min(99.4, Math.max(0.6, (100 * ms) / Math.max(1, end))).toFixed(1)}%`;
  const rows = bars.map(({ job, from }) => {
    const { number, title, outcome, usage, ms } = job;
    return html`<tr id="job-${number}"><td class="wide"><a href="${path}/jobs/${number}">${title}</a> <span class="soft">${keepStart(outcome, 120)}</span></td>
<td class="bar ${lookOf(job)}"><svg aria-hidden="true"><rect x="${share(from)}" width="${share(ms)}" height="100%" rx="2"/></svg></td>
<td class="figure">${duration(ms)}</td>
<td class="figure">${tokensOf(usage) > 0 && html`${compact(tokensOf(usage))} <span class="soft">tokens</span>`}</td>
<td class="figure">${usage.dollars !== undefined && `~${money(usage.dollars)}`}</td></tr>`;
  });
  const earlier = (jobs[0]?.number ?? 1) - 1;
  return html`<table><thead><tr><th>Job</th><th>When, without waits for people</th><th class="figure">Time</th><th class="figure">Used</th><th class="figure">Est. cost</th></tr></thead>
<tbody>${rows}</tbody></table>${earlier > 0 && html`<p class="soft"><a href="${path}/jobs/${earlier}">${counted(earlier, "earlier job")}</a></p>`}`;
}

/** Before the entries are cleaned and drawn, since one can be a whole file. */
export function shortened(entry: TimedEntry): TimedEntry {
  if (Buffer.byteLength(entry.text) <= ENTRY_BYTES) return entry;
  return {
    ...entry,
    text: `${keepStart(entry.text, ENTRY_BYTES / 2)}\n[cut]\n${keepEnd(entry.text, ENTRY_BYTES / 2)}`,
  };
}

const speakers = { system: "Instructions", user: "Told", reply: "Said", result: "Result", note: "Note" };

export function agentSteps({ number }: ShownJob, entries: TimedEntry[]): Html {
  const items = entries.flatMap((entry) => {
    const { kind, tool, helper, text, at, position } = entry;
    if (kind !== "call" && text.trim() === "") return [];
    const line =
      kind === "call"
        ? html`<strong>${tool}</strong> <code>${keepStart(subjectOf(entry), 200)}</code>`
        : html`<span class="soft">${speakers[kind]}: ${keepStart(text.trimStart().replace(/\s+/g, " "), 200)}</span>`;
    const iso = new Date(at).toISOString();
    return html`<li id="entry-${number}-${position}"><time class="soft" datetime="${iso}" title="UTC">${iso.slice(11, 19)}</time>${folded(html`${helper && html`<span class="soft">Helper ${helper} · </span>`}${line}`, output(text))}</li>`;
  });
  return html`<ol class="steps">${items}</ol>`;
}
