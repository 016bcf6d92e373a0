import { pino } from "pino";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { Router } from "../../../src/web/router.ts";
import { Sessions } from "../../../src/web/sessions.ts";
import { signInRoutes, viewerFinder } from "../../../src/web/site/viewers.ts";
import { createRepository } from "../../git/sample-repository.ts";
import { startStandIn } from "../../stand-in/stand-in.ts";
import { REPOSITORY } from "../../stand-in/state.ts";

const publicUrl = "https://planfirst.example.com/tools";
let github;

beforeAll(async () => {
  const repository = await createRepository({ "README.md": "# Sample\n" });
  const callbackUrls = [`${publicUrl}/auth/callback`];
  github = await startStandIn({ from: repository.directory, webhookUrl: "http://127.0.0.1:9/", callbackUrls });
  await repository.remove();
});
afterAll(() => github.close());
afterEach(() => vi.useRealTimers());

/** A site that only says who is looking, and one browser's cookies for it. */
function aSite({ clientSecret = github.oauth.GITHUB_CLIENT_SECRET } = {}) {
  const sessions = new Sessions("the App's key");
  const oauth = { apiUrl: github.apiUrl, clientId: github.oauth.GITHUB_CLIENT_ID, clientSecret };
  const parts = { sessions, oauth, publicUrl, log: pino({ level: "silent" }) };
  const viewerOf = viewerFinder(parts);
  const site = new Router()
    .route("/", signInRoutes(parts, "planfirst"))
    .get("/who", async (c) => c.json(await viewerOf(c)));
  const cookies = new Map();

  async function get(path: string) {
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const response = await site.request(path, {
      headers: { cookie, host: "planfirst.example.com", "x-forwarded-proto": "https" },
    });
    for (const line of response.headers.getSetCookie()) cookies.set(...line.split(";")[0].split("="));
    return response;
  }
  /** Gives the path to which GitHub sends the browser back. */
  async function visitGitHub(login: string, query = "") {
    const url = (await get(`/auth/sign-in${query}`)).headers.get("location");
    const back = await fetch(url, { method: "POST", body: new URLSearchParams({ login }), redirect: "manual" });
    return back.headers.get("location").slice(publicUrl.length);
  }
  return { sessions, cookies, get, visitGitHub, who: async () => (await get("/who")).json() };
}

test("a maintainer is signed in with a cookie that scripts and plain HTTP do not get, and that hides the token", async () => {
  const { get, visitGitHub, who } = aSite();
  const response = await get(await visitGitHub("maintainer", "?next=runs/o/r/1/1"));
  expect(response.headers.get("location")).toBe("../runs/o/r/1/1");
  expect(response.headers.getSetCookie().at(-1)).toMatch(
    /^planfirst-person=(?!.*ghu_).*HttpOnly; Secure; SameSite=Lax/,
  );
  expect(await who()).toEqual({ name: "maintainer", repositories: [REPOSITORY.id] });
});

test.each(["//example.com", "https://example.com", "\\example.com"])(
  "a sign-in does not lead on to %s",
  async (next) => {
    const { get, visitGitHub } = aSite();
    const response = await get(await visitGitHub("maintainer", `?${new URLSearchParams({ next })}`));
    expect(response.headers.get("location")).toBe("../runs");
  },
);

test("another browser's code, a wrong client secret and a refusal sign nobody in", async () => {
  const [mine, theirs, misconfigured] = [aSite(), aSite(), aSite({ clientSecret: "wrong" })];
  await mine.visitGitHub("maintainer");
  for (const [site, back] of [
    [mine, await theirs.visitGitHub("reviewer")],
    [misconfigured, await misconfigured.visitGitHub("maintainer")],
    [theirs, await theirs.visitGitHub("")],
  ]) {
    expect([(await site.get(back)).status, await site.who()]).toEqual([403, null]);
  }
});

test("a token that was revoked on GitHub signs its owner out", async () => {
  const { get, visitGitHub, who } = aSite();
  await get(await visitGitHub("maintainer"));
  for (const token of github.hub.tokens.keys()) if (token.startsWith("ghu_")) github.hub.tokens.delete(token);
  expect(await who()).toBeNull();
});

test("the operator's link lasts a quarter of an hour, needs this App's key, and is no cookie", async () => {
  const { sessions, cookies, get, who } = aSite();
  const link = await sessions.operatorLink("");
  cookies.set("planfirst-operator", link.split("/").at(-1));
  expect((await get(await new Sessions("another key").operatorLink(""))).status).toBe(403);
  expect(await who()).toBeNull();

  await get(link);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 16 * 60_000 });
  expect([(await get(link)).status, await who()]).toEqual([403, { name: "Operator", repositories: null }]);
});
