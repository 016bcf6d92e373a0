import type { IncomingMessage, ServerResponse } from "node:http";

/** The server listens only once webhooks can be stored, so any answer here means that they are accepted. */
export function answerHealth(request: IncomingMessage, response: ServerResponse): boolean {
  if (request.url?.split("?")[0] !== "/healthz" || !["GET", "HEAD"].includes(request.method ?? "")) return false;
  response.writeHead(200, { "content-type": "text/plain", "cache-control": "no-store" }).end("ok\n");
  return true;
}
