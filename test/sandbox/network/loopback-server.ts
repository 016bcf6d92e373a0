import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** An HTTP server for one test. It answers each path with `answer`'s text, or with 404. */
export async function aServer(answer: (path: string) => string | Buffer | undefined, address = "127.0.0.1", port = 0) {
  const paths: string[] = [];
  const server = createServer(({ url }, response) => {
    paths.push(url);
    const body = answer(url);
    // With a length, as a registry's answers have, a proxy writes the head and the body in one batch.
    const headers = { "content-type": "text/html", "content-length": Buffer.byteLength(body ?? "") };
    response.writeHead(body === undefined ? 404 : 200, headers).end(body);
  }).listen(port, address);
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `${address}:${server.address().port}`;
  return { paths, host, port: server.address().port, url: `http://${host}` };
}
