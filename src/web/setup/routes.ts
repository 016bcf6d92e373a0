import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { readAppForm } from "./app-form.ts";
import type { Html } from "./page/html.ts";
import { donePage, handoverPage, lockedPage, strayRedirectPage } from "./page/other-pages.ts";
import { stepsPage } from "./page/steps-page.ts";
import type { Step } from "./progress.ts";
import type { Setup } from "./setup.ts";
import { isToken, newToken } from "./tokens.ts";

export type Reply = {
  status: number;
  page?: Html;
  headers?: Record<string, string>;
  /** Set on the last reply of all. */
  installUrl?: string;
};

/** GitHub is told this path, so it holds no token. */
const RETURN_PATH = "/setup/registered";
const MAX_FORM_BYTES = 64 * 1024;

/**
 * Everything lies under `home`, which cannot be guessed. A cookie would not do in its place, since browsers send it to
 * every port of a host. One only shows that GitHub's redirect arrives in the browser that left for GitHub.
 */
export function createRoutes(setup: Setup): { home: string; answer(request: IncomingMessage): Promise<Reply> } {
  const [token, browser] = [newToken(), newToken()];
  const home = `/setup/${token}/`;
  const backTo = (step: Step): Reply => ({ status: 303, headers: { location: `${home}#${step}` } });

  async function answer(request: IncomingMessage): Promise<Reply> {
    const [path = "", query] = (request.url ?? "").split("?");
    if (request.method === "GET" && path === RETURN_PATH) return comeBack(request, new URLSearchParams(query));
    const [, given, action] = /^\/setup\/([^/]+)(?:\/(.*))?$/.exec(path) ?? [];
    if (given === undefined || !isToken(given, token)) {
      // Until the server proper listens, its health checks and webhooks must fail.
      return { status: path.startsWith("/setup") ? 403 : 503, page: lockedPage() };
    }
    if (request.method !== "POST") {
      return action === "" ? { status: 200, page: stepsPage(setup.progress(originOf(request))) } : backTo("app");
    }
    if (!(Number(request.headers["content-length"]) <= MAX_FORM_BYTES)) return { status: 413 };
    return act(action, new URLSearchParams(await text(request)), originOf(request));
  }

  async function act(action: string | undefined, fields: URLSearchParams, origin: string): Promise<Reply> {
    const field = (name: string): string => fields.get(name)?.trim() ?? "";
    switch (action) {
      case "app": {
        const handover = await setup.beginRegistration(readAppForm(fields), origin + RETURN_PATH);
        const cookie = `planfirst-setup=${browser}; Path=${RETURN_PATH}; HttpOnly; SameSite=Lax`;
        return handover
          ? { status: 200, page: handoverPage(handover), headers: { "set-cookie": cookie } }
          : backTo("app");
      }
      case "credentials":
        await setup.collectCredentials();
        return backTo("app");
      case "model":
        await setup.submitModel({ baseUrl: field("baseUrl"), model: field("model") }, field("key"));
        return backTo("model");
      case "sandbox":
        await setup.lookForSandbox();
        return backTo("sandbox");
      case "start": {
        const installUrl = await setup.finish();
        return installUrl ? { status: 200, page: donePage(installUrl), installUrl } : backTo("start");
      }
      default:
        return { status: 404 };
    }
  }

  async function comeBack({ headers }: IncomingMessage, query: URLSearchParams): Promise<Reply> {
    const [, cookie = ""] = /(?:^|; )planfirst-setup=([^;]*)/.exec(headers.cookie ?? "") ?? [];
    if (!isToken(cookie, browser) || !setup.acceptCode(query.get("state") ?? "", query.get("code") ?? "")) {
      return { status: 403, page: strayRedirectPage() };
    }
    await setup.collectCredentials();
    return backTo("app");
  }

  return { home, answer };
}

/** As the browser sees it, which behind a proxy or a tunnel is not where the server listens. */
function originOf({ headers }: IncomingMessage): string {
  const scheme = headers["x-forwarded-proto"] === "https" ? "https" : "http";
  const known = [headers.origin ?? "", `${scheme}://${headers.host}`].find((url) => URL.canParse(url));
  return new URL(known ?? "http://localhost").origin;
}
