import { createAppAuth } from "@octokit/auth-app";
import { paginateGraphQL, type paginateGraphQLInterface } from "@octokit/plugin-paginate-graphql";
import { Octokit as RestOctokit } from "@octokit/rest";
import { pino } from "pino";

const PagingOctokit = RestOctokit.plugin(paginateGraphQL);

/** What the app uses of a client, whether that is Probot's or `@octokit/rest`. */
export type Octokit = Pick<RestOctokit, "request" | "rest" | "paginate"> & paginateGraphQLInterface;

export type AppCredentials = { appId: number; privateKey: string };

/** For setup and doctor. It reports a fault at once, where the server's would try again. `signal` ends its requests. */
export function plainOctokit(baseUrl: string, auth: AppCredentials | string | undefined, signal: AbortSignal): Octokit {
  const authStrategy = typeof auth === "object" ? createAppAuth : undefined;
  return new PagingOctokit({ baseUrl, auth, authStrategy, log: pino({ level: "silent" }), request: { signal } });
}
