import { LRUCache } from "lru-cache";
import { type Logger, ProbotOctokit } from "probot";
import { z } from "zod";
import { isServed, type Owners } from "../config/server-settings.ts";
import { type Meter, NoAccess, RateLimited } from "../engine/ports.ts";
import type { RepositoryRef } from "../run/issue.ts";
import type { Secrets } from "../text/secrets.ts";
import { refusalOf } from "./errors.ts";
import { Pacer, type PacerOptions } from "./pacer.ts";
import type { Pause } from "./pause.ts";
import { redactedProse } from "./redact-request.ts";
import { type Credentials, type Fence, type Route, type Sender, send } from "./send.ts";

export type Octokit = InstanceType<typeof ProbotOctokit>;

/** GitHub's API, as the app, for one repository. */
export type Api = {
  octokit: Octokit;
  /** Spread into a request's parameters. */
  at: { owner: string; repo: string };
  app: { id: number; slug: string };
  /** A fresh token that can only read this repository, for git. */
  readToken(): Promise<string>;
  /** Keeps an answer that cannot change, such as a file at a commit. */
  remember<T>(key: string, read: () => Promise<T>): Promise<T>;
};

/**
 * Given as `request: { lateParameters }`, for a write that is made from what a person may change meanwhile. It is asked
 * on each try, when the waiting is over. Null means that there is nothing to write any more.
 */
export type LateParameters = () => Promise<object | null>;

/** `fence` is asked just before each write is sent. This and any request may throw `NoAccess` or `RateLimited`. */
export type Connect = (repository: RepositoryRef, fence: Fence) => Promise<Api>;

export type ConnectOptions = PacerOptions & {
  /** Authenticated as the app itself. */
  appOctokit: Octokit;
  identity(): Promise<Api["app"]>;
  baseUrl: string;
  /** Taken out of all that is posted. Each token that is minted is added. */
  secrets: Secrets;
  owners: Owners;
  meter: Pick<Meter, "gitHubAnswered">;
  log: Logger;
};

/** Probot's throttle is one queue for all installations, and its retries repeat POSTs. `send` replaces both. */
export const withoutProbotsPacing = { throttle: { enabled: false }, retry: { enabled: false } } as const;

const REQUEST_TIMEOUT_MS = 60_000;
const RENEW_BEFORE_MS = 5 * 60_000;

/** Octokit's plugins expect a reply, even to a write that was not needed. */
const notModified = { status: 304, headers: {} };

const responseSchema = z.object({ headers: z.unknown() });
const appSchema = z.object({ id: z.number(), slug: z.string() });

/** Who the app is. GitHub is asked until it has answered once. */
export function identityOf(appOctokit: Octokit): () => Promise<Api["app"]> {
  let app: Api["app"] | undefined;
  return async () => {
    app ??= appSchema.parse((await appOctokit.rest.apps.getAuthenticated()).data);
    return app;
  };
}

export function connectToGitHub(options: ConnectOptions): Connect {
  const pacers = new Map<number, Pacer>();
  const tokens = new LRUCache<string, Credentials>({ max: 200 });
  const answers = new LRUCache<string, { value: unknown }>({ max: 1000 });

  return async (repository, fence) => {
    const { installationId, repositoryId, owner, repo } = repository;
    if (!isServed(options.owners, owner)) throw new NoAccess(`PLANFIRST_OWNERS does not name ${owner}.`);
    const name = [installationId, repositoryId, owner, repo].join("/");
    const pacer = pacers.get(installationId) ?? new Pacer(installationId, options);
    pacers.set(installationId, pacer);
    const { pause } = pacer;
    const app = await pause.heed(options.identity());
    const credentials = tokens.get(name) ?? cachedCredentials(options, repository, pause);
    tokens.set(name, credentials);

    return {
      octokit: pacedOctokit(options, installationId, { pacer, credentials, fence, clock: options.clock }),
      at: { owner, repo },
      app,
      async readToken() {
        await pause.waitOut();
        return (await mintToken(options, repository, pause, { contents: "read" })).token;
      },
      async remember<T>(key: string, read: () => Promise<T>): Promise<T> {
        const answer = answers.get(`${name}/${key}`) ?? { value: await read() };
        answers.set(`${name}/${key}`, answer);
        return answer.value as T;
      },
    };
  };
}

function pacedOctokit(
  { baseUrl, secrets, meter, log }: ConnectOptions,
  installationId: number,
  sender: Sender,
): Octokit {
  type Options = Route & {
    headers: Record<string, unknown>;
    request?: { lateParameters?: LateParameters; signal?: AbortSignal };
  };
  const hook = async (request: (options: Options) => Promise<unknown>, options: Options): Promise<unknown> => {
    const prepare = async (): Promise<boolean> => {
      const late = await options.request?.lateParameters?.();
      Object.assign(options, late);
      return late !== null;
    };
    const sendWith = (token: string): Promise<unknown> => {
      // Octokit's inner hooks are bound to this very object, so a copy would be ignored.
      Object.assign(options, redactedProse(options, secrets));
      options.headers.authorization = `token ${token}`;
      options.request = { ...options.request, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) };
      const reply = request(options);
      void headersOf(reply).then((headers) => meter.gitHubAnswered(installationId, headers));
      return reply;
    };
    return (await send(options, sendWith, sender, prepare)) ?? notModified;
  };
  return new ProbotOctokit({ baseUrl, log, ...withoutProbotsPacing, authStrategy: () => ({ hook }) });
}

/** A refusal has them too. Undefined if GitHub did not answer. */
async function headersOf(reply: Promise<unknown>): Promise<unknown> {
  const response = await reply.catch((error?: { response?: unknown }) => error?.response);
  return responseSchema.safeParse(response).data?.headers;
}

function cachedCredentials(options: ConnectOptions, repository: RepositoryRef, pause: Pause): Credentials {
  let current: { token: string; expiresAt: number } | null = null;
  return {
    async token() {
      if (!current || current.expiresAt - options.clock.now() < RENEW_BEFORE_MS) {
        current = await mintToken(options, repository, pause);
      }
      return current.token;
    },
    discard(token) {
      if (current?.token === token) current = null;
    },
  };
}

async function mintToken(
  { appOctokit, secrets, clock }: ConnectOptions,
  { installationId, repositoryId }: RepositoryRef,
  pause: Pause,
  permissions?: { contents: "read" },
): Promise<{ token: string; expiresAt: number }> {
  try {
    const { data } = await pause.heed(
      appOctokit.rest.apps.createInstallationAccessToken({
        installation_id: installationId,
        repository_ids: [repositoryId],
        permissions,
      }),
    );
    const expiresAt = Date.parse(data.expires_at);
    secrets.forgetExpired(clock.now());
    secrets.add(data.token, expiresAt);
    return { token: data.token, expiresAt };
  } catch (cause) {
    if (cause instanceof RateLimited) throw cause;
    // Wrapped, so that a suspended installation's 403 is not taken for a refusal of the request that needed the token.
    const message = `GitHub gave no token for installation ${installationId}.`;
    const refusal = refusalOf(cause);
    throw refusal ? new NoAccess(`${message} ${refusal.reason}`) : new Error(message, { cause });
  }
}
