import { once } from "node:events";
import { createServer, request } from "node:http";

/** Just under the ten seconds that GitHub waits. */
const ANSWER_WITHIN_MS = 9_000;

/** A load balancer with no health checks: the workers take turns, and a webhook for one that is down is lost. */
export async function startForwarder(ports: () => number[]) {
  let turn = 0;
  const server = createServer((incoming, outgoing) => {
    const { method, url: path, headers } = incoming;
    const port = ports()[turn++ % ports().length];
    const onward = request({ host: "127.0.0.1", port, method, path, headers, agent: false, timeout: ANSWER_WITHIN_MS });
    onward.on("response", (answer) => outgoing.writeHead(answer.resume().statusCode).end());
    let status = 502;
    onward.on("timeout", () => {
      status = 504;
      onward.destroy();
    });
    onward.on("error", () => outgoing.headersSent || outgoing.writeHead(status).end());
    incoming.pipe(onward);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    webhookUrl: `http://127.0.0.1:${server.address().port}/api/github/webhooks`,
    close: () => server.close().closeAllConnections(),
  };
}
