import { LRUCache } from "lru-cache";
import { z } from "zod";
import { isServed, type Owners } from "../config/server-settings.ts";
import { type Meter, NoAccess, RateLimited } from "../engine/ports.ts";
import type { RepositoryRef } from "../run/issue.ts";
import { type Api, type AppClient, createToken, type MintedToken, serverOctokit } from "./client.ts";
import { refusalOf } from "./errors.ts";
import { Pacer, type PacerOptions } from "./pacer.ts";
import { send } from "./send.ts";
import { type KeptTokens, keptTokens } from "./tokens.ts";

/** `fence` is asked just before each write is sent. This and any request may throw `NoAccess` or `RateLimited`. */
export type Connect = (repository: RepositoryRef & { number?: number }, fence: () => Promise<void>) => Promise<Api>;

type ConnectOptions = AppClient &
  PacerOptions & { identity(): Promise<Api["app"]>; owners: Owners; meter: Pick<Meter, "gitHubAnswered"> };

const appSchema = z.object({ id: z.number(), slug: z.string() });

/** Who the app is. GitHub is asked until it has answered once. */
export function identityOf({ appOctokit }: AppClient): () => Promise<Api["app"]> {
  let app: Api["app"] | undefined;
  return async () => {
    app ??= appSchema.parse((await appOctokit.rest.apps.getAuthenticated()).data);
    return app;
  };
}

/** A token keeps the permissions that it was made with, so `forgetTokens` is for when an installation grants more. */
export function connectToGitHub(options: ConnectOptions): Connect & { forgetTokens(): void } {
  const { clock, secrets, meter } = options;
  const pacers = new Map<number, Pacer>();
  const minted: KeptTokens = new LRUCache({ max: 400 });
  const minting = new Map<string, Promise<MintedToken>>();
  const answers = new LRUCache<string, { value: unknown }>({ max: 1000 });

  const connect: Connect = async (repository, fence) => {
    const { installationId, repositoryId, owner, repo } = repository;
    if (!isServed(options.owners, owner)) throw new NoAccess(`PLANFIRST_OWNERS does not name ${owner}.`);
    const name = [installationId, repositoryId, owner, repo].join("/");
    const pacer = pacers.get(installationId) ?? new Pacer(installationId, options);
    pacers.set(installationId, pacer);
    const { pause } = pacer;
    const app = await pause.startIfLimited(options.identity());

    function mint(permissions?: { contents: "read" }): Promise<MintedToken> {
      secrets.forgetExpired(clock.now());
      const request = createToken(options, installationId, { repository_ids: [repositoryId], permissions });
      return pause.startIfLimited(request).catch((cause: unknown) => {
        if (cause instanceof RateLimited) throw cause;
        // Wrapped, so that a suspended installation's 403 is not taken for a refusal of the request that needed the token.
        const message = `GitHub gave no token for installation ${installationId}.`;
        const refusal = refusalOf(cause);
        throw refusal ? new NoAccess(`${message} ${refusal.reason}`) : new Error(message, { cause });
      });
    }
    /** Requests that are made together wait for one token. */
    function shared(key: string, begin: () => Promise<MintedToken>): Promise<MintedToken> {
      const token = minting.get(key) ?? begin().finally(() => minting.delete(key));
      minting.set(key, token);
      return token;
    }
    const tokens = keptTokens(minted, name, () => shared(name, mint), clock);
    const mintForGit = (): Promise<MintedToken> =>
      shared(`${name}/read`, () => pause.waitOut().then(() => mint({ contents: "read" })));
    const onAnswer = (headers: unknown): void => meter.gitHubAnswered(installationId, headers);
    const issue = `${repositoryId}#${repository.number}`;
    const hook = send.bind(null, { pacer, issue, tokens, clock, secrets, fence, onAnswer });

    return {
      octokit: serverOctokit(options, { authStrategy: () => ({ hook }) }),
      at: { owner, repo },
      app,
      readTokens: keptTokens(minted, `${name}/read`, mintForGit, clock),
      permissions: () => tokens.current().then(() => minted.get(name)?.permissions ?? []),
      hasRoom: () => pacer.hasRoom(),
      redact: (text) => secrets.redact(text),
      clock,
      async remember<T>(key: string, read: () => Promise<T>): Promise<T> {
        const answer = answers.get(`${name}/${key}`) ?? { value: await read() };
        answers.set(`${name}/${key}`, answer);
        return answer.value as T;
      },
    };
  };
  return Object.assign(connect, { forgetTokens: () => minted.clear() });
}
