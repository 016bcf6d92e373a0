import { createHash, randomUUID } from "node:crypto";
import type { IncomingMessage, RequestListener } from "node:http";
import { buffer } from "node:stream/consumers";
import type PQueue from "p-queue";
import { GRAPHQL, isMutation, serveGraphql } from "../graphql/serve.ts";
import { ROUTES } from "../rest/routes.ts";
import type { Validator } from "../schemas/validator.ts";
import { BOT, type Hub } from "../state.ts";
import { findPage } from "../web/pages.ts";
import { actorOf, authenticate, type Caller } from "./auth.ts";
import { type Failures, failureReply } from "./failures.ts";
import { GIT_PUSH, GIT_ROUTES, gitRefusal, matchGitRequest, serveGit } from "./git-transport.ts";
import { charged, rateLimitReply } from "./rate-limit.ts";
import { redirectFromOldName, underName } from "./redirects.ts";
import { Refusal } from "./refusal.ts";
import { admit, type Call, isTheRepository, type Reply, type Route } from "./route.ts";

export type LoggedRequest = {
  /** `app`, the login of a person or of another App's bot, or `anonymous`. */
  actor: string;
  method: string;
  /** With its query. */
  path: string;
  /** Such as `POST /repos/{owner}/{repo}/pulls`. Empty when the stand-in has no such route. */
  route: string;
  /** A REST request other than GET (minting a token too), a GraphQL mutation or a push. */
  write: boolean;
  body: unknown;
  status: number;
};

export type Server = {
  hub: Hub;
  /** Runs one request at a time, so that none sees another's half-made change. */
  turns: PQueue;
  failures: Failures;
  requests: LoggedRequest[];
  validator: Validator | undefined;
};

/** A request, once it is known what it asks for. */
type Target = Pick<LoggedRequest, "route" | "write" | "body"> & {
  serve(caller: Caller): Promise<Reply>;
  refuse(refusal: Refusal): Reply;
};

export const ROUTE_NAMES = [...ROUTES.map(({ name }) => name), GRAPHQL, ...GIT_ROUTES];

export function listener(server: Server): RequestListener {
  return async (request, response) => {
    const isApp = actorOf(server.hub, request.headers.authorization) === "app";
    await server.hub.lag.travel(isApp);
    const { status, headers, raw, body } = await answer(server, request).catch(crashReply);
    await server.hub.lag.travel(isApp);
    const type = body === undefined ? {} : { "content-type": "application/json; charset=utf-8" };
    response.writeHead(status, { ...type, ...headers }).end(raw ?? toJson(body));
  };
}

async function answer(server: Server, request: IncomingMessage): Promise<Reply> {
  const { hub, validator } = server;
  const { method = "GET", url: path = "/" } = request;
  const url = new URL(hub.origin + underName(hub, path));
  const { serve, refuse, ...asked } = findTarget(server, request, url, await buffer(request));
  // The app has no credentials yet when it converts its manifest.
  const actor = url.pathname.startsWith("/app-manifests/") ? "app" : actorOf(hub, request.headers.authorization);
  const failure = actor === "app" ? server.failures.take(asked.route, asked.body) : undefined;

  let reply = failure ? failureReply(failure) : redirectFromOldName(hub, method, path);
  if (!reply || failure?.afterWrite) {
    const attempt = async () => serve(authenticate(hub, request.headers.authorization));
    const real = await attempt().catch((error) => replyTo(error, refuse));
    if (real.status !== 304) validator?.checkReply(asked.route, real);
    reply ??= real;
  }
  const logged = { actor, method, path, ...asked, status: reply.status };
  if (actor === "app") validator?.checkRequest(logged, url.searchParams, reply);
  server.requests.push(logged);
  return reply;
}

function findTarget({ hub, turns }: Server, request: IncomingMessage, url: URL, bytes: Buffer): Target {
  const { method = "GET" } = request;
  const git = matchGitRequest(hub, method, url);
  if (git) {
    const write = git.route === GIT_PUSH;
    const run = (caller: Caller) => serveGit(hub, caller, git, request, bytes);
    const serve = (caller: Caller) => (write ? turns.add(() => run(caller)) : run(caller));
    return { route: git.route, write, body: undefined, serve, refuse: gitRefusal };
  }

  const line = `${method} ${url.pathname}`;
  const page = findPage(line);
  if (page) {
    const form = new URLSearchParams(bytes.toString());
    const serve = (caller: Caller) => turns.add(() => page.handle({ hub, caller, url, form }));
    return { route: page.name, write: method !== "GET", body: undefined, serve, refuse: refusalReply };
  }

  const body = parseJson(bytes);
  const route = ROUTES.find(({ pattern }) => pattern.test(line));
  const write = line === GRAPHQL ? isMutation(body) : method !== "GET";
  const run = async (caller: Caller): Promise<Reply> => {
    if (body === undefined && bytes.length > 0) throw new Refusal(400, "Problems parsing JSON");
    const limited = isTheInstallation(caller) && rateLimitReply(hub, line === GRAPHQL);
    if (limited) return limited;
    if (write) hub.lag.beforeWrite(hub);
    const seen = write ? hub : hub.lag.view(hub, caller);
    if (line === GRAPHQL) return serveGraphql(seen, caller, body);
    if (!route) throw new Refusal(404, "Not Found");
    const params = route.pattern.exec(line)?.groups ?? {};
    const param = (name: string) => decodeParam(params[name] ?? "");
    const query = (name: string) => url.searchParams.get(name) ?? undefined;
    const reply = await serveRest(route, {
      hub: seen,
      caller,
      url,
      accept: request.headers.accept ?? "",
      body,
      param,
      query,
    });
    return write ? reply : withEtag(reply, request.headers["if-none-match"]);
  };
  return {
    route: line === GRAPHQL ? GRAPHQL : (route?.name ?? ""),
    write,
    body,
    async serve(caller) {
      const reply = await turns.add(() => run(caller)).catch((error) => replyTo(error, refusalReply));
      return isTheInstallation(caller) ? charged(hub, line === GRAPHQL, reply) : reply;
    },
    refuse: refusalReply,
  };
}

const isTheInstallation = ({ kind, account }: Caller): boolean => kind === "installation" && account === BOT;

/** An answer that the caller has already is not sent again, and does not count against the rate limit. */
function withEtag(reply: Reply, known: string | undefined): Reply {
  if (reply.status !== 200) return reply;
  const etag = `W/"${createHash("sha256")
    .update(reply.raw ?? toJson(reply.body) ?? "")
    .digest("hex")}"`;
  return known === etag ? { status: 304, headers: { etag } } : { ...reply, headers: { ...reply.headers, etag } };
}

function refusalReply({ status, body }: Refusal): Reply {
  return { status, body };
}

function replyTo(error: unknown, refuse: Target["refuse"]): Reply {
  return error instanceof Refusal ? refuse(error) : crashReply(error);
}

function serveRest(route: Route, call: Call): Reply | Promise<Reply> {
  if (call.param("repo") && !isTheRepository(call.hub, call.param("owner"), call.param("repo"))) {
    throw new Refusal(404, "Not Found");
  }
  if (call.param("repo") && call.hub.switches.isPrivate && call.caller.kind === "anonymous")
    throw new Refusal(404, "Not Found");
  admit(route, call);
  const needsCommits = /\{repo\}\/(git|commits)\b/.test(route.name);
  if (needsCommits && call.hub.refs.size === 0) throw new Refusal(409, "Git Repository is empty.");
  return route.handle(call);
}

/** A bigint becomes a JSON number, with all its digits. */
function toJson(body: unknown): string | undefined {
  const mark = randomUUID();
  const text: string | undefined = JSON.stringify(body, (_, value) =>
    typeof value === "bigint" ? mark + value : value,
  );
  return text?.replace(new RegExp(`"${mark}(\\d+)"`, "g"), "$1");
}

function crashReply(error: unknown): Reply {
  return { status: 500, body: { message: `The stand-in failed: ${error instanceof Error ? error.stack : error}` } };
}

function decodeParam(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new Refusal(400, "The path is not correctly encoded");
  }
}

function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    return undefined;
  }
}
