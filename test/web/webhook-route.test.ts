import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { pino } from "pino";
import { Probot } from "probot";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createIntake } from "../../src/web/intake.ts";
import { handlerOf } from "../../src/web/router.ts";
import { webhookRoute } from "../../src/web/webhook-route.ts";

const secret = "a secret";
const MEBIBYTE = 1024 * 1024;
const installed = JSON.stringify({
  action: "created",
  installation: { id: 1 },
  repositories: [{ id: 2, full_name: "example-org/sample" }],
});

let server;
let receive;

beforeEach(async () => {
  receive = vi.fn(async () => {});
  const probot = await new Probot({ githubToken: "unused", secret, log: pino({ level: "silent" }) }).ready();
  const intake = createIntake({ engine: { receive }, issues: {}, appLogin: null, owners: null });
  const handle = handlerOf(webhookRoute(intake, probot.webhooks.verify, probot.log));
  server = createServer(async (request, response) => {
    if (!(await handle(request, response))) response.writeHead(404).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
});

afterEach(() => {
  vi.useRealTimers();
  server.close().closeAllConnections();
});

function open(body: string, headers = {}, suffix = "") {
  return request(`http://127.0.0.1:${server.address().port}/api/github/webhooks${suffix}`, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      "x-github-event": "installation",
      "x-github-delivery": "1",
      "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
      ...headers,
    },
  });
}

async function answerTo(sent) {
  const [response] = await once(sent, "response");
  sent.on("error", () => {});
  return `${response.statusCode} ${await text(response)}`.trim();
}

const post = (body: string, headers = {}) => answerTo(open(body, headers).end(body));

test("a webhook of the largest size that GitHub sends is stored, then acknowledged", async () => {
  expect(await post(installed.padEnd(25 * MEBIBYTE))).toBe("200 OK");
  expect(receive).toHaveBeenCalledOnce();
});

test.each([
  ["a wrong signature", installed, { "x-hub-signature-256": `sha256=${"0".repeat(64)}` }],
  ["a signature that is none", installed, { "x-hub-signature-256": "é" }],
  ["no delivery id", installed, { "x-github-delivery": "" }],
  ["no body", "", {}],
  ["broken JSON", "{", {}],
  ["JSON that is no object", "null", {}],
  ["a payload of the wrong shape", '{"installation":{"id":"one"}}', {}],
  ["a payload with no installation", '{"action":"created"}', {}],
])("%s gets the same bare 400", async (_, body, headers) => {
  expect(await post(body, headers)).toBe("400 Bad Request");
  expect(receive).not.toHaveBeenCalled();
});

test("an event that the app has no use for is acknowledged, whatever its shape", async () => {
  expect(await post('{"zen":"Keep it simple."}', { "x-github-event": "ping" })).toBe("200 OK");
  expect(receive).not.toHaveBeenCalled();
});

test("a form is refused, since the App must send JSON", async () => {
  expect(await post(installed, { "content-type": "application/x-www-form-urlencoded" })).toMatch(/^415/);
});

test("a body that is announced as too large is refused before any of it is sent", async () => {
  const sent = open("", { "content-length": 25 * MEBIBYTE + 1 });
  sent.flushHeaders();
  expect(await answerTo(sent)).toMatch(/^413/);
});

test("a body of unstated length is refused when it passes the limit, before it ends", async () => {
  const sent = open("");
  sent.write(Buffer.alloc(25 * MEBIBYTE + 1));
  expect(await answerTo(sent)).toMatch(/^413/);
});

test("a store that fails gives a 503, without its error", async () => {
  receive.mockRejectedValue(new Error("/var/lib/planfirst is full"));
  expect(await post(installed)).toBe("503 Service Unavailable");
});

test("a store that hangs gives a 503 before GitHub stops waiting", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  receive.mockImplementation(() => new Promise(() => vi.advanceTimersByTime(9_999)));
  expect(await post(installed)).toBe("503 Service Unavailable");
});

test.each([
  ["/", "200 OK"],
  ["//?from=github", "200 OK"],
  ["/other", "404"],
])("the path with %s after it gets %s", async (suffix, answer) => {
  expect(await answerTo(open(installed, {}, suffix).end(installed))).toBe(answer);
});
