import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Context } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { timingSafeEqual } from "hono/utils/buffer";
import { handlerOf, localUrl, originOf, Router } from "../router.ts";
import { Sessions } from "../sessions.ts";
import { readAppForm, trimmedFields } from "./app-form.ts";
import { RETURN_PATH } from "./app-step.ts";
import { donePage, failurePage, handoverPage, lockedPage, setupHeaders, strayRedirectPage } from "./pages.ts";
import type { SetupFlow, SetupStep } from "./setup.ts";
import { stepsPage } from "./steps-page.ts";

const COOKIE = "planfirst-setup";
const MAX_FORM_BYTES = 64 * 1024;

/** Serves the setup page to whoever has the link. Rejects if it cannot listen. */
export async function listen(setup: SetupFlow, host: string, port: number, command = "planfirst") {
  const token = newToken();
  const server = createServer();
  await once(server.listen(port, host), "listening");

  async function close(): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  }

  /** Resolves with the page on which to install the App, once setup is complete and the port is free. */
  const finished = new Promise<string>((resolve) => {
    const routes = setupRoutes(setup, token, command, (installUrl) => close().then(() => resolve(installUrl)));
    server.on("request", handlerOf(routes));
  });
  const link = `${localUrl(host, (server.address() as AddressInfo).port)}/setup/${token}/`;
  return { link, finished, close };
}

/**
 * The token is in the path, and not in a cookie, since browsers send cookies to every port of a host. The one cookie
 * only shows that GitHub's redirect arrives in the browser that left for GitHub.
 */
function setupRoutes(
  setup: SetupFlow,
  token: string,
  command: string,
  onFinished: (installUrl: string) => unknown,
): Router {
  const browserToken = newToken();
  const router = new Router().onError((error, c) => c.html(failurePage(error.message), 500));
  const backTo = (c: Context, step: SetupStep): Response => c.redirect(`/setup/${token}/#${step}`, 303);

  function report(c: Context, step: SetupStep, problem: string | null): Response {
    setup.report(step, problem);
    return backTo(c, step);
  }

  router.use((c, next) => {
    for (const [name, value] of Object.entries({ ...setupHeaders, connection: "close" })) c.header(name, value);
    return next();
  });
  router.get(RETURN_PATH, async (c) => {
    const { state = "", code = "" } = c.req.query();
    if (!setup.app.acceptCode(state, getCookie(c, COOKIE) ?? "", code)) return c.html(strayRedirectPage(), 403);
    return report(c, "app", await setup.app.saveCredentials());
  });

  // Every route of `page` lies behind its first one, which checks the token.
  const page = router.basePath("/setup/:token");
  page.use(async (c, next) => {
    if (!(await timingSafeEqual(c.req.param("token") ?? "", token))) return c.html(lockedPage(), 403);
    const fits = Number(c.req.header("content-length")) <= MAX_FORM_BYTES;
    return c.req.method === "POST" && !fits ? c.body(null, 413) : next();
  });
  page.post("/app", async (c) => {
    const form = readAppForm(trimmedFields(new URLSearchParams(await c.req.text())));
    const begun = await setup.app.begin(form, originOf(c), browserToken);
    if ("problem" in begun) return report(c, "app", begun.problem);
    setup.report("app", null);
    setCookie(c, COOKIE, browserToken, { path: RETURN_PATH, httpOnly: true, sameSite: "Lax" });
    return c.html(handoverPage(begun));
  });
  page.post("/credentials", async (c) => report(c, "app", await setup.app.saveCredentials()));
  page.post("/model", async (c) => {
    const { baseUrl = "", model = "", key = "" } = trimmedFields(new URLSearchParams(await c.req.text()));
    return report(c, "model", await setup.submitModel({ baseUrl, model }, key));
  });
  page.post("/sandbox", (c) => setup.lookForSandbox().then(() => backTo(c, "sandbox")));
  page.post("/start", async (c) => {
    const sent = once(c.env.outgoing, "close");
    const outcome = await setup.finish();
    if ("problem" in outcome) return report(c, "start", outcome.problem);
    void sent.then(() => onFinished(outcome.app.installUrl));
    // Whoever has set the server up is its operator.
    await new Sessions(outcome.settings.github.privateKey).set(c, "operator", {});
    return c.html(donePage(outcome.app, command));
  });
  page.post("*", (c) => c.body(null, 404));
  router.get("/setup/:token/", async (c) => c.html(stepsPage(await setup.progress(originOf(c)))));
  page.all("*", (c) => backTo(c, "app"));

  // Until the real server listens, its health checks and webhooks must fail.
  return router.all("*", (c) => c.html(lockedPage(), c.req.path.startsWith("/setup") ? 403 : 503));
}

function newToken(): string {
  return randomBytes(24).toString("base64url");
}
