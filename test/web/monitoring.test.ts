import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { createMetrics, monitoringRoutes } from "../../src/web/monitoring.ts";
import { handlerOf } from "../../src/web/router.ts";
import { serveOnLoopback } from "../world/loopback.ts";

const backlog = { issues: 2, waitingJobs: 3, runningJobs: 1, liveRuns: 4 };

async function routesOver(readBacklog) {
  const routes = handlerOf(monitoringRoutes(readBacklog, createMetrics()));
  const url = await serveOnLoopback(async (request, response) => {
    if (!(await routes(request, response))) response.writeHead(404).end();
  });
  return async (path: string, method = "GET") => {
    const response = await fetch(url + path, { method });
    return { status: response.status, text: await response.text() };
  };
}

test("while the database is away the server is alive but not ready, and shows no stale depth", async () => {
  let isAway = false;
  const get = await routesOver(async () => (isAway ? Promise.reject(new Error("password=x")) : backlog));
  expect((await get("/readyz")).status).toBe(200);
  expect((await get("/metrics")).text).toContain('planfirst_queue_depth{lane="decide"} 2');

  isAway = true;
  expect((await get("/healthz")).status).toBe(200);
  expect(await get("/readyz")).toEqual({ status: 503, text: "The database does not answer.\n" });
  const metrics = (await get("/metrics")).text;
  expect(metrics).toContain("planfirst_store_up 0");
  expect(metrics).not.toContain("planfirst_queue_depth{");
});

test("a database that hangs is asked once, and every probe still gets an answer", async () => {
  let asked = 0;
  const get = await routesOver(() => new Promise(() => asked++));
  const answers = await Promise.all([get("/readyz"), get("/readyz?again"), get("/metrics")]);
  expect(answers.map(({ status }) => status)).toEqual([503, 503, 200]);
  expect(asked).toBe(1);
});

test("other paths and methods are left to other handlers", async () => {
  const get = await routesOver(async () => backlog);
  expect([(await get("/metrics/x")).status, (await get("/healthz", "POST")).status]).toEqual([404, 404]);
});

test.each(["GET", "HEAD"])("a load balancer's %s over HTTP/1.0, with no host, is answered", async (method) => {
  const url = await serveOnLoopback(handlerOf(monitoringRoutes(async () => backlog, createMetrics())));
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  socket.write(`${method} /healthz HTTP/1.0\r\n\r\n`);
  expect(await text(socket)).toMatch(/^HTTP\/1\.1 200 .*cache-control: no-store/s);
});
