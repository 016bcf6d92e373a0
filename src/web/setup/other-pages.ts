import { html } from "hono/html";
import { defaultSettings } from "../../config/repository-settings.ts";
import type { Handover } from "./app-step.ts";
import { button, form, type Html, layout, problem } from "./layout.ts";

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

export function donePage(installUrl: string): Html {
  return layout(
    "Setup is complete",
    html`<p id="health" role="status">planfirst is starting.</p>
<section aria-labelledby="install">
<h2 id="install">1. Install the App</h2>
<p>Choose the repositories that it may work on.</p>
<a class="button" href="${installUrl}" target="_blank" rel="noreferrer">Install on GitHub</a>
</section>
<section aria-labelledby="label">
<h2 id="label">2. Label an issue</h2>
<p>Give an issue the label <code class="label">${defaultSettings.label}</code>, creating the label if need be. A draft pull request
opens with a plan. Comment on it to change the plan, and approve it to have it implemented.</p>
</section>
<p>If nothing happens, <code>planfirst doctor</code> says why.</p>`,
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
    html`<p>It is finished already, or it began in another browser or before planfirst last started. Nothing was changed.</p>
<p>Open the link in the terminal. If that page does not show the App, delete it on GitHub and register another.</p>`,
  );
}

export function failurePage(cause: string): Html {
  return layout("Setup could not go on", html`${problem(cause)}<p>Put that right, and reload.</p>`);
}
