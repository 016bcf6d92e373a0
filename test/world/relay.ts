import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { gate } from "./until.ts";
import type { World } from "./world.ts";

/** Restarts the world's first server behind a relay to the stand-in, which can keep one of its requests in flight. */
export async function behindRelay({ github, restart }: World) {
  let waiting = null;
  const relay = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const { method, url, headers } = request;
    const body = await buffer(request);
    if (waiting?.pattern.test(`${method} ${url} ${body}`)) {
      const { held } = waiting;
      waiting = null;
      await held.pass();
    }
    forward(github.apiUrl + url, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    )
      .on("error", () => response.destroy())
      .end(body);
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  onTestFinished(() => relay.close().closeAllConnections());
  await restart({ env: { GITHUB_API_URL: `http://127.0.0.1:${relay.address().port}` } });

  return {
    /** Holds the next request whose `METHOD /path body` matches, until the gate is opened. */
    hold(pattern: RegExp) {
      waiting = { pattern, held: gate() };
      return waiting.held;
    },
  };
}
