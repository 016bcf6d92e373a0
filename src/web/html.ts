import { createHash } from "node:crypto";
import { html, raw } from "hono/html";

/** Markup that is safe as it stands. The `html` template escapes every other value. */
export type Html = ReturnType<typeof html>;

const baseStyle = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --text: #1c2128; --soft: #57606a; --line: #d5dae0; --edge: #848d97;
  --accent: #0b5cd5; --on-accent: #fff; --good: #17692f; --good-fill: #e9f8ed; --bad: #b3202c; --bad-fill: #fff0f0;
  --warn: #845200;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e1116; --card: #171c23; --text: #e7ebf0; --soft: #a0aab6; --line: #2f3741; --edge: #6c7683;
    --accent: #75b2ff; --on-accent: #0e1116; --good: #62d27c; --good-fill: #14261b; --bad: #ff9a94; --bad-fill: #2c1a1d;
    --warn: #e8b654;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 1rem/1.5 system-ui, sans-serif;
  overflow-wrap: anywhere; }
a { color: var(--accent); }
code, pre { font: 0.9em ui-monospace, monospace; }
button, .button { display: inline-block; border: 1px solid var(--accent); border-radius: 6px; background: var(--accent);
  color: var(--on-accent); font: inherit; font-weight: 600; text-decoration: none; cursor: pointer; }
.quiet { background: none; color: var(--accent); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
`;

/** Pages with one style and one script, and the headers that let nothing else load or run. */
export function pagesWith(ownStyle: string, script: string, ...morePolicy: string[]) {
  const style = baseStyle + ownStyle;
  const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
  const policy = [
    "default-src 'none'",
    `style-src ${hashOf(style)}`,
    `script-src ${hashOf(script)}`,
    "img-src data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
    ...morePolicy,
  ];
  return {
    headers: {
      "content-security-policy": policy.join("; "),
      "cache-control": "no-store",
      // Other sites learn nothing of a link. With `no-referrer`, the page's own forms would not name their origin.
      "referrer-policy": "same-origin",
      "x-content-type-options": "nosniff",
    },
    document: (title: string, body: Html): Html => html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="icon" href="data:,">
<style>${raw(style)}</style>
</head>
<body>
${body}
<script>${raw(script)}</script>
</body>
</html>
`,
  };
}
