import { graphqlLimitWait, rateLimitWait, rejectsToken, statusOf } from "./errors.ts";
import type { Clock, Pacer, Write } from "./pacer.ts";

const MAX_TRIES = 4;

export type Route = { method: string; url: string; query?: unknown };

export type Credentials = { token(): Promise<string>; discard(token: string): void };

/** Rejects if the caller may write no longer. */
export type Fence = () => Promise<void>;

export type Sender = { pacer: Pacer; credentials: Credentials; clock: Clock; fence: Fence };

/**
 * Sends one request, in its turn. It is sent again only when it cannot have taken effect: a read, or a request that
 * GitHub turned away at the door. After a write's 502, the caller must first look whether it was made.
 */
export async function send<T>(
  route: Route,
  request: (token: string) => Promise<T>,
  { pacer, credentials, clock, fence }: Sender,
): Promise<T> {
  const write = classify(route);
  for (let tries = 1; ; tries++) {
    await pacer.turn(write);
    const token = await credentials.token();
    // After everything that can wait, so that the answer is as fresh as it can be.
    if (write) await fence();
    try {
      const reply = await request(token);
      const wait = graphqlLimitWait(reply, clock.now());
      if (wait !== null) await pacer.pause(wait);
      if (wait === null || tries === MAX_TRIES) return reply;
    } catch (error) {
      const status = statusOf(error) ?? 0;
      const wait = rateLimitWait(error, clock.now());
      if (wait !== null) await pacer.pause(wait);
      if (rejectsToken(error)) credentials.discard(token);

      const mayPass = status >= 500 && write === null;
      if (tries === MAX_TRIES || !(mayPass || wait !== null || (rejectsToken(error) && tries === 1))) throw error;
      if (mayPass) await clock.sleep(250 * 2 ** tries);
    }
  }
}

function classify({ method, url, query }: Route): Write | null {
  if (method === "GET") return null;
  if (url.endsWith("/graphql")) {
    if (typeof query !== "string" || !/^\s*mutation\b/.test(query)) return null;
    return query.includes("updateRefs") ? "commit" : "other";
  }
  if (/\/git\/|\/merges$/.test(url)) return "commit";
  return method === "POST" && /\/(?:comments|replies|pulls|reviews)$/.test(url) ? "content" : "other";
}
