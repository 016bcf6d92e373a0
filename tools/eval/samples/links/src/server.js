import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createApp } from "./app.js";
import { openStore } from "./store.js";

const handle = createApp({ store: openStore(process.env.LINKS_FILE ?? "links.json") });

createServer(async (request, response) => {
  const [path] = request.url.split("?");
  const sent = await json(request).catch(() => undefined);
  const { status, headers, body } = handle({ method: request.method, path, body: sent });
  response.writeHead(status, { ...(body && { "content-type": "application/json" }), ...headers });
  response.end(body && JSON.stringify(body));
}).listen(process.env.PORT ?? 8080, "127.0.0.1");
