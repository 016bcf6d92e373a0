import { LRUCache } from "lru-cache";
import { z } from "zod";
import { systemClock } from "../engine/ports.ts";
import type { Login, RepositoryRef } from "../run/issue.ts";
import { type AppClient, createToken, type MintedToken, serverOctokit } from "./client.ts";
import { orRefusal, statusOf } from "./errors.ts";
import { type KeptTokens, keptTokens, withToken } from "./tokens.ts";

export type Installation = { id: number; owner: Login };

/** One try at delivering a webhook. */
export type WebhookDelivery = z.infer<typeof deliverySchema>;

/** A plain string, since Octokit's types do not know the `status` filter. */
export const DELIVERIES: string = "GET /app/hook/deliveries";

const installationSchema = z.object({
  id: z.number(),
  // An enterprise has no login, and no repositories of its own.
  account: z.object({ login: z.string().optional() }).nullable(),
  suspended_at: z.string().nullish(),
});

export const deliverySchema = z
  .object({
    // Too large for a number.
    id: z.union([z.bigint(), z.int()]).transform(String),
    // The webhook's own id, as in `X-GitHub-Delivery`. A redelivery keeps it.
    guid: z.string(),
    delivered_at: z.string(),
    status: z.string(),
    status_code: z.number(),
    event: z.string(),
    action: z.string().nullable(),
    installation_id: z.number().nullable(),
    repository_id: z.number().nullable(),
  })
  .transform(({ delivered_at: at, status_code: statusCode, installation_id, repository_id, ...rest }) => ({
    ...rest,
    at,
    statusCode,
    installationId: installation_id,
    repositoryId: repository_id,
  }));

/** GitHub's API for what concerns no one repository. */
export class AppApi {
  readonly #client: AppClient;
  readonly #tokens: KeptTokens = new LRUCache({ max: 400 });

  constructor(client: AppClient) {
    this.#client = client;
  }

  /** Without the suspended ones. */
  async installations(): Promise<Installation[]> {
    const all = await this.#client.appOctokit.paginate("GET /app/installations", { per_page: 100 });
    const active = installationSchema
      .array()
      .parse(all)
      .filter(({ suspended_at }) => !suspended_at);
    return active.flatMap(({ id, account }) => (account?.login ? { id, owner: account.login } : []));
  }

  /** Without the archived ones, in which nothing can happen. */
  async repositories(installationId: number): Promise<RepositoryRef[]> {
    // The one token that is not narrowed to a repository. It can read their metadata, and nothing in them.
    const mint = (): Promise<MintedToken> =>
      createToken(this.#client, installationId, { permissions: { metadata: "read" } });
    const tokens = keptTokens(this.#tokens, String(installationId), mint, systemClock);
    const listed = await withToken(tokens, (token) =>
      serverOctokit(this.#client, { auth: { token } }).paginate("GET /installation/repositories", { per_page: 100 }),
    );
    return listed
      .filter(({ archived }) => !archived)
      .map(({ id, owner, name }) => ({ installationId, repositoryId: id, owner: owner.login, repo: name }));
  }

  /** Oldest first. */
  async failedDeliveries(since: number): Promise<WebhookDelivery[]> {
    const deliveries: WebhookDelivery[] = [];
    // Newest first, by cursor. GitHub's `status` filter would leave out those that got a redirect or no answer.
    const pages = this.#client.appOctokit.paginate.iterator(DELIVERIES, { per_page: 100 });
    for await (const { data } of pages) {
      const page = z.array(deliverySchema).parse(data);
      const recent = page.filter(({ at }) => Date.parse(at) >= since);
      deliveries.push(...recent);
      if (recent.length < page.length) break;
    }
    return deliveries.filter((delivery) => !hasArrived(delivery)).reverse();
  }

  /** False if GitHub refuses, which it may also do with a 400. */
  redeliver({ id }: WebhookDelivery): Promise<boolean> {
    // As a plain string, since Octokit's types take the id for a number.
    const route: string = "POST /app/hook/deliveries/{delivery_id}/attempts";
    return orRefusal(this.#client.appOctokit.request(route, { delivery_id: id })).then(
      ({ kind }) => kind === "done",
      (error: unknown) => (statusOf(error) === 400 ? false : Promise.reject(error)),
    );
  }
}

export function hasArrived({ statusCode }: WebhookDelivery): boolean {
  return statusCode >= 200 && statusCode < 300;
}
