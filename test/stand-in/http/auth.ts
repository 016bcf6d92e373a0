import { randomBytes, verify } from "node:crypto";
import { z } from "zod";
import { type Account, APP, BOT, type Hub, type Permissions, type Scope } from "../state.ts";
import { Refusal } from "./refusal.ts";

export type Caller =
  | { kind: "anonymous"; account?: undefined }
  | { kind: "person"; account: Account }
  | { kind: "jwt"; account: Account }
  | { kind: "installation"; account: Account; permissions: Permissions; token: string };

const TOKEN_LIFE_MS = 3_600_000;
const JWT_LIFE_SECONDS = 600;

/** For a person or for another App. It works at once and never expires. */
export function mintLastingToken(hub: Hub, account: Account): string {
  const token = `${account.app ? "ghs" : "ghp"}_${randomBytes(18).toString("hex")}`;
  hub.tokens.set(token, { account, expiresAt: Number.POSITIVE_INFINITY, permissions: account.app?.permissions });
  return token;
}

/** The token has GitHub's long form, which code that expects 40 characters fails to redact. */
export function mintInstallationToken(hub: Hub, permissions: Permissions): { token: string; expiresAt: number } {
  const token = `ghs_${APP.id}_${[18, 60, 48].map((size) => randomBytes(size).toString("base64url")).join(".")}`;
  const expiresAt = Date.now() + TOKEN_LIFE_MS;
  hub.tokens.set(token, {
    account: BOT,
    expiresAt,
    worksFrom: Date.now() + hub.lag.draw(hub.switches.tokenLagMs),
    permissions,
  });
  return { token, expiresAt };
}

/** Whose request this is, for the log, even when the credentials no longer work. */
export function actorOf(hub: Hub, header: string | undefined): string {
  const secret = secretIn(header);
  const account = hub.tokens.get(secret)?.account;
  if (account && account !== BOT) return account.login;
  return secret.startsWith("ghs_") || isJwt(secret) ? "app" : "anonymous";
}

export function authenticate(hub: Hub, header: string | undefined): Caller {
  if (!header) return { kind: "anonymous" };
  const secret = secretIn(header);
  if (isJwt(secret)) {
    checkJwt(hub, secret);
    return { kind: "jwt", account: BOT };
  }
  const token = hub.tokens.get(secret);
  if (!token || token.expiresAt <= Date.now()) throw new Refusal(401, "Bad credentials");
  const { account, permissions, worksFrom = 0 } = token;
  if (Date.now() < worksFrom) throw new UnknownToken(hub.nextId() % 2 === 0);
  if (account === BOT && hub.installation === "deleted") throw new Refusal(401, "Bad credentials");
  if (account === BOT && hub.installation === "suspended") throw suspended();
  return permissions ? { kind: "installation", account, permissions, token: secret } : { kind: "person", account };
}

/** A token that has not reached this server yet. */
export class UnknownToken extends Refusal {
  constructor(isKnownWithoutRights: boolean) {
    super(
      isKnownWithoutRights ? 403 : 401,
      isKnownWithoutRights ? "Resource not accessible by integration" : "Bad credentials",
    );
  }
}

export const suspended = (): Refusal => new Refusal(403, "This installation has been suspended");

export function grants(permissions: Permissions, scope: Scope, level: "read" | "write"): boolean {
  return permissions[scope] === "write" || permissions[scope] === level;
}

function secretIn(header = ""): string {
  const [scheme = "", value = ""] = header.split(" ");
  if (scheme.toLowerCase() !== "basic") return value;
  const [user = "", password] = Buffer.from(value, "base64").toString().split(":");
  return password || user;
}

const isJwt = (secret: string): boolean => secret.startsWith("eyJ");

const Jwt = z.tuple([
  z.object({ alg: z.literal("RS256") }),
  z.object({ iss: z.coerce.string(), iat: z.int(), exp: z.int() }),
]);

function checkJwt(hub: Hub, jwt: string): void {
  const [header = "", claims = "", signature = ""] = jwt.split(".");
  const decoded = Jwt.safeParse([header, claims].map(decodePart));
  const signed = verify(
    "sha256",
    Buffer.from(`${header}.${claims}`),
    hub.appPublicKey,
    Buffer.from(signature, "base64url"),
  );
  if (!signed || !decoded.success) throw new Refusal(401, "A JSON web token could not be decoded");
  const [, { iss, iat, exp }] = decoded.data;
  const now = Date.now() / 1000;
  if (iss !== String(APP.id) && iss !== APP.clientId) throw new Refusal(401, "Integration not found");
  if (iat > now) throw new Refusal(401, "'Issued at' claim ('iat') must be a time in the past");
  if (exp <= now) throw new Refusal(401, "'Expiration time' claim ('exp') must be a time in the future");
  if (exp > now + JWT_LIFE_SECONDS) throw new Refusal(401, "'Expiration time' claim ('exp') is too far in the future");
}

function decodePart(part: string): unknown {
  try {
    return JSON.parse(Buffer.from(part, "base64url").toString());
  } catch {
    return undefined;
  }
}
