import { structuredPatch } from "diff";
import { html } from "hono/html";
import type { TimedEntry } from "../../agent/transcript.ts";
import { parsePlanBytes } from "../../plan/parse-plan.ts";
import { describeActivity, jobTitle } from "../../render/jobs.ts";
import { describeUsage } from "../../render/status-comment.ts";
import { isBackground } from "../../run/keys.ts";
import { pagePath, urgencies } from "../../run/overview.ts";
import type { PlanVersion, RunHistory } from "../../run/run.ts";
import { describeBlocker } from "../../run/status/blockers.ts";
import { describeSpent } from "../../run/status/progress.ts";
import { tokensOf } from "../../run/usage.ts";
import type { ListedRun } from "../../store/overviews.ts";
import type { Optional } from "../../text/rich-text.ts";
import { short } from "../../text/wording.ts";
import type { Html } from "../html.ts";
import { stepSections } from "./attempts.ts";
import { agentSteps, lookOf, type ShownJob, timeline } from "./jobs.ts";
import type { Page } from "./layout.ts";
import { ago, blocks, diff, duration, folded, prose, runState, state, text } from "./markup.ts";
import { taskGraph } from "./task-graph.ts";

/** `root` leads to this site's, and `github` is the origin of GitHub's pages. */
export type RunContext = { run: ListedRun; root: string; github: string; now: number };

/** `latest` is the end of each running job's transcript, by the job's number. */
export type RunData = {
  history: RunHistory;
  jobs: ShownJob[];
  plans: PlanVersion[];
  latest: Record<number, TimedEntry[]>;
};

const MAX_VERSIONS = 10;
/** Comparing takes quadratic time. */
const MAX_CHANGED_LINES = 1_000;

export function runPage(context: RunContext, data: RunData): Page {
  const { run, root, now } = context;
  const { history, jobs, plans } = data;
  const { status, intent, results, usage } = history;
  const path = root + pagePath(run);
  const planText = plans.at(-1)?.text ?? intent?.approval?.planText;
  const plan = intent?.approval?.plan ?? (planText ? parsePlanBytes(Buffer.from(planText)).plan : null);
  const steps = status?.steps ?? [];
  return {
    title: `${run.headline || "Run"}: ${run.title}`,
    parts: {
      head: html`${trail(context)}<h1>${run.title}</h1>
<p class="row">${runState(run)}<span class="soft">Began ${ago(run.startedAt, now)}${intent && `, by ${intent.request.by}`}</span>
${tokensOf(usage) > 0 && html`<span class="soft">${describeUsage(usage)}</span>`}</p>`,
      status: standing(context, history),
      now: atWork(data, path),
      tasks: plan && html`<section><h2>Tasks</h2>${taskGraph(plan.tasks, steps)}</section>`,
      ...stepSections(steps, results, jobs, path),
      summary: status?.summary && html`<section>${folded(html`<h2>Summary</h2>`, blocks(status.summary))}</section>`,
      plan: planText ? planSection(planText, plans, run, now) : null,
      timeline: jobs.length > 0 && html`<section><h2>Timeline</h2>${timeline(jobs, path)}</section>`,
    },
  };
}

function trail({ run: { repository, issue, pull, run }, github }: RunContext): Html {
  const at = `${github}/${repository}`;
  return html`<p class="soft">${repository} · <a href="${at}/issues/${issue}">Issue #${issue}</a>${pull !== null && html` · <a href="${at}/pull/${pull}">Pull request #${pull}</a>`}${run > 1 && ` · Run ${run}`}</p>`;
}

/** Where the run stands, and the one place on GitHub where a person moves it on. */
function standing({ run, github }: RunContext, { status }: RunHistory): Optional<Html> {
  if (!status) return null;
  const thread = `${github}/${run.repository}/${run.pull === null ? `issues/${run.issue}` : `pull/${run.pull}`}`;
  const moves: Partial<Record<ListedRun["state"], [label: string, url: string]>> = {
    asking: ["Answer on GitHub", thread],
    in_review: ["Review the plan on GitHub", `${thread}/files`],
    blocked: ["Decide on GitHub", thread],
    stopped: ["Resume on GitHub", thread],
    done: ["Review the code on GitHub", `${thread}/files`],
  };
  const move = moves[run.state] ?? (status.blockers.length > 0 ? moves.blocked : undefined);
  return html`<section class="${(run.urgency === urgencies.waiting || status.blockers.length > 0) && "needs-person"}"><h2>${status.title}</h2>
${blocks([...status.intro, ...status.blockers.flatMap(describeBlocker), ...status.notes])}
${move && html`<p><a class="button" href="${move[1]}">${move[0]}</a></p>`}</section>`;
}

function atWork({ history, jobs, latest }: RunData, path: string): Optional<Html> {
  const running = jobs.filter(({ isRunning, key }) => isRunning && !isBackground(key));
  const waiting = history.wanted.filter(({ key }) => !isBackground(key) && !running.some((job) => job.key === key));
  if (running.length + waiting.length === 0) return null;
  const each = running.map((job) => {
    const entries = latest[job.number] ?? [];
    return html`<div id="running-${job.number}"><p class="row"><a href="${path}/jobs/${job.number}"><strong>${job.title}</strong></a>
<span>${text(describeActivity(entries))}</span><span class="soft">${spending(job)}</span></p>${agentSteps(
      job,
      entries.filter(({ kind }) => kind !== "system"),
    )}</div>`;
  });
  return html`<section><h2>At work now</h2><div>${each}</div>${waiting.map((job) => html`<p>${jobTitle(job)} <span class="soft">waits to start</span></p>`)}</section>`;
}

function spending({ ms, usage }: ShownJob): string {
  return tokensOf(usage) > 0 ? `${duration(ms)} · ${describeSpent(usage)}` : duration(ms);
}

function planSection(current: string, plans: PlanVersion[], run: ListedRun, now: number): Html {
  const changes = plans.map(({ text: after, commit, at }, index) => {
    const before = plans[index - 1]?.text;
    if (before === undefined || index < plans.length - MAX_VERSIONS) return null;
    const hunks = structuredPatch("", "", before, after, "", "", {
      context: 2,
      maxEditLength: MAX_CHANGED_LINES,
    })?.hunks;
    const patch = hunks?.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines]).join("\n");
    const title = html`What changed in version ${index + 1} <span class="soft">${short(commit)}, ${ago(at, now)}</span>`;
    return html`<div id="version-${index + 1}">${folded(title, diff(patch ?? "@@ Nearly all of it."), index === plans.length - 1)}</div>`;
  });
  const title = html`<h2>Plan</h2> <span class="soft">${plans.length > 1 && `version ${plans.length}`}</span>`;
  return html`<section>${folded(title, html`<div>${changes.toReversed()}</div>${prose(current)}`, !run.approved)}</section>`;
}

/** One job's transcript, from its end backwards. */
export function jobPage(
  context: RunContext,
  jobs: ShownJob[],
  job: ShownJob,
  entries: TimedEntry[],
  isEnd: boolean,
): Page {
  const path = context.root + pagePath(context.run);
  const first = entries[0]?.position ?? 0;
  const neighbour = (other: ShownJob | undefined, label: string): Optional<Html> =>
    other && html`<a href="${path}/jobs/${other.number}">${label}: ${other.title}</a>`;
  const none = "There are no steps. Only jobs that call a model have them, and they are kept for 30 days.";
  return {
    title: `${job.title}: ${context.run.title}`,
    parts: {
      head: html`${trail(context)}<h1><a href="${path}">${context.run.title}</a>: ${job.title}</h1>
<p class="row">${state(lookOf(job), job.outcome)}<span class="soft">Began ${ago(job.beganAt, context.now)} · ${spending(job)}</span></p>`,
      steps: html`<section aria-label="The agent's steps">${first > 0 && html`<p><a rel="prev" href="?before=${first}">Earlier steps</a></p>`}
${entries.length > 0 ? agentSteps(job, entries) : html`<p>${none}</p>`}
${!isEnd && html`<p><a href="${path}/jobs/${job.number}">Latest steps</a></p>`}</section>`,
      paging: html`<nav class="row" aria-label="Jobs">${neighbour(jobs[job.number - 2], "Before")}${neighbour(jobs[job.number], "After")}</nav>`,
    },
  };
}
