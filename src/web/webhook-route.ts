import type { IncomingMessage, ServerResponse } from "node:http";
import { STATUS_CODES } from "node:http";
import { Probot } from "probot";
import { ZodError, z } from "zod";
import type { Intake, Webhook } from "./intake.ts";
import { bodyReader, MAX_WEBHOOK_BYTES } from "./read-body.ts";

const PATH = /^\/api\/github\/webhooks\/*(?:\?|$)/;

/** GitHub gives up after ten seconds. */
const STORE_WITHIN_MS = 9_000;

const headersSchema = z.object({
  "x-github-event": z.string().regex(/^\w{1,100}$/),
  "x-github-delivery": z.string().regex(/^[\x21-\x7e]{1,200}$/),
  "x-hub-signature-256": z.string().min(1),
});

const payloadSchema = z.looseObject({});

/**
 * Probot with another webhook route. Its own reads a body of any size, sends errors' messages to the caller, and
 * answers 202 when a handler is slow, after which GitHub would take a webhook that was never stored for delivered.
 * It also builds a client for each webhook, which storing one does not need.
 */
export class GuardedProbot extends Probot {
  readonly #readBody = bodyReader();
  #intake: Intake = () => Promise.reject(new Error("The app has not started."));

  deliverTo(intake: Intake): void {
    this.#intake = intake;
  }

  override async getNodeMiddleware(): Promise<
    (request: IncomingMessage, response: ServerResponse) => Promise<boolean>
  > {
    return async (request, response) => {
      if (request.method !== "POST" || !PATH.test(request.url ?? "")) return false;
      const status = await this.#answer(request);
      // Closing spares the server the rest of a body that it has refused.
      const closing = request.readableEnded ? {} : { connection: "close" };
      response.writeHead(status, { "content-type": "text/plain", ...closing }).end(`${STATUS_CODES[status]}\n`);
      return true;
    };
  }

  async #answer(request: IncomingMessage): Promise<number> {
    if (Number(request.headers["content-length"]) > MAX_WEBHOOK_BYTES) return 413;
    if (!/^application\/json\s*(?:;|$)/i.test(request.headers["content-type"] ?? "")) return 415;
    const headers = headersSchema.safeParse(request.headers).data;
    if (!headers) return 400;
    const body = await this.#readBody(request);
    if (typeof body === "number") return body;

    const { "x-github-delivery": id, "x-github-event": name, "x-hub-signature-256": signature } = headers;
    if (!(await this.webhooks.verify(body, signature).catch(() => false))) {
      this.log.warn({ id }, "A webhook's signature does not match. If it came from GitHub, check WEBHOOK_SECRET");
      return 400;
    }
    const payload = parseObject(body);
    return payload ? this.#store({ id, name, payload }) : 400;
  }

  #store(webhook: Webhook): Promise<number> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, STORE_WITHIN_MS, 503);
      this.#intake(webhook)
        .then(
          () => resolve(200),
          (err: unknown) => {
            this.log.error({ err, id: webhook.id, event: webhook.name }, "Could not store a webhook");
            resolve(err instanceof ZodError ? 400 : 503);
          },
        )
        .finally(() => clearTimeout(timer));
    });
  }
}

function parseObject(text: string): object | undefined {
  try {
    return payloadSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
