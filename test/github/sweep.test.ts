import nock from "nock";
import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { RateLimited } from "../../src/engine/ports.ts";
import { AppApi } from "../../src/github/app-api.ts";
import { plainOctokit } from "../../src/github/client.ts";
import { redeliverFailed, startSweep } from "../../src/github/sweep.ts";
import { aStoreInMemory } from "../store/stores.ts";
import { until } from "../world/until.ts";

test("on the timer, one of several servers sweeps for all", async () => {
  const store = await aStoreInMemory();
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const app = { installations: vi.fn(async () => []) };
  const parts = { store, app, owners: null, sweepSeconds: 300, log: pino({ level: "silent" }) };

  const stops = [1, 2, 3].map(() => startSweep(parts));
  await vi.advanceTimersByTimeAsync(1);
  app.installations.mockClear();
  await vi.advanceTimersByTimeAsync(4 * 300_000);
  for (const stop of stops) stop();

  expect(app.installations).toHaveBeenCalledTimes(4);
});

test("a backlog of failed webhooks is asked for over several sweeps, and then read no more", async () => {
  const store = await aStoreInMemory();
  const at = Date.now() - 3_600_000;
  const failed = Array.from({ length: 210 }, (_, index) => ({ guid: `${index}`, installationId: index < 10 ? 2 : 1 }));
  const app = { failedDeliveries: vi.fn(async (since) => (since <= at ? failed : [])), redeliver: async () => true };
  const sweep = async () => (await redeliverFailed({ store, app }, [{ id: 1 }])).length;

  expect([await sweep(), await sweep(), await sweep()]).toEqual([150, 50, 0]);
  expect(app.failedDeliveries).toHaveLastResolvedWith([]);
});

test.each([
  ["that got a redirect or no answer are asked for again", [302, 200, 0], 202, [1, 3]],
  ["are all asked for again, although GitHub refuses the first", [500, 500], 400, [1, 2]],
])("webhooks %s", async (_, codes, firstAnswer, expected) => {
  const baseUrl = "http://127.0.0.1:9";
  const about = { status: "", event: "issues", action: null, installation_id: 1, repository_id: 1 };
  const delivered_at = new Date().toISOString();
  const log = codes.map((status_code, index) => ({
    ...about,
    id: index + 1,
    guid: `g${index}`,
    delivered_at,
    status_code,
  }));
  const asked = [];
  onTestFinished(() => nock.cleanAll());
  nock(baseUrl)
    .persist()
    .get("/app/hook/deliveries")
    .query(true)
    // GitHub's filter means the codes from 400 up.
    .reply(200, (url) => log.filter(({ status_code }) => !url.includes("failure") || status_code >= 400).reverse())
    .post(/attempts$/)
    .reply((url) => [asked.push(Number(url.split("/")[4])) === 1 ? firstAnswer : 202, {}]);
  const app = new AppApi({ appOctokit: plainOctokit(baseUrl, "jwt", new AbortController().signal) });

  await redeliverFailed({ store: await aStoreInMemory(), app }, [{ id: 1 }]);
  expect(asked).toEqual(expected);
});

test("a rate limit leaves an installation to a later sweep, and is kept to until then", async () => {
  const store = await aStoreInMemory();
  const limited = { status: 429, response: { headers: { "retry-after": "3600" } } };
  const app = {
    installations: async () => [1, 2].map((id) => ({ id, owner: "o" })),
    failedDeliveries: async () => [],
    repositories: vi.fn(async (id) =>
      id === 1 ? Promise.reject(limited) : [{ repositoryId: 1 }, { repositoryId: 2 }],
    ),
  };
  const connect = vi.fn(() => Promise.reject(new RateLimited(60_000)));
  const log = { info: vi.fn(), warn: vi.fn() };
  async function sweep() {
    log.info.mockClear();
    onTestFinished(startSweep({ store, app, connect, owners: null, sweepSeconds: 300, log }));
    await until("the sweep is over", () => log.info.mock.lastCall?.[1] === "Swept GitHub");
  }

  await sweep();
  expect(connect).toHaveBeenCalledOnce();
  app.repositories.mockClear();
  await sweep();
  expect(app.repositories.mock.calls).toEqual([[2]]);
  expect(log.warn).not.toHaveBeenCalled();
});
