import { html } from "hono/html";
import { defaultSettings } from "../../config/repository-settings.ts";
import type { AppFacts } from "../../github/app-facts.ts";
import { type Html, pagesWith } from "../html.ts";
import { appFacts } from "../site/home.ts";
import { facts } from "../site/markup.ts";
import type { Handover } from "./app-step.ts";

/** GitHub takes a manifest only from a form that the browser posts. */
export function handoverPage({ action, manifest, organisation }: Handover): Html {
  const permissions = Object.entries(manifest.default_permissions);
  const levels = [...new Set(permissions.map(([, level]) => level))].map((level) => {
    const names = permissions.filter(([, each]) => each === level).map(([name]) => name.replaceAll("_", " "));
    return html`<dt>May ${level}</dt><dd>${names.join(", ")}</dd>`;
  });
  const fields = html`<input type="hidden" name="manifest" value="${JSON.stringify(manifest)}">`;
  return layout(
    "Create the App on GitHub",
    html`<p>Be signed in to ${new URL(action).host} in this browser. There you can change the name, and you are then sent
back here.</p>
<section aria-labelledby="name">
<h2 id="name">${manifest.name}</h2>
<dl>
<dt>Owner</dt><dd>${organisation || "Your personal account"}</dd>
<dt>Can be installed by</dt><dd>${manifest.public ? "Any account" : "Its owner alone"}</dd>
<dt>Webhook URL</dt><dd><code>${manifest.hook_attributes.url}</code></dd>
${levels}
</dl>
${form(action, fields, button("Continue to GitHub", "Opening GitHub…"))}
</section>
<p><a href="./">Back to setup</a></p>`,
  );
}

export function donePage(app: AppFacts, command: string): Html {
  return layout(
    "Setup is complete",
    html`<p id="health" role="status">planfirst is starting.</p>
<section aria-labelledby="install">
<h2 id="install">1. Install the App</h2>
<p>Choose the repositories that it may work on.</p>
${aboutApp(app)}
<a class="button" href="${app.installUrl}" target="_blank" rel="noreferrer">Install on GitHub</a>
</section>
<section aria-labelledby="label">
<h2 id="label">2. Label an issue</h2>
<p>Give an issue the label <code class="label">${defaultSettings.label}</code>, creating the label if need be. A draft pull request
opens with a plan. Comment on it to change the plan, and approve it to have it implemented.</p>
</section>
<section aria-labelledby="watch">
<h2 id="watch">3. Watch it work</h2>
<p><a href="../../">The server's page</a> shows whether webhooks arrive, and every run. If nothing happens, it says why,
and so does <code>${command} doctor</code>.</p>
</section>`,
  );
}

export function lockedPage(): Html {
  return layout(
    "planfirst is not set up yet",
    html`<p>Open the link that it printed in the terminal. Each start prints a new one.</p>`,
  );
}

export function strayRedirectPage(): Html {
  return layout(
    "This registration is not expected",
    html`<p>It is finished already, or it began in another browser. Nothing was changed.</p>
<p>Open the link in the terminal. If that page does not show the App, delete it on GitHub and register another.</p>`,
  );
}

export function failurePage(cause: string): Html {
  return layout("Setup could not go on", html`${problem(cause)}<p>Put that right, and reload.</p>`);
}

const style = `
main { max-width: 42rem; margin: 0 auto; padding: clamp(1.25rem, 5vw, 3rem) 1rem; }
h1 { margin: 0; font-size: 1.75rem; line-height: 1.25; }
h2 { margin: 0; font-size: 1.15rem; }
p, ul, dl, pre, details, .field, fieldset { margin: 0.75rem 0 0; }
pre { padding: 0.75rem; border: 1px solid var(--line); border-radius: 6px; background: var(--page);
  white-space: pre-wrap; user-select: all; }
section { margin-top: 1.25rem; padding: clamp(1rem, 3vw, 1.5rem); border: 1px solid var(--line); border-radius: 10px;
  background: var(--card); scroll-margin-top: 1rem; }
section > header { display: flex; flex-wrap: wrap; gap: 0 1rem; align-items: baseline; justify-content: space-between; }
.status, .hint { color: var(--soft); font-size: 0.9rem; }
.status.done { color: var(--good); font-weight: 600; }
.hint { display: block; }
.label { padding: 0.1em 0.6em; border: 1px solid var(--edge); border-radius: 1em; white-space: nowrap; }
.problem { padding: 0.6rem 0.8rem; border-left: 4px solid var(--bad); border-radius: 4px; background: var(--bad-fill); }
fieldset { min-width: 0; padding: 0; border: 0; }
legend { padding: 0; }
legend, dt, .field > label { font-weight: 600; }
dt:not(:first-child) { margin-top: 0.6rem; }
dd { margin: 0; }
.field input { width: 100%; margin-top: 0.3rem; padding: 0.5rem 0.65rem; border: 1px solid var(--edge);
  border-radius: 6px; background: var(--card); color: inherit; font: inherit; }
::placeholder { color: var(--soft); }
.choice { display: flex; gap: 0.6rem; margin-top: 0.75rem; }
.choice input { flex: none; width: 1.1rem; height: 1.1rem; margin: 0.2rem 0 0; accent-color: var(--accent); }
fieldset .field { margin-left: 1.7rem; }
.choice:has(input[type="radio"]:not(:checked)) + .field { display: none; }
summary { color: var(--accent); cursor: pointer; }
button, .button { margin-top: 1rem; padding: 0.55rem 1.1rem; }
button:disabled { opacity: 0.65; cursor: progress; }
`;

/** Every page works without it. It shows that a form is being worked on, the sandbox once it is found, and the server's start. */
const script = `
addEventListener("submit", ({ submitter: button }) => {
  const label = button.textContent;
  Object.assign(button, { disabled: true, textContent: button.dataset.busy });
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }), { once: true });
});
const health = document.getElementById("health");
async function watch(tries) {
  const reply = await fetch("/healthz", { referrerPolicy: "no-referrer" }).catch(() => null);
  if (reply?.ok) return void (health.textContent = "planfirst is running.");
  if (tries === 30) health.textContent = "planfirst has not started yet. The terminal says why.";
  setTimeout(watch, 1000, tries + 1);
}
if (health) watch(0);
async function awaitSandbox() {
  const text = await fetch("./").then((reply) => reply.text(), () => "");
  const fresh = new DOMParser().parseFromString(text, "text/html");
  if (!fresh.getElementById("sandbox") || fresh.getElementById("looking")) return setTimeout(awaitSandbox, 1000);
  for (const id of ["sandbox", "start"]) document.getElementById(id).replaceWith(fresh.getElementById(id));
}
if (document.getElementById("looking")) awaitSandbox();
`;

/** No `form-action`: browsers apply it to GitHub's redirects too, such as one to a company's sign-in page. */
const pages = pagesWith(style, script);

export const setupHeaders = pages.headers;

export function layout(title: string, content: Html): Html {
  return pages.document(title, html`<main><h1>${title}</h1>${content}</main>`);
}

export function aboutApp(app: AppFacts): Html {
  return facts(appFacts(app));
}

/** `busy` takes the label's place while the server works. */
export function button(label: string, busy: string, look: "main" | "quiet" = "main"): Html {
  return html`<button class="${look}" data-busy="${busy}">${label}</button>`;
}

/** A relative `action` keeps the link's token out of the page. */
export function form(action: string, ...content: (Html | false)[]): Html {
  return html`<form method="post" action="${action}">${content}</form>`;
}

export function problem(text: string | null | undefined): Html {
  return text ? html`<p class="problem" role="alert">${text}</p>` : html``;
}
