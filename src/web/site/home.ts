import { html } from "hono/html";
import type { AppFacts } from "../../github/app-facts.ts";
import type { Backlog } from "../../store/store.ts";
import { counted } from "../../text/wording.ts";
import type { Html } from "../html.ts";
import type { Page } from "./layout.ts";
import { ago, facts, type Look, state } from "./markup.ts";

export type Finding = { name: string; status: "ok" | "skipped" | "warning" | "failed"; message: string; fix?: string };

/** What the operator sees of the server. Whatever is null is not known yet. */
export type ServerFacts = {
  app: AppFacts | null;
  models: { planner: string; implementer: string };
  sandbox: { name: string; confines: boolean } | "missing" | null;
  /** 0 if none has come. */
  lastWebhookAt: number;
  backlog: Backlog;
  workers: number;
  canSignIn: boolean;
  doctor: { at: number; findings: Finding[] } | null;
};

const findingLooks: Record<Finding["status"], Look> = { ok: "good", skipped: "soft", warning: "warn", failed: "bad" };

export function operatorsHome(server: ServerFacts, now: number): Page {
  const { app, models, sandbox, lastWebhookAt, backlog, workers, canSignIn, doctor } = server;
  const silence = html`${state("warn", "None has arrived.")} Installing the App sends one. If it is installed, GitHub cannot reach the webhook address: see the findings below.`;
  const modelNames =
    models.planner === models.implementer
      ? html`<code>${models.planner}</code>`
      : html`<code>${models.planner}</code> plans, <code>${models.implementer}</code> implements`;
  const queue = `${counted(backlog.runningJobs, "job")} running and ${backlog.waitingJobs} waiting, with ${counted(workers, "worker")} on this server. ${counted(backlog.issues, "issue")} to look at.`;
  return {
    title: "Server",
    parts: {
      head: html`<h1>planfirst is running</h1>`,
      app: html`<section><h2>GitHub App</h2>${facts({
        ...(app ? appFacts(app) : { App: "GitHub has not answered yet." }),
        "Last webhook": lastWebhookAt > 0 ? ago(lastWebhookAt, now) : silence,
        "Sign-in": canSignIn
          ? "Maintainers can sign in with GitHub."
          : "Off. It needs GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET.",
      })}${app && html`<p><a class="button" href="${app.installUrl}">Install on GitHub</a></p>`}</section>`,
      server: html`<section><h2>Server</h2>${facts({
        Model: modelNames,
        Sandbox: describeSandbox(sandbox),
        Queue: queue,
        Runs: html`<a href="runs">${counted(backlog.liveRuns, "open run")}</a>`,
      })}</section>`,
      doctor: html`<section><h2>Doctor</h2>${doctor ? findings(doctor.findings, ago(doctor.at, now)) : html`<p>Checking…</p>`}</section>`,
    },
  };
}

export function appFacts({ name, id, owner, webhookUrl }: AppFacts): Record<string, Html | string> {
  return {
    Name: `${name} (App ${id})`,
    Owner: owner,
    "Webhook address": webhookUrl ? html`<code>${webhookUrl}</code>` : "None",
  };
}

function describeSandbox(sandbox: ServerFacts["sandbox"]): Html | string {
  if (!sandbox) return "Being tested";
  if (sandbox === "missing") return state("bad", "None, so plans are written but not implemented");
  return sandbox.confines ? sandbox.name : state("warn", "Off: commands run unconfined");
}

function findings(all: Finding[], when: Html): Html {
  const worstFirst = ["failed", "warning", "skipped", "ok"].flatMap((wanted) =>
    all.filter(({ status }) => status === wanted),
  );
  const rows = worstFirst.map(
    ({ name, status, message, fix }) =>
      html`<tr><td>${state(findingLooks[status], name)}</td><td class="wide">${message}${fix && html`<div class="soft">Fix: ${fix}</div>`}</td></tr>`,
  );
  return html`<table class="findings"><tbody>${rows}</tbody></table>
<form method="post" action="operator/doctor"><p class="row"><button class="quiet">Check again</button><span class="soft">Checked ${when}. A check calls the model, and any outside agent.</span></p></form>`;
}
