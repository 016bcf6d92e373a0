import { html } from "hono/html";
import { z } from "zod";
import { pagePath, urgencies } from "../../run/overview.ts";
import type { ListedRun, Totals } from "../../store/overviews.ts";
import { counted, figure, money } from "../../text/wording.ts";
import type { Html } from "../html.ts";
import type { Page } from "./layout.ts";
import { ago, compact, duration, facts, runState } from "./markup.ts";

export const RUNS_PER_PAGE = 25;

const shown = {
  all: "All runs",
  waiting: "Need a person",
  ready: "Ready for review",
  working: "At work",
  ended: "Ended",
};
const periods = { "7": "Last 7 days", "30": "Last 30 days", "90": "Last 90 days", all: "All time" };

/** A value that makes no sense counts as none. */
export type ListQuery = z.infer<typeof listQuerySchema>;
export const listQuerySchema = z.object({
  q: z
    .string()
    .transform((text) => text.slice(0, 200))
    .catch(""),
  show: z.enum(["all", "waiting", "ready", "working", "ended"]).catch("all"),
  days: z.enum(["7", "30", "90", "all"]).catch("30"),
  page: z.coerce.number().int().min(1).max(1_000_000).catch(1),
});

export function urgencyOf({ show }: ListQuery): number | undefined {
  return show === "all" ? undefined : urgencies[show];
}

export function sinceOf({ days }: ListQuery, now: number): number {
  return days === "all" ? 0 : now - Number(days) * 86_400_000;
}

/** `runs` holds one more than a page if there is another. */
export function runList(query: ListQuery, runs: ListedRun[], totals: Totals, now: number): Page {
  const pageLink = (page: number, rel: string, label: string): Html =>
    html`<a rel="${rel}" href="runs?${new URLSearchParams({ ...query, page: String(page) }).toString()}">${label}</a>`;
  const isFiltered = query.q !== "" || query.show !== "all" || query.page > 1;
  const none = isFiltered
    ? "No run matches."
    : "There are no runs yet in the repositories that you maintain. Label an issue to start one.";
  return {
    title: "Runs",
    parts: {
      filter: html`<h1>Runs</h1><form action="runs" role="search"><p class="row filter">
<input type="search" name="q" value="${query.q}" placeholder="Repository, title or #number" aria-label="Filter">
${select("show", "State", shown, query.show)}${select("days", "Period of the totals", periods, query.days)}
<button class="quiet">Apply</button></p></form>`,
      totals: html`<section aria-label="Totals"><p class="soft">${periods[query.days]}: ${counted(totals.runs, "run")} began</p>${totalFacts(totals)}</section>`,
      runs: html`<section aria-label="Runs">${runs.length === 0 ? html`<p>${none}</p>` : table(runs.slice(0, RUNS_PER_PAGE), now)}</section>`,
      paging:
        (query.page > 1 || runs.length > RUNS_PER_PAGE) &&
        html`<nav class="row" aria-label="Pages">${query.page > 1 && pageLink(query.page - 1, "prev", "Previous")}
<span class="soft">Page ${query.page}</span>${runs.length > RUNS_PER_PAGE && pageLink(query.page + 1, "next", "Next")}</nav>`,
    },
  };
}

function select(name: string, label: string, options: Record<string, string>, chosen: string): Html {
  const option = ([value, words]: [string, string]): Html =>
    html`<option value="${value}"${value === chosen && " selected"}>${words}</option>`;
  return html`<select name="${name}" aria-label="${label}">${Object.entries(options).map(option)}</select>`;
}

function totalFacts({
  approved,
  merged,
  closed,
  tasks,
  firstAttempts,
  jobMs,
  tokens,
  dollars,
  unpriced,
}: Totals): Html {
  const aside = (words: string): Html => html`<span class="soft">${words}</span>`;
  const cost = html`${money(dollars)} ${unpriced > 0 && aside(`without ${counted(unpriced, "unpriced run")}`)}`;
  return facts(
    {
      "Plans approved": figure(approved),
      Merged: figure(merged),
      Closed: figure(closed),
      "Green first time": html`${figure(firstAttempts)} ${aside(`of ${counted(tasks, "task")}`)}`,
      "Time in jobs": duration(jobMs),
      Tokens: compact(tokens),
      ...(dollars > 0 && { "Estimated cost": cost }),
    },
    "totals",
  );
}

function table(runs: ListedRun[], now: number): Html {
  const row = (run: ListedRun): Html => html`<tr id="run-${run.repositoryId}-${run.issue}-${run.run}">
<td class="wide"><a href="${pagePath(run)}"><strong>${run.title || "Untitled"}</strong></a>
<div class="soft">${run.repository}#${run.issue}${run.run > 1 && `, run ${run.run}`}${run.state !== "ended" && run.headline && ` · ${run.headline}`}</div></td>
<td>${runState(run)}</td>
<td class="figure">${compact(run.tokens)} <span class="soft">tokens</span></td>
<td class="figure">${run.dollars !== null && `~${money(run.dollars)}`}</td>
<td class="figure soft">${ago(run.startedAt, now)}</td></tr>`;
  return html`<table><thead><tr><th>Issue</th><th>State</th><th class="figure">Used</th><th class="figure">Est. cost</th><th class="figure">Began</th></tr></thead>
<tbody>${runs.map(row)}</tbody></table>`;
}
