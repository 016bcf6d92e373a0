import type { Context } from "hono";
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { beginSignIn, finishSignIn, maintainedRepositories, type OAuthApp } from "../../github/user.ts";
import { originOf, Router } from "../router.ts";
import type { Sessions } from "../sessions.ts";
import { notice, rootOf } from "./layout.ts";

/** `repositories` are the ids of those whose runs they may see. The operator has null, and sees all. */
export type Viewer = { name: string; repositories: number[] | null };

export type ViewerParts = { sessions: Sessions; oauth: OAuthApp | null; publicUrl?: string; log: Logger };

export const CALLBACK_PATH = "/auth/callback";

/** For this long a person keeps what they could see. */
const ACCESS_KEPT_MS = 60_000;

/** Who is looking: null for anyone who is not signed in. Rejects if GitHub cannot say what a person may see. */
export function viewerFinder({ sessions, oauth }: ViewerParts): (c: Context) => Promise<Viewer | null> {
  const access = new LRUCache<string, { repositories: number[] | null }>({
    max: 1_000,
    ttl: ACCESS_KEPT_MS,
    fetchMethod: async (token) => ({ repositories: oauth && (await maintainedRepositories(oauth.apiUrl, token)) }),
  });
  return async (c) => {
    if (await sessions.get(c, "operator")) return { name: "Operator", repositories: null };
    const person = await sessions.get(c, "person");
    const repositories = person && (await access.fetch(person.token))?.repositories;
    return person && repositories ? { name: person.login, repositories } : null;
  };
}

export function signInRoutes({ sessions, oauth, publicUrl, log }: ViewerParts, command: string): Router {
  const router = new Router();
  router.get("/operator/:token", async (c) => {
    if (!(await sessions.isOperatorLink(c.req.param("token")))) {
      return c.html(notice(c, "This link is no longer good", `Run \`${command} link\` for a new one.`), 403);
    }
    await sessions.set(c, "operator", {});
    return c.redirect(rootOf(c), 303);
  });
  router.post("/auth/sign-out", (c) => {
    sessions.delete(c, "operator");
    sessions.delete(c, "person");
    return c.redirect(rootOf(c), 303);
  });
  if (!oauth) return router;

  router.get("/auth/sign-in", async (c) => {
    const { url, ...attempt } = await beginSignIn(oauth, (publicUrl ?? originOf(c)) + CALLBACK_PATH);
    // Only a page of this site, or a link could lead through GitHub to anywhere.
    const next = /^runs[\w./-]*$/.exec(c.req.query("next") ?? "")?.[0] ?? "runs";
    await sessions.set(c, "sign-in", { ...attempt, next });
    return c.redirect(url, 303);
  });
  return router.get(CALLBACK_PATH, async (c) => {
    const attempt = await sessions.get(c, "sign-in");
    sessions.delete(c, "sign-in");
    const failed = (why: string): Response | Promise<Response> => c.html(notice(c, "You are not signed in", why), 403);
    if (!attempt) return failed("This sign-in began in another browser, at another address, or too long ago.");
    if (c.req.query("error") === "access_denied") return failed("You did not allow it on GitHub.");
    try {
      await sessions.set(c, "person", await finishSignIn(oauth, attempt, new URL(c.req.url).searchParams));
      return c.redirect(rootOf(c) + attempt.next, 303);
    } catch (error) {
      // The error itself may hold the token.
      log.warn({ reason: (error as Error).message }, "A sign-in failed. Check GITHUB_CLIENT_ID and its secret");
      return failed("GitHub did not confirm it. Try again; if it lasts, the server's log says why.");
    }
  });
}
