import type { LRUCache } from "lru-cache";
import type { Clock } from "../engine/ports.ts";
import type { Tokens } from "../git/clones.ts";
import { LAG_MS, type MintedToken } from "./client.ts";
import { mayNotKnowToken, rateLimitWait, rejectsToken } from "./errors.ts";

export type KeptTokens = LRUCache<string, MintedToken & { mintedAt: number }>;

const RENEW_BEFORE_MS = 5 * 60_000;
const FIRST_WAIT_MS = 500;

/** A token is kept for as long as it lasts, since each new one takes seconds to work. */
export function keptTokens(kept: KeptTokens, name: string, mint: () => Promise<MintedToken>, clock: Clock): Tokens {
  return {
    async current() {
      const known = kept.get(name);
      if (known && known.expiresAt - clock.now() >= RENEW_BEFORE_MS) return known.token;
      const fresh = await mint();
      // Another caller's, if it came first, has had longer to become known.
      const other = kept.get(name);
      if (other && other !== known) return other.token;
      kept.set(name, { ...fresh, mintedAt: clock.now() });
      return fresh.token;
    },
    async waitIfNew(token) {
      const known = kept.get(name);
      const age = known?.token === token ? clock.now() - known.mintedAt : LAG_MS;
      if (age < LAG_MS) await clock.sleep(Math.min(Math.max(age, FIRST_WAIT_MS), LAG_MS - age));
      return age < LAG_MS;
    },
    discard(token) {
      if (kept.get(name)?.token === token) kept.delete(name);
    },
  };
}

/** For reads that do not go through `send`: waits for a new token to work, and replaces one that no longer does. */
export async function withToken<T>(tokens: Tokens, read: (token: string) => Promise<T>, mayRenew = true): Promise<T> {
  const token = await tokens.current();
  try {
    return await read(token);
  } catch (error) {
    if (rateLimitWait(error, 0) !== null) throw error;
    if (mayNotKnowToken(error) && (await tokens.waitIfNew(token))) return withToken(tokens, read, false);
    if (!rejectsToken(error)) throw error;
    tokens.discard(token);
    if (!mayRenew) throw error;
    return withToken(tokens, read, false);
  }
}
