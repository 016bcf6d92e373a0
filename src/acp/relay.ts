import { randomBytes } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { pricingOf } from "../model/catalogue.ts";
import { type Endpoint, retryAfter, rootCause, withoutTimeouts } from "../model/connection.ts";
import { type RequestFailure, readFailure, redact, toModelError } from "../model/failure.ts";
import type { Model, ModelError } from "../model/model.ts";
import type { BilledUsage } from "../run/usage.ts";
import type { Secrets } from "../text/secrets.ts";
import { type Call, countTokens, errorIn, judgeRequest } from "./routes.ts";

const MAX_REQUEST_CHARS = 32 * 2 ** 20;

/** A budget can be passed by this many calls, and no more. */
const MAX_CALLS_AT_ONCE = 4;

const LAST_COUNTS_MS = 1000;

/** Any other header could choose the account that pays. */
const passedOn = /^(accept|user-agent|anthropic-(version|beta)|openai-beta)$/;

export type Provider = { endpoint: Endpoint; secrets: Secrets; hasOwnKey: boolean };

type Hooks = {
  beforeCall(model: Pick<Model, "name" | "isPriced">): Promise<void>;
  spend(usage: BilledUsage): Promise<void>;
  /** Gets a connection that carries MCP. */
  serveTools(connection: Duplex): void;
  /** Hears what a hook throws. */
  fail(error: unknown): void;
};

export type Relay = {
  /** What the agent gets in place of the key. It is of no use anywhere else, or later. */
  token: string;
  accept(connection: Duplex): void;
  /** By model: why its latest call failed, or null if it did not. */
  failures: Map<string, ModelError | null>;
  /** Resolves once all that was spent is counted. */
  close(): Promise<void>;
};

/** An agent's only way out of the sandbox, for the length of one start. */
export function createRelay({ endpoint, secrets, hasOwnKey }: Provider, hooks: Hooks): Relay {
  const { url, apiKey, provider } = endpoint;
  const baseUrl = url.origin + url.pathname.replace(/\/$/, "");
  const keys = [apiKey, ...url.searchParams.values()];
  const token = `relay-${randomBytes(16).toString("hex")}`;
  const failures: Relay["failures"] = new Map();
  const calls = new PQueue({ concurrency: MAX_CALLS_AT_ONCE });
  const closing = new AbortController();
  const connections = new Set<Duplex>();

  function answer(response: ServerResponse, status: number, message: string): void {
    response.writeHead(status, { "content-type": "application/json" });
    response.end(JSON.stringify({ type: "error", error: { type: "invalid_request_error", code: status, message } }));
  }

  function noteFailure({ model, api, isFree }: Call, failure: RequestFailure): void {
    if (isFree) return;
    const target = { host: url.host, model, variable: "PLANFIRST_AGENT_MODEL", api: api.name, secrets: keys };
    failures.set(model, toModelError(failure, { ...target, ...(hasOwnKey && { prefix: "PLANFIRST_AGENT" }) }));
  }

  function send({ api, path, body }: Call, request: IncomingMessage, query: URLSearchParams): Promise<Response> {
    const own = Object.entries(request.headers).flatMap(([name, value]) =>
      passedOn.test(name) ? [[name, String(value)]] : [],
    );
    const keyHeader = provider === "azure" ? "api-key" : api.keyHeader;
    const key = keyHeader === "authorization" ? `Bearer ${apiKey}` : apiKey;
    const search = new URLSearchParams([
      ...[...query].filter(([name]) => /^(alt|beta)$/.test(name)),
      ...url.searchParams,
    ]);
    // Anthropic's address is usually given without its version.
    const address = new URL((api.name === "Messages" ? baseUrl.replace(/(\/v1)?$/, "/v1") : baseUrl) + path);
    address.search = String(search);
    return fetch(address, {
      method: "POST",
      headers: { ...Object.fromEntries(own), "content-type": "application/json", [keyHeader]: key },
      body: secrets.redact(body),
      // A redirect would take the key along.
      redirect: "error",
      signal: closing.signal,
      dispatcher: withoutTimeouts as RequestInit["dispatcher"],
    });
  }

  /** Gives as much of the reply as came, or null if the provider did no work. */
  async function pass(call: Call, sent: Promise<Response>, response: ServerResponse): Promise<string | null> {
    const chunks: Uint8Array[] = [];
    const failedBefore = failures.get(call.model);
    try {
      const reply = await sent;
      const headers = [...reply.headers].filter(([name]) => /^(content-type|retry-after)$/.test(name));
      if (!reply.ok) {
        const said = await reply.text();
        noteFailure(call, { ...readFailure(reply.status, said), retryAfterMs: retryAfter(reply.headers) });
        response.writeHead(reply.status, headers.flat()).write(redact(said, keys));
        return null;
      }
      response.writeHead(reply.status, headers.flat());
      // To the end even if the agent hangs up, since the counts come last.
      for await (const chunk of reply.body ?? []) {
        chunks.push(chunk);
        response.write(chunk);
      }
      const whole = Buffer.concat(chunks).toString();
      const error = errorIn(whole);
      if (error) noteFailure(call, readFailure(reply.status, error));
      // A call that began earlier says nothing of a failure since.
      else if (!call.isFree && failures.get(call.model) === failedBefore) failures.set(call.model, null);
      return whole;
    } catch (error) {
      if (!closing.signal.aborted) noteFailure(call, { kind: "unreachable", words: rootCause(error) });
      if (!closing.signal.aborted && !response.headersSent) {
        answer(response, 502, "planfirst's relay could not reach the provider.");
        return null;
      }
      response.destroy();
      return Buffer.concat(chunks).toString();
    }
  }

  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams } = URL.parse(request.url ?? "", "http://relay") ?? new URL("http://relay");
    const text = await readBody(request).catch(() => "");
    const call = judgeRequest(request.method ?? "", pathname, text);
    if (call.kind === "refused") return answer(response, 403, call.reason);
    const { isPriced, bill } = pricingOf(call.model, endpoint);
    await hooks.beforeCall({ name: call.model, isPriced });

    const reply = await pass(call, send(call, request, searchParams), response);
    if (reply !== null && !call.isFree) {
      const { cacheWrites, ...usage } = countTokens(call, reply);
      await hooks.spend(bill(usage, cacheWrites));
    }
    response.end();
  }

  const server = createServer((request, response) => {
    if (!request.rawHeaders.some((value) => value.endsWith(token))) {
      return answer(response, 401, "planfirst's relay takes only the key that the agent was started with.");
    }
    calls.add(() => relay(request, response)).catch(hooks.fail);
  });
  server.on("connect", (request, connection: Duplex, head: Buffer) => {
    if (request.url !== `${token}:1`) return void connection.destroy();
    connection.unshift(head);
    hooks.serveTools(connection);
  });

  return {
    token,
    failures,
    accept(connection) {
      connections.add(connection.on("error", () => {}).on("close", () => connections.delete(connection)));
      server.emit("connection", connection);
    },
    async close() {
      calls.clear();
      for (const connection of connections) connection.destroy();
      // An agent may act on a reply before its counts have come.
      await Promise.race([calls.onIdle(), sleep(LAST_COUNTS_MS, null, { ref: false })]);
      closing.abort();
      await calls.onIdle();
    },
  };
}

/** Leaving the loop early ends the connection. */
async function readBody(request: IncomingMessage): Promise<string> {
  let text = "";
  for await (const chunk of request.setEncoding("utf8")) {
    text += chunk;
    if (text.length > MAX_REQUEST_CHARS) return "";
  }
  return text;
}

/** Joins its standard streams to the relay's tools. Every agent can start such an MCP server, and every sandbox has bash. */
export function toolsCommand({ token }: Relay, port: number): { command: string; args: string[] } {
  const script = `exec 3<> /dev/tcp/127.0.0.1/$1 && printf 'CONNECT %s:1 HTTP/1.1\\r\\n\\r\\n' "$2" >&3 && { cat <&3 & exec cat >&3; }`;
  return { command: "/bin/bash", args: ["--norc", "-c", script, "bash", String(port), token] };
}
