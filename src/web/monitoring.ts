import { setTimeout as sleep } from "node:timers/promises";
import { Counter, Gauge, Histogram, prometheusContentType, Registry } from "prom-client";
import { z } from "zod";
import type { Meter } from "../engine/ports.ts";
import type { Backlog } from "../store/store.ts";
import { Router } from "./router.ts";

type Metrics = Meter & {
  /** Prometheus's text format. Without a backlog, its gauges are left out rather than shown stale. */
  render(backlog: Backlog | null): Promise<string>;
};

/** A probe gets its answer even while the database hangs. */
const ASK_STORE_WITHIN_MS = 2_000;

const noStore = { "cache-control": "no-store" };

/** The routes that an operator's monitoring asks. */
export function monitoringRoutes(readBacklog: () => Promise<Backlog>, metrics: Metrics): Router {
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

  return new Router()
    .get("/healthz", (c) => c.text("ok\n", 200, noStore))
    .get("/readyz", async (c) =>
      (await backlog()) ? c.text("ok\n", 200, noStore) : c.text("The database does not answer.\n", 503, noStore),
    )
    .get("/metrics", async (c) =>
      c.body(await metrics.render(await backlog()), 200, { ...noStore, "content-type": prometheusContentType }),
    );
}

const rateLimitSchema = z.object({
  "x-ratelimit-remaining": z.string().regex(/^\d+$/).transform(Number),
  "x-ratelimit-resource": z.string().default("core"),
});

export function createMetrics(): Metrics {
  const registry = new Registry();
  const about = (name: string, help: string, ...labelNames: string[]) => ({
    name: `planfirst_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const storeUp = new Gauge(about("store_up", "1 if the database answered, else 0."));
  const depth = new Gauge(about("queue_depth", "Issues to look at and jobs to start, over all servers.", "lane"));
  const active = new Gauge(about("active", "Running jobs and live runs, over all servers.", "what"));
  const jobs = new Counter(about("jobs_total", "Starts of jobs that ended on this server.", "kind", "outcome"));
  const times = new Histogram({
    ...about("job_duration_seconds", "How long a start of a job took.", "kind"),
    buckets: [0.1, 0.5, 2, 10, 30, 60, 120, 300, 600, 1800, 3600],
  });
  const tokens = new Counter(about("tokens_total", "Tokens; the cached ones are part of the input.", "role", "type"));
  const remaining = new Gauge(
    about("github_rate_limit_remaining", "As GitHub last told this server.", "installation", "resource"),
  );

  return {
    jobEnded(kind, outcome, seconds) {
      jobs.inc({ kind, outcome });
      times.observe({ kind }, seconds);
    },
    tokensSpent(role, { input, cached, output }) {
      for (const [type, count] of Object.entries({ input, cached, output })) tokens.inc({ role, type }, count);
    },
    gitHubAnswered(installation, headers) {
      const limit = rateLimitSchema.safeParse(headers).data;
      if (limit)
        remaining.set({ installation, resource: limit["x-ratelimit-resource"] }, limit["x-ratelimit-remaining"]);
    },
    render(backlog) {
      storeUp.set(backlog ? 1 : 0);
      depth.reset();
      active.reset();
      if (backlog) {
        depth.set({ lane: "decide" }, backlog.issues);
        depth.set({ lane: "work" }, backlog.waitingJobs);
        active.set({ what: "jobs" }, backlog.runningJobs);
        active.set({ what: "runs" }, backlog.liveRuns);
      }
      return registry.metrics();
    },
  };
}
