import type { ClientOptions, OpenAI } from "openai";
import type { Endpoint } from "./endpoint.ts";
import { type Failure, readFailure } from "./failure.ts";
import { ModelError } from "./model.ts";
import { patientFetch } from "./patient-fetch.ts";
import type { Attempt } from "./retry.ts";

/** One server, and the part of talking to it that is the same for every API. */
export type Connection = {
  host: string;
  secrets: string[];
  /** Makes one request and gives the body of its successful reply. Rejects only with the signal's reason. */
  send(
    request: (client: OpenAI, signal: AbortSignal) => { asResponse(): Promise<Response> },
    signal: AbortSignal,
  ): Promise<Attempt<string>>;
};

export function connect({ provider, url }: Endpoint, apiKey: string, replyTimeoutMs: number): Connection {
  if (!/^[ -~]+$/.test(apiKey)) {
    throw new ModelError(
      "wrong-key",
      "OPENAI_API_KEY is empty, or holds a line break or another stray character. Copy it again.",
    );
  }
  const options: ClientOptions = {
    apiKey,
    baseURL: url.origin + url.pathname,
    defaultQuery: Object.fromEntries(url.searchParams),
    ...(provider === "azure" && { defaultHeaders: { "api-key": apiKey, authorization: null } }),
    maxRetries: 0,
    timeout: replyTimeoutMs,
    logLevel: "off",
    fetch: fetchWhole,
  };
  let client: OpenAI | undefined;
  return {
    host: url.host,
    secrets: [apiKey, ...url.searchParams.values()],
    async send(request, signal) {
      // Loaded on first use, because it is large and an idle server has no need of it.
      const sdk = (await import("openai")).OpenAI;
      client ??= new sdk(options);
      try {
        // The SDK never removes its listener, so each request gets a signal of its own.
        const response = await request(client, AbortSignal.any([signal])).asResponse();
        return { ok: true, value: await response.text() };
      } catch (error) {
        signal.throwIfAborted();
        return { ok: false, failure: toFailure(error, sdk) };
      }
    },
  };
}

/**
 * Reads the body before the SDK sees the reply, because its timeout ends with the headers.
 * An error's body travels as text under `error`, the only part of it that the SDK keeps.
 */
async function fetchWhole(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const response = await patientFetch(input, init);
  const text = await response.text();
  return new Response(response.ok ? text || null : JSON.stringify({ error: text }), response);
}

function toFailure(error: unknown, { APIConnectionTimeoutError, APIError }: typeof OpenAI): Failure {
  if (error instanceof APIConnectionTimeoutError) return { kind: "unreachable", words: "timed out" };
  if (!(error instanceof APIError)) return { kind: "refused", words: `it could not be sent: ${rootCause(error)}` };
  if (error.status === undefined) return { kind: "unreachable", words: rootCause(error) };
  return { ...readFailure(error.status, String(error.error)), retryAfterMs: retryAfter(error.headers) };
}

function rootCause(error: unknown): string {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  if (!(error instanceof Error)) return String(error);
  return error.cause ? rootCause(error.cause) : error.message;
}

function retryAfter(headers: Headers | undefined): number {
  const secondsOrDate = headers?.get("retry-after") ?? "0";
  const ms = /^[\d.]+$/.test(secondsOrDate) ? Number(secondsOrDate) * 1000 : Date.parse(secondsOrDate) - Date.now();
  return Number(headers?.get("retry-after-ms")) || ms || 0;
}
