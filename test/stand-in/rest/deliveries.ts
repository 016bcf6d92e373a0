import { timestamp } from "../git/commits.ts";
import { MAX_PAGE_SIZE } from "../http/paging.ts";
import { found, Refusal } from "../http/refusal.ts";
import { type Call, type Reply, route } from "../http/route.ts";
import { APP, REPOSITORY } from "../state.ts";
import type { Attempt } from "../webhooks/deliveries.ts";

const statusCodeOf = ({ delivery: { status } }: Attempt): number => (typeof status === "number" ? status : 502);

function attemptJson(attempt: Attempt): object {
  const { id, at, redelivery, delivery } = attempt;
  const code = statusCodeOf(attempt);
  const answered = code < 300 ? "OK" : `Invalid HTTP Response: ${code}`;
  return {
    id,
    guid: delivery.guid,
    delivered_at: timestamp(at),
    redelivery,
    duration: 0.01,
    status: delivery.status === "failed" ? "failed to connect" : answered,
    status_code: code,
    event: delivery.event,
    action: delivery.action ?? null,
    installation_id: APP.installationId,
    repository_id: "repository" in delivery.payload ? REPOSITORY.id : null,
  };
}

/** Newest first. A cursor names the last attempt of the page before. */
function listAttempts({ hub, url, query }: Call): Reply {
  const [cursor, status] = [query("cursor"), query("status")];
  if (cursor !== undefined && !/^v1_\d+$/.test(cursor)) throw new Refusal(400, "Invalid cursor");
  const rest = hub.deliveries.attempts
    .filter(({ id }) => cursor === undefined || id < BigInt(cursor.slice("v1_".length)))
    .filter((attempt) => status === undefined || status === (statusCodeOf(attempt) < 400 ? "success" : "failure"))
    .reverse();
  const page = rest.slice(0, Math.min(Number(query("per_page") ?? 30), MAX_PAGE_SIZE));
  const next = new URL(url);
  next.searchParams.set("cursor", `v1_${page.at(-1)?.id}`);
  const headers = page.length < rest.length ? { link: `<${next}>; rel="next"` } : undefined;
  return { status: 200, body: page.map(attemptJson), headers };
}

function redeliver({ hub: { deliveries }, param }: Call): Reply {
  deliveries.redeliver(found(deliveries.attempts.find(({ id }) => id === BigInt(param("delivery_id")))).delivery);
  return { status: 202, body: {} };
}

export const deliveryRoutes = [
  route("GET /app/hook/deliveries", { only: "jwt" }, listAttempts),
  route("POST /app/hook/deliveries/{delivery_id}/attempts", { only: "jwt" }, redeliver),
];
