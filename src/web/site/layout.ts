import type { Context } from "hono";
import { html } from "hono/html";
import type { Optional } from "../../text/rich-text.ts";
import { type Html, pagesWith } from "../html.ts";
import { script, style } from "./assets.ts";

/** `parts` are by id, in order. A live page sends again only those that have changed. */
export type Page = { title: string; parts: Record<string, Optional<Html>> };

const pages = pagesWith(style, script, "form-action 'self'");

export const siteHeaders = pages.headers;

/** The way from this request's page to the site's root. Links are relative, since a proxy may add a path. */
export function rootOf({ req }: Context): string {
  return "../".repeat(req.path.split("/").length - 2) || "./";
}

export function titleOf({ title }: Page): string {
  return `${title} · planfirst`;
}

export function partsOf({ parts }: Page): [id: string, markup: Html][] {
  return Object.entries(parts).flatMap(([id, markup]) => (markup ? [[id, markup]] : []));
}

/** `viewer` is the name of whoever is signed in. */
export function layout(c: Context, page: Page, viewer: string | null, isLive = false): Html {
  const root = rootOf(c);
  const signedIn = html`<a href="${root}runs">Runs</a>
${isLive && html`<span id="connection" class="soft" role="status"></span>`}
<form method="post" action="${root}auth/sign-out"><span class="soft">${viewer} ·</span> <button class="quiet">Sign out</button></form>`;
  return pages.document(
    titleOf(page),
    html`<nav class="site" aria-label="Site"><a href="${root}">planfirst</a>${viewer !== null && signedIn}</nav>
<main>${partsOf(page).map(([id, markup]) => html`<div id="${id}">${markup}</div>`)}</main>`,
  );
}

/** A page that says one thing, in the app's own words with code in backticks. */
export function notice(
  c: Context,
  title: string,
  text: string,
  more?: Optional<Html>,
  viewer: string | null = null,
): Html {
  const words = text.split("`").map((part, at) => (at % 2 === 0 ? part : html`<code>${part}</code>`));
  return layout(
    c,
    { title, parts: { notice: html`<section><h1>${title}</h1><p>${words}</p>${more}</section>` } },
    viewer,
  );
}
