import { type Logger, ProbotOctokit } from "probot";
import { z } from "zod";
import type { Login, RepositoryRef } from "../run/issue.ts";
import type { Secrets } from "../text/secrets.ts";
import { type Octokit, withoutProbotsPacing } from "./connect.ts";
import { orRefusal } from "./errors.ts";

export type Installation = { id: number; owner: Login };

export type FailedDelivery = {
  /** Of the attempt. It is too large for a number. */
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

type Options = { appOctokit: Octokit; baseUrl: string; secrets: Secrets; log: Logger };

const REQUEST_TIMEOUT_MS = 60_000;

const installationSchema = z.object({
  id: z.number(),
  // An enterprise has no login, and no repositories of its own.
  account: z.object({ login: z.string().optional() }).nullable(),
  suspended_at: z.string().nullish(),
});

const deliverySchema = z.object({
  id: z.union([z.bigint(), z.int()]).transform(String),
  guid: z.string(),
  delivered_at: z.string(),
  status_code: z.number(),
  event: z.string(),
  action: z.string().nullable(),
  installation_id: z.number().nullable(),
  repository_id: z.number().nullable(),
});

export function appApi(options: Options): AppApi {
  const octokit = withTimeout(options.appOctokit);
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
    repositories: (installationId) => repositoriesOf(options, installationId),
    failedDeliveries: (since) => failedDeliveries(octokit, since),
    async redeliver({ id }) {
      // As a plain string, since Octokit's types take the id for a number.
      const route: string = "POST /app/hook/deliveries/{delivery_id}/attempts";
      await orRefusal(octokit.request(route, { delivery_id: id }));
    },
  };
}

function withTimeout(octokit: Octokit): Octokit {
  octokit.hook.before("request", (options) => {
    options.request = { ...options.request, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) };
  });
  return octokit;
}

/** The one token that is not narrowed to a repository. It can read their metadata, and nothing in them. */
async function repositoriesOf(
  { appOctokit, baseUrl, secrets, log }: Options,
  installationId: number,
): Promise<RepositoryRef[]> {
  const { data } = await appOctokit.rest.apps.createInstallationAccessToken({
    installation_id: installationId,
    permissions: { metadata: "read" },
  });
  secrets.add(data.token, Date.parse(data.expires_at));
  const octokit = withTimeout(
    new ProbotOctokit({ baseUrl, log, ...withoutProbotsPacing, auth: { token: data.token } }),
  );
  return (await octokit.paginate("GET /installation/repositories", { per_page: 100 }))
    .filter(({ archived }) => !archived)
    .map(({ id, owner, name }) => ({ installationId, repositoryId: id, owner: owner.login, repo: name }));
}

async function failedDeliveries(octokit: Octokit, since: number): Promise<FailedDelivery[]> {
  const attempts: z.infer<typeof deliverySchema>[] = [];
  // Newest first, by cursor. An older GitHub Enterprise Server ignores `status`, so the codes are looked at too.
  const route: string = "GET /app/hook/deliveries";
  for await (const { data } of octokit.paginate.iterator(route, { per_page: 100, status: "failure" })) {
    const page = z.array(deliverySchema).parse(data);
    const recent = page.filter(({ delivered_at }) => Date.parse(delivered_at) >= since);
    attempts.push(...recent);
    if (recent.length < page.length) break;
  }
  return attempts
    .filter(({ status_code }) => status_code < 200 || status_code >= 300)
    .map(({ id, guid, installation_id, repository_id, event, action }) => ({
      id,
      guid,
      installationId: installation_id,
      repositoryId: repository_id,
      isLabel: event === "issues" && action === "labeled",
    }))
    .reverse();
}
