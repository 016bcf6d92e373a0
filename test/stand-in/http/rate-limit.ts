import type { Hub } from "../state.ts";
import type { Reply } from "./route.ts";

const LIMIT = 5000;
const HOUR_MS = 3_600_000;

/** The answer while the installation's hourly budget is spent. GraphQL gives it with the status 200. */
export function rateLimitReply({ rateLimitedUntil }: Hub, graphql: boolean): Reply | undefined {
  if (rateLimitedUntil <= Date.now()) return undefined;
  const message = "API rate limit exceeded for this installation.";
  const headers = budgetHeaders(graphql ? "graphql" : "core", LIMIT, rateLimitedUntil);
  return graphql
    ? { status: 200, headers, body: { errors: [{ type: "RATE_LIMITED", message }] } }
    : { status: 403, headers, body: { message, documentation_url: "https://docs.github.com/rest" } };
}

/** Counts an installation's request, and says so in the reply. Only `spendRateLimit` takes the last of the budget. */
export function charged(hub: Hub, graphql: boolean, reply: Reply): Reply {
  if (hub.budget.resetAt <= Date.now()) hub.budget = { core: 0, graphql: 0, resetAt: Date.now() + HOUR_MS };
  const { budget } = hub;
  const resource = graphql ? "graphql" : "core";
  if (reply.status !== 304) budget[resource] = Math.min(budget[resource] + 1, LIMIT - 1);
  return { ...reply, headers: { ...budgetHeaders(resource, budget[resource], budget.resetAt), ...reply.headers } };
}

function budgetHeaders(resource: string, used: number, resetAt: number): Record<string, string> {
  const values = { limit: LIMIT, remaining: LIMIT - used, used, reset: Math.ceil(resetAt / 1000), resource };
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [`x-ratelimit-${name}`, String(value)]));
}
