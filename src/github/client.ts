import { createAppAuth } from "@octokit/auth-app";
import { paginateGraphQL, type paginateGraphQLInterface } from "@octokit/plugin-paginate-graphql";
import { Octokit as RestOctokit } from "@octokit/rest";
import { type Logger, pino } from "pino";
import { ProbotOctokit } from "probot";
import type { Clock } from "../engine/ports.ts";
import type { Tokens } from "../git/clones.ts";
import type { Secrets } from "../text/secrets.ts";

/** What the app uses of a client, whether that is Probot's or `@octokit/rest`. */
export type Octokit = Pick<RestOctokit, "request" | "rest" | "paginate"> & paginateGraphQLInterface;

/** GitHub's API, as the app, for one repository. */
export type Api = {
  octokit: Octokit;
  /** Spread into a request's parameters. */
  at: { owner: string; repo: string };
  app: { id: number; slug: string };
  /** For git: they can only read this repository. */
  readTokens: Tokens;
  /** The names of those that the installation has granted. */
  permissions(): Promise<string[]>;
  hasRoom(): Promise<boolean>;
  redact(text: string): string;
  clock: Clock;
  /** Keeps an answer that cannot change, such as a file at a commit. */
  remember<T>(key: string, read: () => Promise<T>): Promise<T>;
};

/** The server's client as the App itself, and what is needed to build others. */
export type AppClient = {
  appOctokit: Pick<Octokit, "request" | "rest" | "paginate">;
  baseUrl: string;
  secrets: Secrets;
  log: Logger;
};

export type AppCredentials = { appId: number; privateKey: string };

/** The longest that GitHub's replicas are taken to lag. Reports speak of one or two seconds, and seldom of five. */
export const LAG_MS = 10_000;

const REQUEST_TIMEOUT_MS = 60_000;

const PlainOctokit = RestOctokit.plugin(paginateGraphQL);
const ServerOctokit = ProbotOctokit.plugin(paginateGraphQL);

/** Probot's throttle is one queue for all installations, and its retries repeat POSTs. `send` replaces both. */
export const withoutProbotsPacing = { throttle: { enabled: false }, retry: { enabled: false } } as const;

/** Each of the server's clients but the App's own, which Probot builds. `auth` is Octokit's options for it. */
export function serverOctokit({ baseUrl, log }: AppClient, auth: object): Octokit {
  return withTimeLimit(new ServerOctokit({ baseUrl, log, ...withoutProbotsPacing, ...auth }));
}

export type MintedToken = { token: string; expiresAt: number; permissions?: string[] };

type TokenScope = { repository_ids?: number[]; permissions?: { contents?: "read"; metadata?: "read" } };

/** The token is added to `secrets`, and those are taken out of all that is posted. */
export async function createToken(client: AppClient, installation_id: number, scope: TokenScope): Promise<MintedToken> {
  const { data } = await client.appOctokit.rest.apps.createInstallationAccessToken({ installation_id, ...scope });
  const expiresAt = Date.parse(data.expires_at);
  client.secrets.add(data.token, expiresAt);
  return { token: data.token, expiresAt, permissions: Object.keys(data.permissions ?? {}) };
}

/** The limit is set on `fetch`, so it holds for each try, and the wait for a turn does not count. */
export function withTimeLimit<Client extends Pick<RestOctokit, "hook">>(octokit: Client): Client {
  octokit.hook.before("request", (options) => {
    const send: typeof fetch = options.request.fetch ?? fetch;
    const limited: typeof fetch = (url, init) =>
      send(url, { ...init, signal: init?.signal ?? AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    options.request = { ...options.request, fetch: limited };
  });
  return octokit;
}

/** For setup and doctor. It reports a fault at once, where the server's would try again. `signal` ends its requests. */
export function plainOctokit(baseUrl: string, auth: AppCredentials | string | undefined, signal: AbortSignal): Octokit {
  const authStrategy = typeof auth === "object" ? createAppAuth : undefined;
  return new PlainOctokit({ baseUrl, auth, authStrategy, log: pino({ level: "silent" }), request: { signal } });
}
