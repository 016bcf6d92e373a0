export const style = `
body { font-size: 0.9rem; }
nav.site, main { max-width: 70rem; margin: 0 auto; padding: 0.6rem clamp(0.6rem, 2.5vw, 1.25rem); }
nav.site { display: flex; flex-wrap: wrap; gap: 0.2rem 1rem; align-items: baseline; }
nav.site > a { color: inherit; text-decoration: none; }
nav.site > a:first-child { font-weight: 700; font-size: 1rem; }
nav.site > a:hover { text-decoration: underline; }
nav.site form { margin-left: auto; }
nav.site button { padding: 0; border: 0; font-weight: 400; }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.75rem; padding-bottom: 3rem; }
h1 { margin: 0; font-size: 1.35rem; line-height: 1.3; }
h2, h3, h4, h5, h6 { margin: 0.9rem 0 0; font-size: 0.9rem; }
h2, .prose h3 { font-size: 1rem; }
p, ul, ol, pre, blockquote, details, table, dl { margin: 0.5rem 0 0; }
ul, ol { padding-left: 1.25rem; }
li > p, li > ul { margin: 0; }
section { padding: 0.75rem clamp(0.6rem, 2vw, 1rem); border: 1px solid var(--line); border-radius: 8px;
  background: var(--card); }
section > :first-child, section > details:first-child > summary > h2 { margin-top: 0; }
[id^="step-"] > section { padding-block: 0.45rem; }
[id^="step-"] h2 { font-size: 0.9rem; }
[id^="step-"] + [id^="step-"] > section { margin-top: calc(-0.75rem - 1px); border-top-left-radius: 0;
  border-top-right-radius: 0; }
[id^="step-"]:has(+ [id^="step-"]) > section { border-bottom-left-radius: 0; border-bottom-right-radius: 0; }
section.needs-person { border-left: 4px solid var(--warn); }
blockquote { padding-left: 0.75rem; border-left: 3px solid var(--line); color: var(--soft); }
pre { max-height: 32rem; padding: 0.5rem 0.6rem; overflow: auto; border-radius: 6px; background: var(--page);
  white-space: pre-wrap; line-height: 1.45; }
pre code { font: inherit; }
pre span { display: block; min-height: 1.45em; }
.added { background: var(--good-fill); color: var(--good); }
.removed { background: var(--bad-fill); color: var(--bad); }
summary { cursor: pointer; }
summary > h2 { display: inline; margin-right: 0.5rem; }
details details { margin-left: 0.2rem; padding-left: 0.6rem; border-left: 1px solid var(--line); }
button, .button { padding: 0.3rem 0.8rem; }
input, select { min-width: 0; padding: 0.3rem 0.5rem; border: 1px solid var(--edge); border-radius: 6px;
  background: var(--card); color: inherit; font: inherit; }
.soft, th, dt, .hunk { color: var(--soft); font-weight: 400; }
.row { display: flex; flex-wrap: wrap; gap: 0.3rem 1rem; align-items: baseline; }
.filter { gap: 0.4rem; }
.filter input { flex: 1 1 12rem; }
.good { color: var(--good); } .bad { color: var(--bad); } .warn { color: var(--warn); } .busy { color: var(--accent); }
.state { font-weight: 600; }
.facts { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 0.25rem 1rem; }
dd { margin: 0; }
.totals { display: grid; grid-template-columns: repeat(auto-fit, minmax(7.5rem, 1fr)); gap: 0.5rem 1rem; }
.totals dd { font-size: 1.15rem; font-weight: 600; }
.totals dd span { font-size: 0.8rem; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 0.3rem 0.9rem 0.3rem 0; text-align: left; vertical-align: baseline; }
tr > :last-child { padding-right: 0; }
tbody tr { border-top: 1px solid var(--line); }
td a { text-decoration: none; }
td a:hover { text-decoration: underline; }
.figure { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.findings .state, tr[id^="run-"] .state { white-space: nowrap; }
.bar { width: 36%; }
.bar svg { display: block; width: 100%; height: 0.6rem; fill: currentColor; }
.graph { margin-top: 0.5rem; overflow-x: auto; }
.graph svg { display: block; }
.graph path { fill: none; stroke: var(--edge); }
.graph rect { fill: var(--card); stroke: currentColor; }
.graph text { fill: currentColor; font-size: 12px; }
.graph .name { fill: var(--text); font-weight: 600; }
.steps { padding: 0; list-style: none; }
.steps li { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 0.75rem; padding: 0.1rem 0; }
.steps time { font-variant-numeric: tabular-nums; }
.steps details { margin: 0; }
.steps summary { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
@media (max-width: 44rem) {
  thead { display: none; }
  tbody tr { display: flex; flex-wrap: wrap; gap: 0 0.75rem; padding: 0.4rem 0; }
  td { padding: 0; }
  td:empty { display: none; }
  td.wide, td.bar { width: 100%; }
  .facts { grid-template-columns: minmax(0, 1fr); gap: 0; }
  .facts dd { margin-bottom: 0.4rem; }
}
`;

/** Every page works without it. It takes changed parts in, and leaves alone what the reader has opened or selected. */
export const script = `
const main = document.querySelector("main");
const connection = document.getElementById("connection");
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE || old.nodeName !== fresh.nodeName || old.id !== fresh.id) return old.replaceWith(fresh);
  for (const { name } of [...old.attributes]) if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (name !== "open") old.setAttribute(name, value);
  const wanted = [...fresh.childNodes];
  const ids = new Set(wanted.map(({ id }) => id));
  for (const child of [...old.children]) if (child.id && !ids.has(child.id)) child.remove();
  const kept = new Set([...old.children].map(({ id }) => id));
  wanted.forEach((child, at) => {
    const there = old.childNodes[at] ?? null;
    there && (!child.id || kept.has(child.id)) ? morph(there, child) : old.insertBefore(child, there);
  });
  while (old.childNodes.length > wanted.length) old.lastChild.remove();
}
function show({ title, parts }) {
  document.title = title;
  for (const part of [...main.children]) if (!parts.some(([id]) => id === part.id)) part.remove();
  parts.forEach(([id, innerHTML], at) => {
    if (innerHTML === null) return;
    const fresh = Object.assign(document.createElement("div"), { id, innerHTML });
    const old = document.getElementById(id);
    old ? morph(old, fresh) : main.insertBefore(fresh, main.children[at] ?? null);
  });
}
let events;
function watch() {
  events?.close();
  // A browser has only six connections to a server, so hidden tabs give theirs up.
  if (document.hidden) return;
  events = new EventSource(location.href);
  events.onmessage = ({ data }) => {
    connection.textContent = "Live";
    show(JSON.parse(data));
  };
  events.addEventListener("gone", () => location.reload());
  events.onerror = async () => {
    connection.textContent = "Reconnecting…";
    if (events.readyState !== EventSource.CLOSED) return;
    const reply = await fetch(location.href, { method: "HEAD" }).catch(() => null);
    reply?.status === 401 || reply?.status === 404 ? location.reload() : setTimeout(watch, 5000);
  };
}
if (connection) {
  watch();
  document.addEventListener("visibilitychange", watch);
}
addEventListener("hashchange", () => document.getElementById(location.hash.slice(1))?.querySelector("details")?.setAttribute("open", ""));
`;
