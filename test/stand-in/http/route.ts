import { type Account, type Hub, hasRole, OWNER, type Role, type Scope, sameName } from "../state.ts";
import { type Caller, grants } from "./auth.ts";
import { Refusal } from "./refusal.ts";

export type Call = {
  hub: Hub;
  caller: Caller;
  url: URL;
  accept: string;
  body: unknown;
  param(name: string): string;
  query(name: string): string | undefined;
};

/** `body` is sent as JSON, `raw` as it is. */
export type Reply = { status: number; body?: unknown; raw?: Buffer | string; headers?: Record<string, string> };

/** The permission that an installation token needs (any one of a list), or who is let in. */
export type Access = Scope | Scope[] | "anyone" | { only: Exclude<Caller["kind"], "anonymous"> };

export type Route = {
  /** The method and GitHub's path template, as Octokit writes them. */
  name: string;
  pattern: RegExp;
  access: Access;
  handle(call: Call): Reply | Promise<Reply>;
};

export const REPO = "/repos/{owner}/{repo}";
export const NO_CONTENT: Reply = { status: 204 };
export const ok = (body: unknown): Reply => ({ status: 200, body });
export const created = (body: unknown): Reply => ({ status: 201, body });

export function route(name: string, access: Access, handle: Route["handle"]): Route {
  const source = name.replace(/\/\{(\w+)\}/g, (_, param: string) => {
    if (param === "path") return "(?:/(?<path>.*))?";
    if (/^(ref|branch|basehead|tree_sha)$/.test(param)) return `/(?<${param}>.+)`;
    return `/(?<${param}>${/_(id|number)$/.test(param) ? "\\d+" : "[^/]+"})`;
  });
  return { name, pattern: new RegExp(`^${source}$`), access, handle };
}

export function admit({ name, access }: Route, { hub, caller }: Call): void {
  if (access === "anyone") return;
  if (typeof access === "object" && "only" in access) {
    if (caller.kind === access.only) return;
    if (access.only === "jwt") throw new Refusal(401, "A JSON web token could not be decoded");
    if (caller.kind === "installation") throw notForApps();
    if (caller.kind === "person") throw new Refusal(403, "You must authenticate via a GitHub App.");
    throw new Refusal(401, "Requires authentication");
  }
  if (caller.kind === "jwt") throw new Refusal(401, "Bad credentials");
  const level = name.startsWith("GET") ? "read" : "write";
  if (level === "write" && caller.kind === "anonymous") throw new Refusal(401, "Requires authentication");
  if (caller.kind !== "installation") return;
  if (access === "statuses" && level === "read" && !hub.switches.isPrivate) return;
  if (![access].flat().some((scope) => grants(caller.permissions, scope, level))) throw notForApps();
}

const notForApps = (): Refusal => new Refusal(403, "Resource not accessible by integration");

/** By any name that it has had. */
export function isTheRepository(hub: Hub, owner: string, name: string): boolean {
  return sameName(owner, OWNER.login) && hub.names.some((known) => sameName(name, known));
}

/** The account that makes the call, which must have at least `role`. */
export function actor({ caller }: Call, role: Role = "read"): Account {
  if (!caller.account) throw new Refusal(401, "Requires authentication");
  if (!hasRole(caller.account, role)) throw new Refusal(403, `Must have ${role} access to the repository.`);
  return caller.account;
}

/** GitHub hides the routes that change git data from those who cannot push. */
export function pusher(call: Call): Account {
  if (!hasRole(actor(call), "write")) throw new Refusal(404, "Not Found");
  return actor(call);
}

/** The account that makes the call, which must be `author` or have at least `role`. */
export function authorOr(call: Call, author: Account, role: Role): Account {
  return actor(call, call.caller.account === author ? "read" : role);
}
