import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { forwardWebhooks } from "../../src/web/smee.ts";
import { until } from "../world/until.ts";
import { aSmee } from "./setup/smee.ts";

test("a channel's webhooks arrive as they were signed, despite an outage and messages that are none", async () => {
  const smee = await aSmee({ outages: 1 });
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const lines = [];
  const stop = forwardWebhooks(smee.channel, server, pino({}, { write: (line) => lines.push(line) }));
  onTestFinished(stop);
  await until("the channel is joined", smee.isHeard);

  const arrived = once(server, "request");
  for (const rubbish of ["not JSON", "null", "{}"]) smee.emit(rubbish);
  const headers = { "x-github-event": "issues", "x-github-delivery": "1", "x-hub-signature-256": "sha256=0" };
  const body = String.raw`{"title":"Grüße <b>\n","body":"\u001B[31mred\u001B[0m, and the text \\u001b"}`;
  await fetch(smee.channel, { method: "POST", headers, body });

  const [request, response] = await arrived;
  expect(request).toMatchObject({ url: "/api/github/webhooks", headers });
  expect(await text(request)).toBe(body);
  response.end();
  expect(lines.join()).toContain("WEBHOOK_PROXY_URL cannot be read");
  expect(lines.join()).not.toContain(smee.channel);

  stop();
  await until("the channel is left", () => !smee.isHeard());
});
