import { type Clock, RateLimited } from "../engine/ports.ts";
import { graphqlLimitWait, rateLimitWait, rejectsToken, statusOf } from "./errors.ts";
import type { Pacer, Write } from "./pacer.ts";

const MAX_TRIES = 4;

export type Route = { method: string; url: string; query?: unknown };

export type Credentials = { token(): Promise<string>; discard(token: string): void };

/** Rejects if the caller may write no longer. */
export type Fence = () => Promise<void>;

export type Sender = { pacer: Pacer; credentials: Credentials; clock: Clock; fence: Fence };

/**
 * Sends one request, in its turn. It is sent again only when it cannot have taken effect: a read, or a request that
 * GitHub turned away at the door. After a write's 502, the caller must first look whether it was made. A rate limit
 * that is not over soon is thrown as `RateLimited`.
 *
 * `prepare` runs on each try, once the turn has come. If it says false, nothing is sent and the result is null.
 */
export async function send<T>(
  route: Route,
  request: (token: string) => Promise<T>,
  { pacer, credentials, clock, fence }: Sender,
  prepare: () => Promise<boolean>,
): Promise<T | null> {
  const write = classify(route);
  for (let tries = 1; ; tries++) {
    await pacer.turn(write);
    if (!(await prepare())) return null;
    const token = await credentials.token();
    // After everything that can wait, so that the answer is as fresh as it can be.
    if (write) await fence();

    let wait: number | null;
    try {
      const reply = await request(token);
      wait = graphqlLimitWait(reply, clock.now());
      if (wait === null) return reply;
    } catch (error) {
      wait = rateLimitWait(error, clock.now());
      if (rejectsToken(error)) credentials.discard(token);
      const mayPass = (statusOf(error) ?? 0) >= 500 && write === null && tries < MAX_TRIES;
      if (!(mayPass || wait !== null || (rejectsToken(error) && tries === 1))) throw error;
      if (mayPass) await clock.sleep(250 * 2 ** tries);
    }
    if (wait === null) continue;
    await pacer.pause.extend(wait);
    if (tries === MAX_TRIES) throw new RateLimited(wait);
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
