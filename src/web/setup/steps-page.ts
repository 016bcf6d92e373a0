import { html } from "hono/html";
import { RECOMMENDED_MODEL } from "../../config/model-settings.ts";
import type { Html } from "../html.ts";
import { folded } from "../site/markup.ts";
import type { AppForm } from "./app-form.ts";
import { aboutApp, button, form, layout, problem } from "./pages.ts";
import type { SetupProgress, SetupStep } from "./setup.ts";

type StepView = { status: string; done?: boolean; content: Html };

export function stepsPage(progress: SetupProgress): Html {
  const section = (step: SetupStep, title: string, { status, done, content }: StepView): Html =>
    html`<section id="${step}" aria-labelledby="${step}-title">
<header><h2 id="${step}-title">${title}</h2><span class="status${done && " done"}">${done && "✓ "}${status}</span></header>
${problem(progress.problems[step])}
${content}
</section>`;
  return layout(
    "Set up planfirst",
    html`<p>Each step is saved at once in <code>${progress.envPath}</code>, which only you can read.</p>
${section("app", "1. GitHub App", appSection(progress))}
${section("model", "2. Model", modelSection(progress))}
${section("sandbox", "3. Sandbox", sandboxSection(progress))}
${section("start", "4. Start", startSection(progress))}`,
  );
}

function appSection({ app, appForm, problems }: SetupProgress): StepView {
  if (app.kind === "none") return { status: "To do", content: registrationForm(appForm, false) };
  if (app.kind === "unsaved") {
    return { status: "Not saved yet", content: form("credentials", button("Try again", "Saving…")) };
  }
  const another = folded("Register another App", registrationForm(appForm, true), Boolean(problems.app));
  return app.kind === "ready"
    ? {
        status: "Registered",
        done: true,
        content: html`<p>planfirst acts as App ${app.id}.</p>${app.facts && aboutApp(app.facts)}${another}`,
      }
    : {
        status: "Incomplete",
        content: html`${app.problems.map(problem)}<p>Correct that in <code>.env</code>, and reload.</p>${another}`,
      };
}

function registrationForm({ organisation, delivery, channel, address, isPublic }: AppForm, replaces: boolean): Html {
  const way = (value: AppForm["delivery"], label: string, hint: string): Html =>
    choice({ type: "radio", name: "delivery", value, checked: delivery === value, label, hint });
  return form(
    "app",
    field({
      name: "organisation",
      label: "Organisation",
      hint: "The one that owns your repositories. Leave it empty for your personal account.",
      value: organisation,
    }),
    html`<fieldset><legend>How GitHub's webhooks get here</legend>${[
      way("smee", "Through a smee channel", "For a laptop. Whoever knows the channel can read your issues there."),
      field({ name: "channel", label: "Channel", hint: "A URL that ends in /new opens a fresh one.", value: channel }),
      way("direct", "Straight to this server", "For a machine that GitHub can reach."),
      field({
        name: "address",
        label: "Address",
        hint: "Such as https://planfirst.example.com. It must lead to the port of this page.",
        value: address,
      }),
    ]}</fieldset>`,
    choice({
      name: "public",
      checked: isPublic,
      label: "Let other accounts install the App",
      hint: "Only its owner is served until you add them to PLANFIRST_OWNERS.",
    }),
    replaces &&
      choice({
        name: "replace",
        label: "Use the new App in place of the present one",
        hint: "The old credentials stay in .env, as comments.",
      }),
    button("Register the App", "Preparing…"),
  );
}

function modelSection({ modelForm, hasKey, hasTypedKey, hasUnsavedModel, testedModel }: SetupProgress): StepView {
  const kept = hasTypedKey ? "that you typed" : hasKey && "that is set";
  const fields = form(
    "model",
    field({
      name: "key",
      type: "password",
      label: "API key (OPENAI_API_KEY)",
      hint: kept ? `Leave it empty to keep the one ${kept}.` : "For a local server that needs none, any text.",
    }),
    field({
      name: "baseUrl",
      label: "Base URL (OPENAI_BASE_URL)",
      hint: "Leave it empty for OpenAI, or give a compatible server, such as http://localhost:11434/v1.",
      value: modelForm.baseUrl,
    }),
    field({
      name: "model",
      label: "Model name (PLANFIRST_MODEL)",
      hint: `Leave it empty for ${RECOMMENDED_MODEL}. The test is one tool call.`,
      value: modelForm.model,
    }),
    button("Test and save", "Testing…"),
  );
  if (hasUnsavedModel) {
    const meanwhile =
      testedModel && html`<p>Until these settings pass, planfirst keeps <code>${testedModel}</code>.</p>`;
    return { status: "Not saved", content: html`${meanwhile}${fields}` };
  }
  if (!testedModel) return { status: hasKey ? "Not tested yet" : "To do", content: fields };
  const change = folded("Change the model", fields);
  return { status: "Tested", done: true, content: html`<p><code>${testedModel}</code> called a tool.</p>${change}` };
}

function sandboxSection({ sandbox }: SetupProgress): StepView {
  const again = form("sandbox", button("Check again", "Checking…", "quiet"));
  if (sandbox.kind === "looking") {
    return { status: "Looking", content: html`<p id="looking">A test command is still running.</p>${again}` };
  }
  if (sandbox.kind === "missing") {
    const offer = sandbox.command !== null && html`<p>This installs one:</p><pre>${sandbox.command}</pre>`;
    const content = html`<p>Without a sandbox, planfirst writes plans but does not implement them.</p>
${offer}${folded("What was tried", html`<p>${sandbox.reason}</p>`, !offer)}${again}`;
    return { status: "None found", content };
  }
  return sandbox.confines
    ? { status: "Found", done: true, content: html`<p>A repository's commands run in ${sandbox.name}.</p>` }
    : { status: "Turned off", content: html`<p>PLANFIRST_SANDBOX is none: commands run unconfined, as you.</p>` };
}

function startSection({ app, hasKey, sandbox }: SetupProgress): StepView {
  const isReady = app.kind === "ready" && hasKey;
  if (!isReady) return { status: "Waiting", content: html`<p>Once the App and the model are set up.</p>` };
  const label = sandbox.kind === "missing" ? "Start without a sandbox" : "Start planfirst";
  const content = html`<p>The server takes this page's place. You then install the App.</p>
${form("start", button(label, "Starting…"))}`;
  return { status: "Ready", content };
}

type FormField = { name: string; label: string; hint: string; value?: string };
type TextField = FormField & { type?: "text" | "password" };
type ChoiceField = FormField & { type?: "radio" | "checkbox"; checked?: boolean };

function field({ name, label, hint, value = "", type = "text" }: TextField): Html {
  return html`<div class="field">
<label for="${name}-field">${label}</label>
<span class="hint" id="${name}-hint">${hint}</span>
<input id="${name}-field" name="${name}" type="${type}" value="${value}" aria-describedby="${name}-hint"
  autocomplete="off" autocapitalize="none" spellcheck="false">
</div>`;
}

function choice({ type = "checkbox", name, value = "yes", checked = false, label, hint }: ChoiceField): Html {
  return html`<label class="choice">
<input type="${type}" name="${name}" value="${value}"${checked && " checked"}>
<span>${label} <span class="hint">${hint}</span></span>
</label>`;
}
