import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { EventSource } from "eventsource";
import type { Logger } from "pino";
import { z } from "zod";
import { WEBHOOK_PATH, webhookHeaders } from "./webhook-route.ts";

export const NEW_CHANNEL = "https://smee.io/new";

const ANSWER_WITHIN_MS = 15_000;

/** smee puts a request's headers beside its parsed body. */
const messageSchema = webhookHeaders.extend({ body: z.unknown() });

/**
 * Passes a smee channel's webhooks to `server`, which checks their signatures, until the returned function is called.
 * Probot's own forwarding downloads `smee-client` at run time, and that client never rejoins after an error status.
 * Whoever knows the channel's URL can read it, so it is never logged.
 */
export function forwardWebhooks(channel: string, server: Server, log: Logger): () => void {
  const target = webhookUrlOf(server);
  const source = new EventSource(channel, { fetch: fetchOrThrow });
  let warned = false;
  source.onopen = () => {
    warned = false;
    log.info("Webhooks arrive through the channel in WEBHOOK_PROXY_URL");
  };
  source.onerror = () => {
    if (!warned) log.warn("The channel in WEBHOOK_PROXY_URL cannot be read; trying again until it can");
    warned = true;
  };
  source.onmessage = ({ data }) => {
    forward(data, target).catch(() => log.warn("A message in the smee channel could not be passed on as a webhook"));
  };
  return () => source.close();
}

/** An event source gives up on a reply that is no stream, but tries again after a failure. */
async function fetchOrThrow(url: string | URL, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (response.status === 200 && response.headers.get("content-type")?.startsWith("text/event-stream")) return response;
  await response.body?.cancel();
  throw new Error(`HTTP ${response.status}`);
}

async function forward(message: string, target: string): Promise<void> {
  const { body, ...headers } = messageSchema.parse(JSON.parse(message));
  const response = await fetch(target, {
    method: "POST",
    headers: { ...headers, "content-type": "application/json" },
    body: asGitHubWrites(body),
  });
  await response.body?.cancel();
}

/** The signature is of GitHub's own bytes, and it writes an escape such as `\u001B` in capitals. */
function asGitHubWrites(body: unknown): string {
  return JSON.stringify(body).replace(/\\(?:u([\da-f]{4})|.)/g, (whole, hex) =>
    hex ? `\\u${hex.toUpperCase()}` : whole,
  );
}

function webhookUrlOf(server: Server): string {
  const { address, family, port } = server.address() as AddressInfo;
  const host = { "0.0.0.0": "127.0.0.1", "::": "[::1]" }[address] ?? (family === "IPv6" ? `[${address}]` : address);
  return `http://${host}:${port}${WEBHOOK_PATH}`;
}

/** The channel at `url`; or, if that ends in `/new`, the fresh one to which the smee server redirects. */
export async function openChannel(url: string): Promise<{ url: string } | { problem: string }> {
  const { href, host, pathname } = new URL(url);
  if (pathname === "/") return openChannel(`${href}new`);
  if (!/\/new\/?$/.test(pathname)) return { url: href };
  const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
  const response = await fetch(href, { method: "HEAD", redirect: "manual", signal }).catch(() => null);
  const location = response?.headers.get("location");
  if (location && URL.canParse(location, href)) return { url: new URL(location, href).href };
  const cause = response ? `answered ${response.status} and opened no channel` : "cannot be reached";
  return { problem: `${host} ${cause}. Try again, or give this server's own address.` };
}
