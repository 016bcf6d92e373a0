import { createHash } from "node:crypto";
import type { Call } from "../http/route.ts";
import type { Hub, Post } from "../state.ts";
import { signedImageLink } from "../web/downloads.ts";

const PARTS = new RegExp(
  [
    /(?<ticks>`+)(?<code>[\s\S]+?)\k<ticks>/,
    /(?<hidden><!--[\s\S]*?-->)/,
    /!\[(?<alt>[^\]]*)\]\((?<target>[^\s)]+)[^)]*\)/,
    /<img\s(?:[^>]*?\s)?src=["']?(?<src>[^\s"'>]+)[^>]*>/,
    /[&<>]/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);

const escaped = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;");

function imageHtml(hub: Hub, url: string, alt: string): string {
  const signed = signedImageLink(hub, url);
  const digest = createHash("sha256").update(url).digest("hex");
  const src = signed ?? `https://camo.githubusercontent.com/${digest}/${Buffer.from(url).toString("hex")}`;
  const canonical = signed ? "" : ` data-canonical-src="${escaped(url)}"`;
  const image = `<img src="${src}" alt="${escaped(alt)}"${canonical} style="max-width: 100%;">`;
  return `<a target="_blank" rel="noopener noreferrer" href="${src}">${image}</a>`;
}

/** Renders images, and the code and comments in which an image is none. The rest stays text. */
function toHtml(hub: Hub, markdown: string): string {
  const html = markdown.replace(PARTS, (part, ...rest) => {
    const { code, hidden, alt, target, src } = rest.at(-1);
    if (hidden) return "";
    if (code) return `<code>${escaped(code)}</code>`;
    if (src) return imageHtml(hub, src, /\salt="([^"]*)"/.exec(part)?.[1] ?? "");
    return target ? imageHtml(hub, target, alt) : escaped(part);
  });
  return html && `<p dir="auto">${html}</p>`;
}

/** The fields that the media type `full` adds. */
export function renderedJson({ hub, accept }: Call, { body }: Post): object {
  if (!accept.includes(".full")) return {};
  const body_html = toHtml(hub, body);
  return { body_html, body_text: body_html.replace(/<[^>]*>/g, "") };
}
