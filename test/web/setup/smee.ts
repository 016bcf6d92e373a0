import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A smee server on loopback, with one channel. It answers the first `outages` listeners with a 502. */
export async function aSmee({ outages = 0 } = {}) {
  const listeners = new Set();
  const emit = (data: string) => {
    for (const listener of listeners) listener.write(`data: ${data}\n\n`);
  };
  let refused = 0;
  const server = createServer(async (request, response) => {
    if (request.url === "/new") return response.writeHead(307, { location: channel }).end();
    if (request.url !== "/channel") return response.writeHead(404).end();
    if (request.method === "POST") {
      emit(JSON.stringify({ ...request.headers, body: await json(request), query: {}, timestamp: Date.now() }));
      return response.end();
    }
    if (refused++ < outages) return response.writeHead(502).end();
    response.writeHead(200, { "content-type": "text/event-stream" }).write("event: ready\ndata: {}\n\n");
    listeners.add(response);
    return response.on("close", () => listeners.delete(response));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const channel = `${origin}/channel`;
  return { origin, channel, emit, isHeard: () => listeners.size > 0 };
}
