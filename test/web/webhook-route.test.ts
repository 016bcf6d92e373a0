import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { pino } from "pino";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createIntake } from "../../src/web/intake.ts";
import { GuardedProbot } from "../../src/web/webhook-route.ts";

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
  const probot = new GuardedProbot({ githubToken: "unused", secret, log: pino({ level: "silent" }) });
  await probot.ready();
  probot.deliverTo(createIntake({ engine: { receive }, issues: {}, appLogin: null, owners: null }));
  server = createServer(await probot.getNodeMiddleware()).listen(0, "127.0.0.1");
  await once(server, "listening");
});

afterEach(() => {
  vi.useRealTimers();
  server.close().closeAllConnections();
});

function open(body: string, headers = {}) {
  return request(`http://127.0.0.1:${server.address().port}/api/github/webhooks`, {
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
