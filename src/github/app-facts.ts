import { z } from "zod";
import type { Octokit } from "./client.ts";
import { orNotFound } from "./errors.ts";

/** What an operator needs to recognise the App. `webhookUrl` is null if it has no webhook. */
export type AppFacts = z.infer<typeof appFactsSchema>;
export const appFactsSchema = z.object({
  id: z.number(),
  name: z.string(),
  owner: z.string(),
  installUrl: z.string(),
  webhookUrl: z.string().nullable(),
});

/** GitHub's description of an App. An enterprise has a slug in place of a login. */
const appSchema = z.object({
  id: z.number(),
  name: z.string(),
  owner: z.object({ login: z.string(), slug: z.string() }).partial().nullable(),
  html_url: z.url({ protocol: /^https?$/ }),
});

export function appFactsOf(app: unknown, webhookUrl: string | null): AppFacts {
  const { id, name, owner, html_url } = appSchema.parse(app);
  return {
    id,
    name,
    owner: owner?.login ?? owner?.slug ?? "",
    installUrl: `${html_url}/installations/new`,
    webhookUrl,
  };
}

export async function readAppFacts(asApp: Pick<Octokit, "request">): Promise<AppFacts> {
  const [app, hook] = await Promise.all([asApp.request("GET /app"), orNotFound(asApp.request("GET /app/hook/config"))]);
  return appFactsOf(app.data, hook?.data.url ?? null);
}
