import { type Clock, RateLimited } from "../engine/ports.ts";
import type { Tokens } from "../git/clones.ts";
import type { Secrets } from "../text/secrets.ts";
import { graphqlLimitWait, mayNotKnowToken, rateLimitWait, rejectsToken, statusOf } from "./errors.ts";
import type { Pacer, WriteKind } from "./pacer.ts";

/**
 * Given as `request: { lateParameters }`, for a write that is made from what a person may change meanwhile. It is asked
 * on each try, when the waiting is over. Null means that there is nothing to write any more.
 */
export type LateParameters = () => Promise<object | null>;

type Sender = {
  pacer: Pacer;
  /** Whose request it is. */
  issue: string;
  tokens: Tokens;
  clock: Clock;
  secrets: Secrets;
  /** Rejects if the caller may no longer write. */
  fence(): Promise<void>;
  /** Hears the headers of every answer, including a refusal's. */
  onAnswer(headers: unknown): void;
};

type RequestOptions = {
  method: string;
  url: string;
  query?: unknown;
  headers: Record<string, unknown>;
  request?: { lateParameters?: LateParameters };
};

type GitHubAnswer = { status: number; headers: unknown };

const MAX_TRIES = 4;

/** The fields that people read. Never a blob's `content`, a path or a ref: what lands must be what was verified. */
const proseFields = new Set(["body", "title", "summary", "text", "message", "description"]);
const nestingFields = new Set(["output", "annotations", "comments"]);

/**
 * An Octokit hook that sends one request, in its turn. It is sent again only if it cannot have taken effect: a read, or
 * a request that GitHub refused for its token or a rate limit. After a write's 502, the caller must first look whether
 * it was made. A rate limit that is not over soon is thrown as `RateLimited`.
 */
export async function send(
  { pacer, issue, tokens, clock, secrets, fence, onAnswer }: Sender,
  request: (options: RequestOptions) => Promise<GitHubAnswer>,
  options: RequestOptions,
): Promise<GitHubAnswer> {
  const write = classify(options);
  for (let tries = 1; ; tries++) {
    await pacer.turn(write, issue);
    const late = await options.request?.lateParameters?.();
    // Octokit's plugins expect an answer, even to a write that was not needed.
    if (late === null) return { status: 304, headers: {} };
    const token = await tokens.current();
    // After everything that can wait, so that the fence's answer is as fresh as it can be.
    if (write) await fence();
    // Octokit's inner hooks are bound to this very object, so a copy would be ignored.
    Object.assign(options, late, redactedProse({ ...options, ...late }, secrets));
    options.headers.authorization = `token ${token}`;

    let wait: number | null;
    try {
      const answer = await request(options);
      onAnswer(answer.headers);
      wait = graphqlLimitWait(answer, clock.now());
      if (wait === null) return answer;
    } catch (error) {
      onAnswer((error as { response?: GitHubAnswer }).response?.headers);
      wait = rateLimitWait(error, clock.now());
      if (wait === null && mayNotKnowToken(error) && (await tokens.waitIfNew(token))) {
        tries--;
        continue;
      }
      if (rejectsToken(error)) tokens.discard(token);
      const isFailedRead = (statusOf(error) ?? 0) >= 500 && write === null && tries < MAX_TRIES;
      if (!(isFailedRead || wait !== null || (rejectsToken(error) && tries === 1))) throw error;
      if (isFailedRead) await clock.sleep(250 * 2 ** tries);
    }
    if (wait === null) continue;
    await pacer.pause.extend(wait);
    if (tries === MAX_TRIES) throw new RateLimited(wait);
  }
}

function classify({ method, url, query }: RequestOptions): WriteKind | null {
  if (method === "GET") return null;
  if (url.endsWith("/graphql")) {
    if (typeof query !== "string" || !/^\s*mutation\b/.test(query)) return null;
    return query.includes("updateRefs") ? "commit" : query.includes("addPullRequestReview") ? "content" : "other";
  }
  if (/\/git\/|\/merges$/.test(url)) return "commit";
  if (url.endsWith("/reactions")) return "reaction";
  if (method === "POST" && url.endsWith("/replies")) return "reply";
  return method === "POST" && /\/(?:comments|pulls|reviews)$/.test(url) ? "content" : "other";
}

/** Those of a request's parameters that hold prose, with secrets hidden. */
export function redactedProse(parameters: object, secrets: Secrets): Record<string, unknown> {
  const within = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(within);
    return typeof value === "object" && value !== null ? { ...value, ...redactedProse(value, secrets) } : value;
  };
  return Object.fromEntries(
    Object.entries(parameters).flatMap(([field, value]) => {
      if (proseFields.has(field) && typeof value === "string") return [[field, secrets.redact(value)]];
      return nestingFields.has(field) ? [[field, within(value)]] : [];
    }),
  );
}
