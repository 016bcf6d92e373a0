import type { Login } from "../run/issue.ts";
import { keepStart } from "../text/cut.ts";
import { inline } from "../text/escape.ts";
import { prose } from "../text/prose.ts";
import { listed } from "../text/wording.ts";

/** Below GitHub's limits for comments, descriptions and check summaries, with room for a marker. */
const MAX_BYTES = 64_000;

const CUT = "_The rest does not fit within GitHub's size limit._";

/** Anything falsy is left out, so that a part can be conditional. */
export type Part = string | false | null | undefined;

/** Joins blocks. If they are too long, whole blocks go from the end, so that no fence is left open. */
export function blocks(parts: Part[], maxBytes = MAX_BYTES): string {
  const kept: string[] = [];
  let room = maxBytes - CUT.length;
  for (const part of parts) {
    if (!part) continue;
    room -= Buffer.byteLength(part) + 2;
    if (room < 0) return [...kept, CUT].join("\n\n");
    kept.push(part);
  }
  return kept.join("\n\n");
}

export function sentences(...parts: Part[]): string {
  return parts.filter(Boolean).join(" ");
}

export function bullets(items: Part[], most = 30): string {
  const all = items.filter(Boolean);
  const rest = all.length > most ? [`and ${all.length - most} more`] : [];
  return [...all.slice(0, most), ...rest].map((item) => `- ${item}`).join("\n");
}

/** A heading with its list, or nothing if the list is empty. */
export function section(heading: string, items: Part[], most?: number): string {
  return items.some(Boolean) ? `${heading}\n\n${bullets(items, most)}` : "";
}

/** `label` is HTML, so it must be the app's own words. */
export function folded(label: string, body: string): string {
  return `<details><summary>${label}</summary>\n\n${body}\n\n</details>`;
}

/** Someone else's words, on one line. */
export function line(text: string, maxBytes = 600): string {
  return inline(keepStart(text, maxBytes));
}

export function paragraphs(text: string, maxBytes = 4_000): string {
  return prose(keepStart(text, maxBytes));
}

/** Names people without notifying them. */
export function named(...logins: Login[]): string {
  return listed(logins.map((login) => inline(login)));
}

export function mentioned(...logins: Login[]): string {
  return logins.map((login) => `@${login}`).join(" ");
}
