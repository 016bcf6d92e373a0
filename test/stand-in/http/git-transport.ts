import { spawn } from "node:child_process";
import type { IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { noticePush } from "../actions/refs.ts";
import { gitEnv } from "../git/run.ts";
import { BOT, fullName, type Hub, hasRole } from "../state.ts";
import { type Caller, grants, UnknownToken } from "./auth.ts";
import { Refusal } from "./refusal.ts";
import { isTheRepository, type Reply } from "./route.ts";

export type GitRequest = { route: string; path: string; forPush: boolean };

const PREFIX = "/{owner}/{repo}.git";
export const GIT_PUSH = `POST ${PREFIX}/git-receive-pack`;
export const GIT_ROUTES = [`GET ${PREFIX}/info/refs`, `POST ${PREFIX}/git-upload-pack`, GIT_PUSH];

export function matchGitRequest(hub: Hub, method: string, url: URL): GitRequest | undefined {
  const [, owner = "", name = "", path = ""] = /^\/([^/]+)\/([^/]+?)(?:\.git)?(\/.+)$/.exec(url.pathname) ?? [];
  const route = `${method} ${PREFIX}${path}`;
  if (!isTheRepository(hub, owner, name) || !GIT_ROUTES.includes(route)) return undefined;
  return {
    route,
    path,
    forPush: route === GIT_PUSH || url.searchParams.getAll("service").includes("git-receive-pack"),
  };
}

export async function serveGit(
  hub: Hub,
  caller: Caller,
  git: GitRequest,
  request: IncomingMessage,
  body: Buffer,
): Promise<Reply> {
  if (hub.switches.isPrivate && caller.kind === "anonymous") throw new Refusal(401, "Repository not found.");
  if (git.forPush) admitPush(hub, caller);
  if (git.route === GIT_PUSH) hub.lag.beforeWrite(hub);
  const isApp = caller.account === BOT;
  const child = spawn("git", ["http-backend"], {
    stdio: ["pipe", "pipe", "ignore"],
    env: {
      ...gitEnv(hub.objects.dir),
      GIT_PROJECT_ROOT: hub.objects.dir,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headers["git-protocol"]?.toString(),
      PATH_INFO: git.path,
      QUERY_STRING: request.url?.split("?")[1],
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      CONTENT_LENGTH: String(body.length),
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      GUARD_WORKFLOWS: isApp ? "1" : "",
      RULE_VIOLATION: isApp && hub.switches.rejectRefUpdates ? "1" : "",
    },
  });
  // git may refuse a request without reading it; its reply says why.
  child.stdin.on("error", () => {}).end(body);
  const output = await buffer(child.stdout);
  if (git.route === GIT_PUSH && caller.account) await noticePush(hub, caller.account);
  return parseCgi(output);
}

function admitPush(hub: Hub, caller: Caller): void {
  if (caller.kind === "anonymous" || caller.kind === "jwt") throw new Refusal(401, "No anonymous write access.");
  const allowed =
    caller.kind === "person" ? hasRole(caller.account, "write") : grants(caller.permissions, "contents", "write");
  if (!allowed) throw new Refusal(403, `Permission to ${fullName(hub)}.git denied to ${caller.account.login}.`);
}

/** git sends its credentials only after a challenge, and shows the text of an error to its user. */
export function gitRefusal(refusal: Refusal): Reply {
  const { status, message } = refusal instanceof UnknownToken ? new Refusal(404, "Repository not found.") : refusal;
  return {
    status,
    raw: message,
    headers: { "content-type": "text/plain", "www-authenticate": 'Basic realm="GitHub"' },
  };
}

function parseCgi(output: Buffer): Reply {
  const border = output.indexOf("\r\n\r\n");
  const lines = output.toString("utf8", 0, border).split("\r\n");
  const { status = "200", ...headers } = Object.fromEntries(
    lines.map((line) => line.split(": ")).map(([name = "", value = ""]) => [name.toLowerCase(), value]),
  );
  return { status: Number.parseInt(status, 10), headers, raw: output.subarray(border + 4) };
}
