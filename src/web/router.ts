import type { IncomingMessage, ServerResponse } from "node:http";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";

export class Router extends Hono<{ Bindings: HttpBindings }> {}

/** What Probot's `addHandler` takes. False leaves the request to the next handler. */
export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<boolean>;

/** Answers the requests for which `router` has a route, and touches no other: the server may be someone else's. */
export function handlerOf(router: Router): Handler {
  // The host name is for HTTP/1.0 health checks, which send none.
  const respond = getRequestListener(router.fetch, { hostname: "localhost", overrideGlobalObjects: false });
  return async (request, response) => {
    const { method = "GET", url = "/" } = request;
    const [routes] = router.router.match(method === "HEAD" ? "GET" : method, url.replace(/\?.*/s, ""));
    if (routes.length === 0) return false;
    await respond(request, response);
    return true;
  };
}

/** As the browser sees it, which behind a proxy or a tunnel is not where the server listens. */
export function originOf({ req }: Context): string {
  const scheme = req.header("x-forwarded-proto") === "https" ? "https" : "http";
  const known = [req.header("origin") ?? "", `${scheme}://${req.header("host")}`].find((url) => URL.canParse(url));
  return new URL(known ?? "http://localhost").origin;
}

/** Where a browser on this machine finds a server that listens there. */
export function localUrl(host: string, port: number): string {
  const name = host === "0.0.0.0" || host === "::" ? "localhost" : host.includes(":") ? `[${host}]` : host;
  return `http://${name}:${port}`;
}
