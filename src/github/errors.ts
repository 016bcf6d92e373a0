import { z } from "zod";
import type { Refusal } from "../git/branch-writer.ts";

const headers = z.record(z.string(), z.unknown());
const detail = z.union([z.string(), z.object({ message: z.string().optional(), code: z.string().optional() })]);
const errorBody = z.object({ message: z.string(), errors: z.array(detail).optional() });

const httpError = z.object({
  status: z.number(),
  response: z.object({ headers, data: errorBody.optional().catch(undefined) }).optional(),
});

const graphqlError = z.object({
  errors: z.array(z.object({ type: z.string().optional(), message: z.string() })).min(1),
});

const graphqlReply = z.object({ headers, data: graphqlError });

const UNSTATED_WAIT_MS = 60_000;
const REFUSING_STATUSES = [403, 404, 409, 410, 422];
const REFUSING_TYPES = ["FORBIDDEN", "NOT_FOUND", "UNPROCESSABLE"];

/** GitHub says "was submitted too quickly" with no time, and reports show that seconds are enough. */
const TOO_QUICK_WAIT_MS = 10_000;

/** The refusals that waiting will not change. GitHub gives many others only because a replica lags or a check timed out. */
const FINAL =
  /rule violations|protected (branch|ref)|refusing to allow|from collaborators|from pull request author|merge conflict|is locked|was archived|too large|is too long|to dismiss/i;

export function statusOf(error: unknown): number | null {
  return httpError.safeParse(error).data?.status ?? null;
}

/** For a request made as the App: GitHub knows no App with this id and private key. */
export function rejectsApp(error: unknown): boolean {
  return statusOf(error) === 401 || statusOf(error) === 404;
}

/** The token has expired or was revoked, or its installation is suspended. Asking for another tells which. */
export function rejectsToken(error: unknown): boolean {
  return statusOf(error) === 401 || isSuspension(error);
}

/** What a token gets in its first seconds, until every replica knows it. */
export function mayNotKnowToken(error: unknown): boolean {
  return statusOf(error) === 401 || (statusOf(error) === 403 && !isSuspension(error) && !refusalOf(error)?.final);
}

function isSuspension(error: unknown): boolean {
  const { status, response } = httpError.safeParse(error).data ?? {};
  return status === 403 && /suspended/i.test(response?.data?.message ?? "");
}

function hasCode(error: unknown, code: string): boolean {
  const details = httpError.safeParse(error).data?.response?.data?.errors ?? [];
  return details.some((each) => typeof each !== "string" && each.code === code);
}

/** How long GitHub asks the app to wait, if this is a rate limit. */
export function rateLimitWait(error: unknown, now: number): number | null {
  const { status, response } = httpError.safeParse(error).data ?? {};
  const isTooQuick = hasCode(error, "abuse") || /submitted too quickly/i.test(JSON.stringify(response?.data ?? ""));
  if (response && isTooQuick) return waitIn(response.headers, now) ?? TOO_QUICK_WAIT_MS;
  if (!response || (status !== 403 && status !== 429)) return null;
  const named = status === 429 || /rate limit|abuse detection/i.test(response.data?.message ?? "");
  return waitIn(response.headers, now) ?? (named ? UNSTATED_WAIT_MS : null);
}

/** The same for GraphQL, which reports its limit inside a reply with the status 200. */
export function graphqlLimitWait(reply: unknown, now: number): number | null {
  const { headers, data } = graphqlReply.safeParse(reply).data ?? {};
  if (!headers || !data) return null;
  const isLimited = data.errors.some(
    ({ type, message }) => type?.startsWith("RATE_LIMIT") || /rate limit/i.test(message),
  );
  if (isLimited) return waitIn(headers, now) ?? UNSTATED_WAIT_MS;
  return data.errors.some(({ message }) => /submitted too quickly/i.test(message)) ? TOO_QUICK_WAIT_MS : null;
}

function waitIn(headers: Record<string, unknown>, now: number): number | null {
  const header = (name: string): number => Number(headers[name] ?? Number.NaN);
  if (header("retry-after") >= 0) return header("retry-after") * 1000;
  if (header("x-ratelimit-remaining") === 0) return Math.max(0, header("x-ratelimit-reset") * 1000 - now || 0) + 1000;
  return null;
}

export function refusalOf(error: unknown): Refusal | null {
  const http = httpError.safeParse(error).data;
  if (http) {
    if (!REFUSING_STATUSES.includes(http.status) || rateLimitWait(error, 0) !== null) return null;
    const { message = `HTTP ${http.status}`, errors = [] } = http.response?.data ?? {};
    const details = errors.flatMap((each) => (typeof each === "string" ? each : (each.message ?? [])));
    return refusal([message, ...details].join(": "), http.status === 410 || hasCode(error, "already_exists"));
  }
  const errors = graphqlError.safeParse(error).data?.errors;
  if (!errors?.every(({ type }) => REFUSING_TYPES.includes(type ?? ""))) return null;
  return refusal(errors.map(({ message }) => message).join(" "));
}

function refusal(words: string, isFinal = false): Refusal {
  return { kind: "refused", reason: sentence(words), final: isFinal || FINAL.test(words) };
}

/** Turns a refusal into a value. A temporary fault, such as a 502, is still thrown. */
export async function orRefusal<T>(request: Promise<T>): Promise<{ kind: "done"; value: T } | Refusal> {
  try {
    return { kind: "done", value: await request };
  } catch (error) {
    const refused = refusalOf(error);
    if (!refused || rejectsToken(error)) throw error;
    return refused;
  }
}

export function orNotFound<T>(request: Promise<T>): Promise<T | null> {
  return request.catch((error: unknown) => (statusOf(error) === 404 ? null : Promise.reject(error)));
}

function sentence(text: string): string {
  return /[.!?]$/.test(text.trim()) ? text.trim() : `${text.trim()}.`;
}

/** An older GitHub Enterprise Server may lack a field or a mutation. */
export function isUnknownField(error: unknown): boolean {
  const errors = graphqlError.safeParse(error).data?.errors ?? [];
  return errors.some(({ message }) => /doesn't exist on type|isn't a defined input type/.test(message));
}

/** GitHub took the request, and answered it with errors. */
export function isGraphqlError(error: unknown): boolean {
  return graphqlError.safeParse(error).success;
}
