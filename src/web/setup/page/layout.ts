import { createHash } from "node:crypto";
import { type Html, html } from "./html.ts";
import { style } from "./style.ts";

/** Every page works without it. It shows that a form is being worked on, and when the server has taken over. */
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
`;

const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/** No `form-action`: browsers apply it to GitHub's redirects too, such as one to a company's sign-in page. */
export const contentPolicy = [
  "default-src 'none'",
  `style-src ${hashOf(style)}`,
  `script-src ${hashOf(script)}`,
  "img-src data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

export function layout(title: string, content: Html): Html {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="icon" href="data:,">
<style>${{ markup: style }}</style>
</head>
<body>
<main>
<h1>${title}</h1>
${content}
</main>
<script>${{ markup: script }}</script>
</body>
</html>
`;
}
