import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { contentPolicy } from "./page/layout.ts";
import { failurePage } from "./page/other-pages.ts";
import { createRoutes, type Reply } from "./routes.ts";
import type { Setup } from "./setup.ts";

export type SetupServer = {
  /** Whoever has it can use the page. */
  link: string;
  /** Resolves with the page on which to install the App, once setup is complete and the port is free. */
  finished: Promise<string>;
  close(): Promise<void>;
};

const pageHeaders = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": contentPolicy,
  "cache-control": "no-store",
  // Other sites learn nothing of the link. With `no-referrer`, the page's own forms would not name their origin.
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  connection: "close",
};

/** Rejects if it cannot listen. */
export async function listen(setup: Setup, host: string, port: number): Promise<SetupServer> {
  const { home, answer } = createRoutes(setup);
  const server = createServer();
  await once(server.listen(port, host), "listening");

  async function close(): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  }

  const finished = new Promise<string>((resolve) => {
    server.on("request", async (request, response) => {
      const sent = once(response, "close");
      const { status, page, headers, installUrl } = await answer(request).catch(failure);
      response.writeHead(status, { ...pageHeaders, ...headers }).end(page?.markup);
      if (installUrl) resolve(sent.then(close).then(() => installUrl));
    });
  });
  return { link: `http://${hostInUrl(host)}:${(server.address() as AddressInfo).port}${home}`, finished, close };
}

function failure(error: Error): Reply {
  return { status: 500, page: failurePage(error.message) };
}

function hostInUrl(host: string): string {
  if (host === "0.0.0.0" || host === "::") return "localhost";
  return host.includes(":") ? `[${host}]` : host;
}
