import { APIConnectionTimeoutError, APIError, OpenAI } from "openai";
import type { ModelSettings } from "../config/model-settings.ts";
import { type RequestFailure, type RequestResult, readFailure, timedOut } from "./failure.ts";
import { ModelError } from "./model.ts";

export type Endpoint = { provider: Provider; url: URL; apiKey: string };

/** Makes one request and gives the body of its successful reply. Rejects only with the signal's reason. */
export type Post = (body: object, signal: AbortSignal) => Promise<RequestResult<string>>;

export function throughOpenAiSdk({ provider, url, apiKey }: Endpoint, path: string, timeoutMs: number): Post {
  const client = new OpenAI({
    apiKey,
    baseURL: url.origin + url.pathname,
    defaultQuery: Object.fromEntries(url.searchParams),
    ...(provider === "azure" && { defaultHeaders: { "api-key": apiKey, authorization: null } }),
    maxRetries: 0,
    timeout: timeoutMs,
    logLevel: "off",
    fetch: fetchWhole,
  });
  return async (body, signal) => {
    try {
      // The SDK never removes its listener, so each request gets a signal of its own.
      const response = await client.post(path, { body, signal: AbortSignal.any([signal]) }).asResponse();
      return { ok: true, value: await response.text() };
    } catch (error) {
      signal.throwIfAborted();
      return { ok: false, failure: toFailure(error) };
    }
  };
}

export function throughAnthropicSdk({ url, apiKey }: Endpoint, timeoutMs: number): Post {
  return async (body, signal) => {
    // Imported here, because it is slow to load and most servers never need it.
    const { Anthropic } = await import("@anthropic-ai/sdk");
    const client = new Anthropic({
      apiKey,
      authToken: null,
      baseURL: url.origin + url.pathname.replace(/\/v1$/, ""),
      defaultQuery: Object.fromEntries(url.searchParams),
      maxRetries: 0,
      timeout: timeoutMs,
      logLevel: "off",
    });
    // The SDK's own timeout ends with the headers.
    const deadline = AbortSignal.timeout(timeoutMs);
    try {
      // The SDK refuses to ask for a long reply in one piece.
      const stream = client.messages.stream(body as never, { signal: AbortSignal.any([signal, deadline]) });
      return { ok: true, value: JSON.stringify(await stream.finalMessage()) };
    } catch (error) {
      signal.throwIfAborted();
      if (deadline.aborted) return { ok: false, failure: timedOut };
      if (!(error instanceof Anthropic.APIError) || !(error.status || error.error)) {
        return { ok: false, failure: { kind: "unreachable", words: rootCause(error) } };
      }
      // An error in the middle of the stream has no status.
      const failure = readFailure(error.status ?? 200, error.error ? JSON.stringify(error.error) : error.message);
      return { ok: false, failure: { ...failure, retryAfterMs: retryAfter(error.headers) } };
    }
  };
}

/**
 * Reads the body before the SDK sees the reply, because the SDK's timeout ends with the headers.
 * An error's body travels as text under `error`, the only part of it that the SDK keeps.
 */
async function fetchWhole(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const response = await fetch(input, { ...init, dispatcher: withoutTimeouts as RequestInit["dispatcher"] });
  const text = await response.text();
  return new Response(response.ok ? text || null : JSON.stringify({ error: text }), response);
}

function toFailure(error: unknown): RequestFailure {
  if (error instanceof APIConnectionTimeoutError) return timedOut;
  if (!(error instanceof APIError)) return { kind: "refused", words: `it could not be sent: ${rootCause(error)}` };
  if (error.status === undefined) return { kind: "unreachable", words: rootCause(error) };
  return { ...readFailure(error.status, String(error.error)), retryAfterMs: retryAfter(error.headers) };
}

export function rootCause(error: unknown): string {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  if (!(error instanceof Error)) return String(error);
  if (error.cause) return rootCause(error.cause);
  // OpenSSL's own message is a dump of its error stack.
  const { code = "" } = error as NodeJS.ErrnoException;
  if (!/^(ERR_SSL_|EPROTO$)/.test(code)) return error.message;
  return "no secure connection could be made; if the server speaks plain HTTP, begin its URL with http://";
}

export function retryAfter(headers: Headers | undefined): number {
  const secondsOrDate = headers?.get("retry-after") ?? "0";
  const ms = /^[\d.]+$/.test(secondsOrDate) ? Number(secondsOrDate) * 1000 : Date.parse(secondsOrDate) - Date.now();
  return Number(headers?.get("retry-after-ms")) || ms || 0;
}

// Where every copy of undici, Node's own included, keeps the default dispatcher. The newest interface comes first.
const defaultDispatcherKeys = [Symbol.for("undici.globalDispatcher.2"), Symbol.for("undici.globalDispatcher.1")];

/**
 * Plain fetch gives up after five silent minutes, and a model can think for longer. This wraps Node's own dispatcher,
 * because no version of undici's `Agent` fits the fetch of both Node 20 and Node 26.
 */
export const withoutTimeouts = {
  dispatch(options: object, handler: unknown): boolean {
    const dispatcher = defaultDispatcherKeys.map((key) => Reflect.get(globalThis, key)).find(Boolean);
    return dispatcher.dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);
  },
};

/** The servers that need more than the common protocol. */
type Provider = "openai" | "azure" | "anthropic" | "ollama" | "other";

const hosts: [RegExp, Provider][] = [
  [/(^|\.)api\.openai\.com$/, "openai"],
  [/\.(openai|cognitiveservices|services\.ai|api\.cognitive)\.(azure|microsoft)\.(com|us|cn)$/, "azure"],
  [/^api\.anthropic\.com$/, "anthropic"],
  [/:11434$/, "ollama"],
];

export function endpointOf({ apiKey, baseUrl, api }: Pick<ModelSettings, "apiKey" | "baseUrl" | "api">): Endpoint {
  const usualUrl = api === "anthropic" ? "https://api.anthropic.com" : "https://api.openai.com";
  return toEndpoint(apiKey.trim(), baseUrl ?? usualUrl);
}

/** Throws a `ModelError` for a malformed key or URL. It does not quote the URL, which may hold a secret. */
export function toEndpoint(apiKey: string, baseUrl: string): Endpoint {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : null;
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new ModelError("unreachable", "OPENAI_BASE_URL is not a URL. Write it like https://api.openai.com/v1.");
  }
  if (url.username || url.password) {
    throw new ModelError(
      "unreachable",
      "OPENAI_BASE_URL holds a user name or password, which cannot be sent beside the API key. Remove it, and set OPENAI_API_KEY.",
    );
  }
  if (!/^[ -~]+$/.test(apiKey)) {
    const problem = "OPENAI_API_KEY is empty, or holds a line break or another stray character. Copy it again.";
    throw new ModelError("wrong-key", problem);
  }

  const provider = hosts.find(([host]) => host.test(url.host))?.[1] ?? "other";
  // Providers' consoles show the address of an operation, and people paste all of it.
  url.pathname = url.pathname.replace(/(\/chat\/completions|\/responses|\/messages)?\/*$/, "");
  if (provider === "azure") {
    // Every resource serves this path, with the deployment's name as the model. It takes no dated version.
    url.pathname = "/openai/v1";
    url.searchParams.delete("api-version");
  } else if (provider !== "other" && url.pathname === "/") {
    url.pathname = "/v1";
  }
  return { provider, url, apiKey };
}
