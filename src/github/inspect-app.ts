import { pino } from "pino";
import { ProbotOctokit } from "probot";
import { z } from "zod";
import type { Login } from "../run/issue.ts";
import { type Octokit, withoutProbotsPacing } from "./connect.ts";
import { orNotFound } from "./errors.ts";

export type AppCredentials = { appId: number; privateKey: string; apiUrl: string };

export type Grants = { permissions: Partial<Record<string, string>>; events: string[] };

export type App = Grants & { id: number; slug: string; url: string; settingsUrl: string };

export type InstallationState = Grants & {
  id: number;
  owner: Login;
  isOrganisation: boolean;
  suspended: boolean;
  /** Of its settings page. */
  url: string;
};

export type Webhook = { url: string | null; hasSecret: boolean; isForm: boolean };

/** One try at delivering a webhook. `status` is GitHub's wording of the outcome. */
export type Attempt = { guid: string; at: string; status: string; statusCode: number };

const grants = { permissions: z.record(z.string(), z.string()), events: z.array(z.string()) };

/** An enterprise has a slug in place of a login. */
const account = z.object({ login: z.string().optional(), slug: z.string().optional(), type: z.string().optional() });

const appSchema = z.object({
  ...grants,
  id: z.number(),
  slug: z.string(),
  html_url: z.url(),
  owner: account.nullable(),
});

const installationSchema = z
  .object({
    ...grants,
    id: z.number(),
    account: account.nullable(),
    html_url: z.string(),
    suspended_at: z.string().nullish(),
  })
  .transform(({ account, html_url, suspended_at, ...rest }) => ({
    ...rest,
    owner: account?.login ?? account?.slug ?? "a deleted account",
    isOrganisation: account?.type === "Organization",
    suspended: Boolean(suspended_at),
    url: html_url,
  }));

const webhookSchema = z.object({ url: z.string(), secret: z.string(), content_type: z.string() }).partial();

const attemptSchema = z.object({
  id: z.union([z.bigint(), z.int()]).transform(BigInt),
  guid: z.string(),
  delivered_at: z.string(),
  status: z.string(),
  status_code: z.number(),
});

/** A client that reports a fault at once, where the server's own would wait and try again. `signal` ends its requests. */
export function impatientOctokit(
  baseUrl: string,
  auth: { appId: number; privateKey: string } | { token: string },
  signal: AbortSignal,
): Octokit {
  const log = pino({ level: "silent" });
  return new ProbotOctokit({ baseUrl, auth, log, request: { signal }, ...withoutProbotsPacing });
}

export async function readApp(asApp: Octokit): Promise<App> {
  const { html_url: url, owner, ...app } = appSchema.parse((await asApp.request("GET /app")).data);
  const prefix = owner?.type === "Organization" ? `/organizations/${owner.login}` : "";
  return { ...app, url, settingsUrl: `${new URL(url).origin}${prefix}/settings/apps/${app.slug}` };
}

export async function readInstallations(asApp: Octokit): Promise<InstallationState[]> {
  return z.array(installationSchema).parse(await asApp.paginate("GET /app/installations", { per_page: 100 }));
}

/** Null if the App is not installed there, and also if the repository does not exist. */
export async function readInstallationOn(
  asApp: Octokit,
  at: { owner: string; repo: string },
): Promise<InstallationState | null> {
  const reply = await orNotFound(asApp.rest.apps.getRepoInstallation(at));
  return reply && installationSchema.parse(reply.data);
}

export async function readWebhook(asApp: Octokit): Promise<Webhook | null> {
  const reply = await orNotFound(asApp.request("GET /app/hook/config"));
  if (!reply) return null;
  const { url = null, secret, content_type } = webhookSchema.parse(reply.data);
  return { url, hasSecret: Boolean(secret), isForm: content_type === "form" };
}

/** The last 100 attempts and the last 100 failures, which on a busy App are older. Newest first. */
export async function readAttempts(asApp: Octokit): Promise<Attempt[]> {
  const route: string = "GET /app/hook/deliveries";
  const pages = await Promise.all(
    [{}, { status: "failure" }].map((filter) => orNotFound(asApp.request(route, { per_page: 100, ...filter }))),
  );
  const attempts = z.array(attemptSchema).parse(pages.flatMap((page) => page?.data ?? []));
  return [...new Map(attempts.map((attempt) => [attempt.id, attempt])).values()]
    .sort((a, b) => Date.parse(b.delivered_at) - Date.parse(a.delivered_at) || Number(b.id - a.id))
    .map(({ guid, delivered_at, status, status_code }) => ({
      guid,
      at: delivered_at,
      status,
      statusCode: status_code,
    }));
}
