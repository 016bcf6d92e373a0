import { type Html, html } from "./html.ts";

type Field = { name: string; label: string; hint: string; value?: string; type?: "text" | "password" };
type Choice = {
  type: "radio" | "checkbox";
  name: string;
  value?: string;
  checked: boolean;
  label: string;
  hint: string;
};

export function field({ name, label, hint, value = "", type = "text" }: Field): Html {
  return html`<div class="field">
<label for="${name}-field">${label}</label>
<span class="hint" id="${name}-hint">${hint}</span>
<input id="${name}-field" name="${name}" type="${type}" value="${value}" aria-describedby="${name}-hint"
  autocomplete="off" autocapitalize="none" spellcheck="false">
</div>`;
}

export function choice({ type, name, value = "yes", checked, label, hint }: Choice): Html {
  return html`<label class="choice">
<input type="${type}" name="${name}" value="${value}"${checked && " checked"}>
<span>${label} <span class="hint">${hint}</span></span>
</label>`;
}

/** `busy` takes the label's place while the server works. */
export function button(label: string, busy: string, look: "main" | "quiet" = "main"): Html {
  return html`<button class="${look}" data-busy="${busy}">${label}</button>`;
}

/** A relative `action` keeps the link's token out of the page. */
export function form(action: string, ...content: (Html | false)[]): Html {
  return html`<form method="post" action="${action}">${content.filter((part) => part !== false)}</form>`;
}

export function problem(text: string | null | undefined): Html {
  return text ? html`<p class="problem" role="alert">${text}</p>` : html``;
}
