import { createHmac, generateKeyPairSync } from "node:crypto";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, inject, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { webhookNames } from "../../src/web/intake.ts";
import { aWorld } from "../journeys/journey.ts";
import { serveOnLoopback } from "../world/loopback.ts";
import { freePort } from "../world/server.ts";
import { gate } from "../world/until.ts";
import { hangingGit } from "./hanging-git.ts";

/** Runs `planfirst` in an empty directory, for a start that is not meant to last. */
async function planfirst(args: string[], env = {}, { dotEnv, ...more } = {}) {
  const cwd = await mkdtemp(join(tmpdir(), "planfirst-cli-"));
  onTestFinished(() => rm(cwd, { recursive: true, force: true }));
  if (dotEnv) await writeFile(join(cwd, ".env"), dotEnv);
  const options = { cwd, env: { PATH: process.env.PATH, ...env }, extendEnv: false, reject: false, timeout: 30_000 };
  return execa(process.execPath, [inject("planfirst"), ...args], { ...options, ...more });
}

test("missing settings are named at the start, also beside a .env, and there is no default webhook secret", async () => {
  const { exitCode, stderr } = await planfirst(["serve"], {}, { dotEnv: "APP_ID=12\n" });
  expect(stderr).toMatch(/WEBHOOK_SECRET is not set\. Choose/);
  expect(stderr).not.toContain("APP_ID");
  expect(exitCode).toBe(1);
});

test.each([[["lint"]], [["nonsense"]], [["serve", "--port"]]])("planfirst %s is a wrong call", async (args) => {
  expect(await planfirst(args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("Usage:") });
});

test("a start that cannot work names the setting to change", async () => {
  const { settings } = await aWorld();
  const elsewhere = { ...settings, PLANFIRST_DATA_DIR: "data", PORT: String(await freePort()) };
  const otherKey = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
    type: "pkcs1",
    format: "pem",
  });

  for (const [wrong, named] of [
    [{ PORT: settings.PORT }, /is already in use.*PORT/],
    [{ PRIVATE_KEY: otherKey }, /does not accept APP_ID with this private key/],
    [{ PLANFIRST_DATA_DIR: "/dev/null/data" }, /PLANFIRST_DATA_DIR .* cannot hold the database/],
    [{ PLANFIRST_DATA_DIR: settings.PLANFIRST_DATA_DIR }, /Another server is using PLANFIRST_DATA_DIR/],
    [{ DATABASE_URL: `postgres://planfirst@127.0.0.1:${await freePort()}/db` }, /DATABASE_URL .*ECONNREFUSED/],
  ]) {
    const { exitCode, stderr } = await planfirst(["serve"], { ...elsewhere, ...wrong });
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(named)]);
  }
});

test("a webhook with a wrong signature or shape gets a 400, and the log keeps no secret", async () => {
  const { url, settings, log } = await aWorld({ ownProcess: true });
  const post = (body: string, secret: string) =>
    fetch(`${url}/api/github/webhooks`, {
      method: "POST",
      body,
      headers: {
        "content-type": "application/json",
        "x-github-event": "issues",
        "x-github-delivery": "1",
        "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
      },
    });

  expect((await post("{}", "development")).status).toBe(400);
  expect((await post("{", settings.WEBHOOK_SECRET)).status).toBe(400);
  const misshapen = await post('{"action":"labeled","installation":{"id":1}}', settings.WEBHOOK_SECRET);
  expect([misshapen.status, await misshapen.text()]).toEqual([400, "Bad Request\n"]);
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
  expect(log()).not.toContain(settings.WEBHOOK_SECRET);
});

test("SIGTERM stops the server cleanly while git runs", async () => {
  const { PATH, started } = await hangingGit("GIT_DIR");
  const { maintainer, server, stored } = await aWorld({ ownProcess: true, env: { PATH } });
  await maintainer.openIssue("Add colours", "Please.", ["plan first"]);
  await started();

  expect(await server().stop("SIGTERM")).toBe(0);
  expect(await stored("SELECT starts FROM jobs")).toEqual([{ starts: 0 }]);
});

test("SIGTERM stops the server cleanly while it is still starting", async () => {
  const { settings } = await aWorld();
  const greeting = gate();
  const apiUrl = await serveOnLoopback((_, response) => greeting.pass().then(() => response.writeHead(422).end()));
  const own = { PLANFIRST_DATA_DIR: "data", PORT: String(await freePort()) };
  const stop = new AbortController();
  const ended = planfirst(
    ["serve"],
    { ...settings, ...own, GITHUB_API_URL: apiUrl },
    { cancelSignal: stop.signal, forceKillAfterDelay: false },
  );

  await greeting.reached;
  stop.abort();
  greeting.open();
  expect(await ended).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("Stopping") });
});

test("app.yml subscribes to the webhooks that the server handles", async () => {
  const manifest = parse(await readFile(new URL("../../app.yml", import.meta.url), "utf8"));
  const alwaysSent = ["installation", "installation_repositories"];
  expect([...manifest.default_events, ...alwaysSent].sort()).toEqual([...webhookNames].sort());
});
