import { z } from "zod";
import type { Login, RepositoryRef } from "../run/issue.ts";
import { type AppClient, serverOctokit } from "./client.ts";
import { orRefusal } from "./errors.ts";

export type Installation = { id: number; owner: Login };

export type FailedDelivery = {
  /** Of this one try. It is too large for a number. */
  id: string;
  /** Of the webhook, as in `X-GitHub-Delivery`. A redelivery keeps it. */
  guid: string;
  installationId: number | null;
  repositoryId: number | null;
  isLabel: boolean;
};

/** GitHub's API for what concerns no one repository. */
export type AppApi = {
  /** Without the suspended ones. */
  installations(): Promise<Installation[]>;
  /** Without the archived ones, in which nothing can happen. */
  repositories(installationId: number): Promise<RepositoryRef[]>;
  /** Oldest first. */
  failedDeliveries(since: number): Promise<FailedDelivery[]>;
  /** One that GitHub will not send again counts as done. */
  redeliver(delivery: FailedDelivery): Promise<void>;
};

const installationSchema = z.object({
  id: z.number(),
  // An enterprise has no login, and no repositories of its own.
  account: z.object({ login: z.string().optional() }).nullable(),
  suspended_at: z.string().nullish(),
});

/** One try at delivering a webhook. `status` is GitHub's wording of the outcome. */
export const deliverySchema = z.object({
  id: z.union([z.bigint(), z.int()]).transform(BigInt),
  guid: z.string(),
  delivered_at: z.string(),
  status: z.string(),
  status_code: z.number(),
  event: z.string(),
  action: z.string().nullable(),
  installation_id: z.number().nullable(),
  repository_id: z.number().nullable(),
});

export function appApi(client: AppClient): AppApi {
  const octokit = client.appOctokit;
  return {
    async installations() {
      const all = await octokit.paginate("GET /app/installations", { per_page: 100 });
      return z
        .array(installationSchema)
        .parse(all)
        .flatMap(({ id, account, suspended_at }) =>
          account?.login && !suspended_at ? { id, owner: account.login } : [],
        );
    },
    repositories: (installationId) => repositoriesOf(client, installationId),
    failedDeliveries: (since) => failedDeliveries(client, since),
    async redeliver({ id }) {
      // As a plain string, since Octokit's types take the id for a number.
      const route: string = "POST /app/hook/deliveries/{delivery_id}/attempts";
      await orRefusal(octokit.request(route, { delivery_id: id }));
    },
  };
}

/** The one token that is not narrowed to a repository. It can read their metadata, and nothing in them. */
async function repositoriesOf(client: AppClient, installationId: number): Promise<RepositoryRef[]> {
  const { data } = await client.appOctokit.rest.apps.createInstallationAccessToken({
    installation_id: installationId,
    permissions: { metadata: "read" },
  });
  client.secrets.add(data.token, Date.parse(data.expires_at));
  const octokit = serverOctokit(client, { auth: { token: data.token } });
  return (await octokit.paginate("GET /installation/repositories", { per_page: 100 }))
    .filter(({ archived }) => !archived)
    .map(({ id, owner, name }) => ({ installationId, repositoryId: id, owner: owner.login, repo: name }));
}

async function failedDeliveries({ appOctokit: octokit }: AppClient, since: number): Promise<FailedDelivery[]> {
  const deliveries: z.infer<typeof deliverySchema>[] = [];
  // Newest first, by cursor. An older GitHub Enterprise Server ignores `status`, so the codes are looked at too.
  const route: string = "GET /app/hook/deliveries";
  for await (const { data } of octokit.paginate.iterator(route, { per_page: 100, status: "failure" })) {
    const page = z.array(deliverySchema).parse(data);
    const recent = page.filter(({ delivered_at }) => Date.parse(delivered_at) >= since);
    deliveries.push(...recent);
    if (recent.length < page.length) break;
  }
  return deliveries
    .filter(({ status_code }) => status_code < 200 || status_code >= 300)
    .map(({ id, guid, installation_id, repository_id, event, action }) => ({
      id: String(id),
      guid,
      installationId: installation_id,
      repositoryId: repository_id,
      isLabel: event === "issues" && action === "labeled",
    }))
    .reverse();
}
