import { randomBytes } from "node:crypto";
import { z } from "zod";
import type { Caller } from "../http/auth.ts";
import { found, parse, Refusal } from "../http/refusal.ts";
import type { Reply } from "../http/route.ts";
import { type Account, APP, findAccount, type Hub, OWNER, sameName } from "../state.ts";
import { emitInstallation } from "../webhooks/events.ts";
import { DOWNLOADS } from "./downloads.ts";
import { OAUTH } from "./oauth.ts";

export type Visit = { hub: Hub; caller: Caller; url: URL; form: URLSearchParams };
/** Without a `pattern`, the name is the method and the path. */
export type Page = { name: string; pattern?: RegExp; handle(visit: Visit): Reply };

const FINISH_WITHIN_MS = 3_600_000;

const url = z.url({ protocol: /^https?$/ });

/** The parameters that GitHub documents. */
const Manifest = z.strictObject({
  name: z.string().max(34).optional(),
  url,
  hook_attributes: z
    .strictObject({
      url: z.url({ hostname: /^(127\.0\.0\.1|localhost|\[::1\])$/, error: "The stand-in delivers to loopback only" }),
      active: z.boolean().optional(),
    })
    .optional(),
  redirect_url: url.optional(),
  callback_urls: z.array(url).max(10).optional(),
  setup_url: url.optional(),
  description: z.string().optional(),
  public: z.boolean().optional(),
  default_events: z.array(z.string()).optional(),
  default_permissions: z.record(z.string(), z.enum(["read", "write", "admin"])).optional(),
  request_oauth_on_install: z.boolean().optional(),
  setup_on_update: z.boolean().optional(),
});

const visitor = (hub: Hub): Account => found(findAccount(hub, "maintainer"));

function page(title: string, form = ""): Reply {
  const raw = `<!doctype html><title>${title}</title><h1>${title}</h1>${form}`;
  return { status: 200, raw, headers: { "content-type": "text/html; charset=utf-8" } };
}

function receiveManifest({ hub, url, form }: Visit, owner: Account): Reply {
  const manifest = parse(Manifest, parseManifest(form.get("manifest") ?? ""));
  const state = url.searchParams.get("state");
  const index = hub.registrations.push({
    owner,
    manifest,
    state,
    code: null,
    expiresAt: Date.now() + FINISH_WITHIN_MS,
  });
  const button = `<button name="registration" value="${index - 1}">Create GitHub App for ${owner.login}</button>`;
  return page("Create GitHub App", `<form method="post" action="/settings/apps">${button}</form>`);
}

function parseManifest(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal(422, "The configuration does not appear to be a valid GitHub App manifest.");
  }
}

function createApp({ hub, form }: Visit): Reply {
  const registration = found(hub.registrations[Number(form.get("registration") ?? Number.NaN)]);
  const { manifest, state } = registration;
  registration.code = randomBytes(20).toString("hex");
  hub.webhookUrl = manifest.hook_attributes?.url ?? hub.webhookUrl;
  hub.oauth.callbackUrls = manifest.callback_urls ?? [];
  if (!manifest.redirect_url) return page("The App was created");
  const back = new URL(manifest.redirect_url);
  back.searchParams.set("code", registration.code);
  if (state !== null) back.searchParams.set("state", state);
  return { status: 302, headers: { location: back.href } };
}

function install({ hub }: Visit): Reply {
  emitInstallation(hub, "created", visitor(hub));
  return page("The App was installed");
}

const PAGES: Page[] = [
  { name: "POST /settings/apps/new", handle: (visit) => receiveManifest(visit, visitor(visit.hub)) },
  { name: `POST /organizations/${OWNER.login}/settings/apps/new`, handle: (visit) => receiveManifest(visit, OWNER) },
  { name: "POST /settings/apps", handle: createApp },
  {
    name: `GET /apps/${APP.slug}/installations/new`,
    handle: () => page("Install the App", '<form method="post"><button>Install</button></form>'),
  },
  { name: `POST /apps/${APP.slug}/installations/new`, handle: install },
  ...DOWNLOADS,
  ...OAUTH,
];

/** `line` is the method and the path. */
export function findPage(line: string): Page | undefined {
  return PAGES.find(({ name, pattern }) => pattern?.test(line) ?? sameName(name, line));
}
