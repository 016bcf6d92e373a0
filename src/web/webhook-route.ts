import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Logger } from "pino";
import { ZodError, z } from "zod";
import type { Intake } from "./intake.ts";
import { Router } from "./router.ts";

export const WEBHOOK_PATH = "/api/github/webhooks";

/** GitHub sends none that is larger. */
export const MAX_WEBHOOK_BYTES = 25 * 1024 * 1024;

/** Nearly all webhooks are smaller, and those are let in however many large bodies are arriving. */
const ORDINARY_BYTES = 256 * 1024;
const MAX_LARGE_BYTES = 4 * MAX_WEBHOOK_BYTES;

// GitHub gives up after ten seconds.
const ARRIVES_WITHIN_MS = 10_000;
const STORE_WITHIN_MS = 9_000;

export const webhookHeaders = z.object({
  "x-github-event": z.string().regex(/^\w{1,100}$/),
  "x-github-delivery": z.string().regex(/^[\x21-\x7e]{1,200}$/),
  "x-hub-signature-256": z.string().min(1),
});

const anyObject = z.looseObject({});

type Verify = (body: string, signature: string) => Promise<boolean>;

/**
 * Takes the place of Probot's route, which reads a body of any size, sends errors' messages to the caller, and answers
 * 202 when a handler is slow, after which GitHub would take a webhook that was never stored for delivered.
 */
export function webhookRoute(intake: Intake, verify: Verify, log: Logger): Router {
  const readBody = bodyReader();

  async function receive(request: IncomingMessage): Promise<ContentfulStatusCode> {
    if (Number(request.headers["content-length"]) > MAX_WEBHOOK_BYTES) return 413;
    if (!/^application\/json\s*(?:;|$)/i.test(request.headers["content-type"] ?? "")) return 415;
    const headers = webhookHeaders.safeParse(request.headers).data;
    if (!headers) return 400;
    const body = await readBody(request);
    if (typeof body === "number") return body;

    const { "x-github-delivery": id, "x-github-event": name, "x-hub-signature-256": signature } = headers;
    if (!(await verify(body, signature).catch(() => false))) {
      log.warn({ id }, "A webhook's signature does not match. If it came from GitHub, check WEBHOOK_SECRET");
      return 400;
    }
    const payload = parseObject(body);
    if (!payload) return 400;
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, STORE_WITHIN_MS, 503);
      intake({ id, name, payload })
        .then(() => resolve(200))
        .catch((err: unknown) => {
          log.error({ err, id, event: name }, "Could not store a webhook");
          resolve(err instanceof ZodError ? 400 : 503);
        })
        .finally(() => clearTimeout(timer));
    });
  }

  return new Router().on("POST", [WEBHOOK_PATH, `${WEBHOOK_PATH}/`, `${WEBHOOK_PATH}/:slashes{/+}`], async (c) => {
    const status = await receive(c.env.incoming);
    // Closing spares the server the rest of a body that it has refused.
    if (!c.env.incoming.readableEnded) c.header("connection", "close");
    return c.text(`${STATUS_CODES[status]}\n`, status);
  });
}

function parseObject(text: string): object | undefined {
  try {
    return anyObject.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/**
 * Gives a request's body, or the status with which it is refused. A signature can be checked only on the whole body, so
 * until then anyone may be the sender, and all bodies share one limit.
 */
export function bodyReader(): (request: IncomingMessage) => Promise<string | ContentfulStatusCode> {
  let largeBytes = 0;
  return (request) =>
    new Promise((resolve) => {
      const chunks: Buffer[] = [];
      let bytes = 0;
      let counted = 0;
      const timer = setTimeout(finish, ARRIVES_WITHIN_MS, 408);

      function take(chunk: Buffer): void {
        chunks.push(chunk);
        bytes += chunk.length;
        if (bytes <= ORDINARY_BYTES) return;
        largeBytes += bytes - counted;
        counted = bytes;
        if (bytes > MAX_WEBHOOK_BYTES) finish(413);
        else if (largeBytes > MAX_LARGE_BYTES) finish(503);
      }

      function finish(answer: string | ContentfulStatusCode): void {
        clearTimeout(timer);
        request.off("data", take);
        largeBytes -= counted;
        counted = 0;
        chunks.length = 0;
        resolve(answer);
      }

      request.on("data", take);
      request.on("end", () => finish(Buffer.concat(chunks).toString()));
      request.on("error", () => finish(400));
    });
}
