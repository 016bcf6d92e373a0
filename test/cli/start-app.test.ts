import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { pino } from "pino";
import { Probot, ProbotOctokit } from "probot";
import { expect, onTestFinished, test, vi } from "vitest";
import { startApp } from "../../src/cli/start-app.ts";
import { readAppSettings } from "../../src/config/server-settings.ts";
import { Secrets } from "../../src/text/secrets.ts";
import { aFolder } from "../stand-in/fixture.ts";
import { serveOnLoopback } from "../world/loopback.ts";
import { until } from "../world/until.ts";

test("before the sweep has started, a request for a token that GitHub never answers ends at its time limit", async () => {
  const limits = [];
  const timeout = vi.spyOn(AbortSignal, "timeout").mockImplementation(() => {
    limits.push(new AbortController());
    return limits.at(-1).signal;
  });
  onTestFinished(() => timeout.mockRestore());
  const asked = [];
  const baseUrl = await serveOnLoopback(({ url }, response) => {
    asked.push({ url, limits: limits.length, ended: once(response, "close") });
    if (url === "/app") response.setHeader("content-type", "application/json").end('{"id":1,"slug":"planfirst"}');
  });

  const log = pino({ level: "silent" });
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const probot = new Probot({
    appId: 1,
    privateKey: privateKey.export({ type: "pkcs1", format: "pem" }),
    baseUrl,
    log,
    Octokit: ProbotOctokit.defaults({ retry: { enabled: false } }),
  });
  const environment = { OPENAI_API_KEY: "unused", PLANFIRST_SANDBOX: "none", PLANFIRST_DATA_DIR: await aFolder() };
  const host = { probot, log, secrets: new Secrets(), privateKeyPath: null };
  const app = await startApp(readAppSettings(environment).settings, host);
  onTestFinished(app.stop);

  const payload = { action: "created", installation: { id: 7 }, repositories: [{ id: 9, full_name: "o/r" }] };
  await app.intake({ id: "1", name: "installation", payload });
  await until("a token is asked for", () => asked.length === 2);
  expect(asked).toMatchObject([
    { url: "/app", limits: 1 },
    { url: "/app/installations/7/access_tokens", limits: 2 },
  ]);

  limits[1].abort();
  await asked[1].ended;
});
