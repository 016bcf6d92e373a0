import type { IncomingMessage } from "node:http";

/** GitHub sends none that is larger. */
export const MAX_WEBHOOK_BYTES = 25 * 1024 * 1024;

/** Nearly all webhooks are smaller, and those are let in however many large bodies are arriving. */
const ORDINARY_BYTES = 256 * 1024;
const MAX_LARGE_BYTES = 4 * MAX_WEBHOOK_BYTES;

/** GitHub has given up by then. */
const ARRIVES_WITHIN_MS = 10_000;

/**
 * Gives a request's body, or the status with which it is refused. A signature can be checked only on the whole body, so
 * until then anyone may be the sender, and all bodies share one limit.
 */
export function bodyReader(): (request: IncomingMessage) => Promise<string | number> {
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

      function finish(answer: string | number): void {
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
