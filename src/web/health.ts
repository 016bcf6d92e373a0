import type { IncomingMessage, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Backlog } from "../store/backlog.ts";
import type { Metrics } from "./metrics.ts";

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<boolean>;

type Answer = { status: number; text: string; type?: string };

/** A probe gets its answer even while the database hangs. */
const ASK_STORE_WITHIN_MS = 2_000;

/** The routes that an operator's monitoring asks. */
export function monitoringRoutes(readBacklog: () => Promise<Backlog>, metrics: Metrics): Handler {
  // Anyone can ask, so callers share one query and cannot crowd webhooks out of the database.
  let asking: Promise<Backlog | null> | undefined;
  function backlog(): Promise<Backlog | null> {
    asking ??= readBacklog()
      .catch(() => null)
      .finally(() => {
        asking = undefined;
      });
    return Promise.race([asking, sleep(ASK_STORE_WITHIN_MS, null, { ref: false })]);
  }

  const routes = new Map<string, () => Promise<Answer>>([
    ["/healthz", async () => ({ status: 200, text: "ok\n" })],
    [
      "/readyz",
      async () =>
        (await backlog()) ? { status: 200, text: "ok\n" } : { status: 503, text: "The database does not answer.\n" },
    ],
    ["/metrics", async () => ({ status: 200, text: await metrics.render(await backlog()), type: metrics.contentType })],
  ]);

  return async (request, response) => {
    const route = routes.get(request.url?.split("?")[0] ?? "");
    if (!route || !["GET", "HEAD"].includes(request.method ?? "")) return false;
    const { status, text, type = "text/plain" } = await route();
    response.writeHead(status, { "content-type": type, "cache-control": "no-store" }).end(text);
    return true;
  };
}
