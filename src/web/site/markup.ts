import { html, raw } from "hono/html";
import type { Overview } from "../../run/overview.ts";
import type { StepState } from "../../run/status.ts";
import { proseHtml } from "../../text/prose.ts";
import type { Block, Text } from "../../text/rich-text.ts";
import type { Html } from "../html.ts";

// The pieces that all pages are made of.

export function text(spans: Text): Html {
  const parts = spans.map((span) => {
    if (span.kind === "link" && /^https?:/.test(span.url)) return html`<a href="${span.url}">${span.text}</a>`;
    if (span.kind === "strong") return html`<strong>${span.text}</strong>`;
    return span.kind === "code" ? html`<code>${span.text}</code>` : span.text;
  });
  return html`${parts}`;
}

export function blocks(all: Block[]): Html {
  return html`${all.map(block)}`;
}

function block(one: Block): Html {
  switch (one.kind) {
    case "paragraph":
      return html`<p>${text(one.text)}</p>`;
    case "heading":
      return html`<h3>${one.text}</h3>`;
    case "list":
      return html`<ul>${one.items.map((item) => html`<li>${text(item)}</li>`)}</ul>`;
    case "code":
      return one.language === "diff" ? diff(one.text) : output(one.text);
    case "account":
      return html`<blockquote><p><strong>The model says</strong></p>${prose(one.text)}</blockquote>`;
    case "folded":
      return folded(text(one.title), blocks(one.blocks));
  }
}

export function prose(markdown: string): Html {
  return html`<div class="prose">${raw(proseHtml(markdown))}</div>`;
}

export function folded(summary: Html | string, content: Html, isOpen = false): Html {
  return html`<details${isOpen && " open"}><summary>${summary}</summary>${content}</details>`;
}

/** It can scroll, so the keyboard must be able to reach it. */
export function output(content: string | Html): Html {
  return html`<pre tabindex="0">${content}</pre>`;
}

const lineKinds = {
  hunk: /^(@@|diff |index |--- (a\/|\/dev)|\+\+\+ (b\/|\/dev)|\w+ file mode)/,
  added: /^\+/,
  removed: /^-/,
};

export function diff(patch: string): Html {
  const kindOf = (line: string): string => Object.entries(lineKinds).find(([, start]) => start.test(line))?.[0] ?? "";
  const lines = patch.trimEnd().split("\n");
  return output(html`${lines.map((line) => html`<span class="${kindOf(line)}">${line}</span>`)}`);
}

/** A colour, and a mark for those who cannot tell colours apart. */
export type Look = "good" | "bad" | "warn" | "busy" | "soft";

export const marks: Record<Look, string> = { good: "✓", bad: "✗", warn: "▲", busy: "●", soft: "○" };

export const stepLooks: Record<StepState, Look> = {
  waiting: "soft",
  paused: "soft",
  skipped: "soft",
  running: "busy",
  verified: "good",
  blocked: "warn",
  failed: "bad",
};

export function state(look: Look, label: string): Html {
  return html`<span class="state ${look}"><span aria-hidden="true">${marks[look]}</span> ${label}</span>`;
}

const runStates: Record<Overview["state"], [Look, string]> = {
  planning: ["busy", "Planning"],
  asking: ["warn", "Needs an answer"],
  in_review: ["warn", "Plan in review"],
  implementing: ["busy", "Implementing"],
  blocked: ["warn", "Blocked"],
  stopped: ["warn", "Stopped"],
  done: ["good", "Ready for review"],
  suggestion: ["soft", "Suggestion"],
  ended: ["soft", "Closed"],
};

export function runState(run: Pick<Overview, "state" | "merged">): Html {
  return run.merged ? state("soft", "Merged") : state(...runStates[run.state]);
}

const units = Object.entries({ d: 86_400, h: 3_600, min: 60, s: 1 });

/** In its two largest units, such as "3 min 20 s". */
export function duration(ms: number, most = 2): string {
  if (ms < 9_950) return `${(Math.max(0, ms) / 1000).toFixed(most === 1 ? 0 : 1)} s`;
  let left = Math.round(ms / 1000);
  const parts = units.slice(units.findIndex(([, size]) => left >= size)).map(([unit, size]) => {
    const count = Math.floor(left / size);
    left -= count * size;
    return count > 0 ? `${count} ${unit}` : "";
  });
  return parts.slice(0, most).join(" ").trim();
}

export function ago(instant: number, now: number): Html {
  const iso = new Date(instant).toISOString();
  const words = now - instant < 60_000 ? "just now" : `${duration(now - instant, 1)} ago`;
  return html`<time datetime="${iso}" title="${iso.slice(0, 16).replace("T", " ")} UTC">${words}</time>`;
}

/** Such as "1.2M". */
export function compact(count: number): string {
  return count.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });
}

export function facts(entries: Record<string, Html | string>, look = "facts"): Html {
  const pairs = Object.entries(entries).map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`);
  return html`<dl class="${look}">${look === "facts" ? pairs : pairs.map((pair) => html`<div>${pair}</div>`)}</dl>`;
}
