import nock from "nock";
import { pino } from "pino";
import { ProbotOctokit } from "probot";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { NoAccess } from "../../src/engine/ports.ts";
import { LAG_MS, withoutProbotsPacing } from "../../src/github/client.ts";
import { connectToGitHub } from "../../src/github/connect.ts";
import { gitHubForge } from "../../src/github/forge.ts";
import { perform } from "../../src/github/perform.ts";
import { headOf } from "../../src/github/repository.ts";
import { show } from "../../src/github/show.ts";
import { readSnapshot } from "../../src/github/snapshot.ts";
import { Secrets } from "../../src/text/secrets.ts";
import { aStoreInMemory } from "../store/stores.ts";
import { aClock } from "./fake-clock.ts";

const baseUrl = "http://127.0.0.1:9";
const github = () => nock(baseUrl);
const REF = "/repos/o/r/git/ref/heads%2Fmain";
const COMMENTS = "/repos/o/r/issues/1/comments";
const aComment = { kind: "comment", key: "k", on: 1, body: "Hello" };
const aRef = { object: { sha: "abc" } };
const pausedFor = (seconds: number) => ({ name: "RateLimited", ms: seconds * 1000 });

let clock;
let api;
let fence;

function mints(token: string) {
  const expires_at = () => new Date(clock.now() + 3_600_000).toISOString();
  github()
    .post("/app/installations/7/access_tokens", { repository_ids: [9] })
    .reply(201, () => ({ token, expires_at: expires_at() }));
}

beforeEach(async () => {
  nock.disableNetConnect();
  clock = aClock();
  fence = async () => {};
  const store = await aStoreInMemory();
  const log = pino({ level: "silent" });
  const connect = connectToGitHub({
    meter: { gitHubAnswered() {} },
    appOctokit: new ProbotOctokit({ baseUrl, log, auth: { token: "jwt" }, ...withoutProbotsPacing }),
    owners: null,
    identity: async () => ({ id: 1, slug: "planfirst" }),
    baseUrl,
    writesPerMinute: 60,
    timers: store.timers,
    secrets: new Secrets(),
    clock,
    log,
  });
  api = await connect({ installationId: 7, repositoryId: 9, owner: "o", repo: "r" }, () => fence());
});

afterEach(() => {
  const unused = nock.pendingMocks();
  nock.cleanAll();
  nock.enableNetConnect();
  expect(unused).toEqual([]);
});

describe("with a token", () => {
  beforeEach(() => mints("first"));

  test("a read is sent again after a 502 or a dropped connection", async () => {
    github().get(REF).reply(502).get(REF).replyWithError("socket hang up").get(REF).reply(200, aRef);
    expect(await headOf(api, "main")).toBe("abc");
  });

  test("a read that keeps failing gives up after four tries", async () => {
    github().get(REF).times(4).reply(503);
    await expect(headOf(api, "main")).rejects.toMatchObject({ status: 503 });
  });

  test("a write is not sent again after a 502, because it may have been made", async () => {
    github().post(COMMENTS).reply(502);
    await expect(perform(api, 1, aComment)).rejects.toMatchObject({ status: 502 });
  });

  const inTenMinutes = String(Date.UTC(2026, 0, 1, 0, 10) / 1000);
  test.each([
    ["retry-after", 403, { "retry-after": "42" }, "Slow down", 42],
    [
      "the reset of a primary limit",
      403,
      { "x-ratelimit-remaining": "0", "x-ratelimit-reset": inTenMinutes },
      "Limit",
      601,
    ],
    ["a minute for a bare 429", 429, {}, "Too many", 60],
    ["a minute for a bare secondary limit", 403, {}, "You have exceeded a secondary rate limit.", 60],
  ])(
    "a limited write is put off for %s, as are reads, then goes through",
    async (_, status, headers, message, seconds) => {
      github().post(COMMENTS).reply(status, { message }, headers).post(COMMENTS).reply(201, {});
      await expect(perform(api, 1, aComment)).rejects.toMatchObject(pausedFor(seconds));
      await expect(headOf(api, "main")).rejects.toMatchObject(pausedFor(seconds));
      await clock.sleep(seconds * 1000);
      expect((await perform(api, 1, aComment)).kind).toBe("done");
    },
  );

  test("a short limit is slept through", async () => {
    github().post(COMMENTS).reply(429, {}, { "retry-after": "4" }).post(COMMENTS).reply(201, {});
    expect((await perform(api, 1, aComment)).kind).toBe("done");
    expect(clock.elapsed()).toBe(4_000);
  });

  test("short limits that keep coming are neither a refusal nor a failure", async () => {
    github().post(COMMENTS).times(4).reply(403, { message: "secondary rate limit" }, { "retry-after": "0" });
    await expect(perform(api, 1, aComment)).rejects.toMatchObject(pausedFor(1));
  });

  describe("the description", () => {
    const PULL = "/repos/o/r/pulls/2";
    const update = { kind: "description", pull: 2, replaces: "Old.", body: "Old. [status]" };
    const wasEdited = { kind: "refused", final: false };

    test.each([403, 429])("is not written over an edit that was made while a %i held the write up", async (status) => {
      github().get(PULL).reply(200, { body: "Old." });
      github().patch(PULL, { body: "Old. [status]" }).reply(status, {}, { "retry-after": "4" });
      github().get(PULL).reply(200, { body: "Edited." });
      expect(await show(api, update)).toMatchObject(wasEdited);
    });

    test("is not written over an edit that was made while the write waited for its turn", async () => {
      github().post(COMMENTS).times(20).reply(201, {});
      for (let sent = 0; sent < 20; sent++) await perform(api, 1, aComment);
      github()
        .get(PULL)
        .reply(200, () => ({ body: clock.elapsed() > 0 ? "Edited." : "Old." }));
      expect(await show(api, update)).toMatchObject(wasEdited);
    });
  });

  test.each([
    [401, "Bad credentials"],
    [403, "Resource not accessible by integration"],
  ])("a new token that gets %i is tried again, and no other is minted", async (status, message) => {
    const withFirst = () => github().matchHeader("authorization", "token first").post(COMMENTS);
    withFirst().times(4).reply(status, { message });
    withFirst().reply(201, {});
    expect((await perform(api, 1, aComment)).kind).toBe("done");
  });

  test("a token that GitHub no longer takes is replaced", async () => {
    github().get(REF).reply(200, aRef);
    await headOf(api, "main");
    await clock.sleep(LAG_MS);
    mints("second");
    github().matchHeader("authorization", "token first").post(COMMENTS).reply(401, { message: "Bad credentials" });
    github().matchHeader("authorization", "token second").post(COMMENTS).reply(201, {});
    expect((await perform(api, 1, aComment)).kind).toBe("done");
  });

  const REPLIES = "/repos/o/r/pulls/2/comments/5/replies";
  const aReply = { kind: "reply", key: "k", pull: 2, commentId: 5, body: "Yes." };

  test("a reply that was submitted too quickly is no refusal, and is followed by a pause", async () => {
    const tooQuick = { message: "Validation Failed", errors: [{ resource: "PullRequestReview", code: "abuse" }] };
    github().post(REPLIES).reply(422, tooQuick);
    await expect(perform(api, 1, aReply)).rejects.toMatchObject(pausedFor(10));
  });

  test("replies are three seconds apart", async () => {
    const times = [];
    github()
      .post(REPLIES)
      .times(3)
      .reply(201, () => ({ id: times.push(clock.elapsed()) }));
    for (let sent = 0; sent < 3; sent++) await perform(api, 1, aReply);
    expect(times).toEqual([0, 3_000, 6_000]);
  });

  test("a token is replaced before its hour is over", async () => {
    mints("second");
    github().matchHeader("authorization", "token first").get(REF).reply(200, aRef);
    github().matchHeader("authorization", "token second").get(REF).reply(200, aRef);
    await headOf(api, "main");
    await clock.sleep(56 * 60_000);
    expect(await headOf(api, "main")).toBe("abc");
  });

  test.each([
    [403, { message: "Resource not accessible by integration" }, "Resource not accessible by integration.", false],
    [410, { message: "This issue was deleted" }, "This issue was deleted.", true],
    [
      422,
      { message: "Validation Failed", errors: [{ message: "Body is too long" }] },
      "Validation Failed: Body is too long.",
      true,
    ],
    [422, { message: "Unprocessable", errors: ["Not allowed."] }, "Unprocessable: Not allowed.", false],
    [404, "<html>Not here</html>", "HTTP 404.", false],
  ])(
    "a %i is a refusal, with GitHub's reason, and final only if it is known to be",
    async (status, body, reason, final) => {
      github().get(REF).reply(200, aRef).post(COMMENTS).reply(status, body);
      await headOf(api, "main");
      await clock.sleep(LAG_MS);
      expect(await perform(api, 1, aComment)).toEqual({ kind: "refused", reason, final });
    },
  );

  const resolve = { kind: "resolve", key: "k", threadId: "T" };

  test("GraphQL's FORBIDDEN is a refusal", async () => {
    github()
      .post("/graphql")
      .reply(200, { data: null, errors: [{ type: "FORBIDDEN", message: "Not accessible" }] });
    expect(await perform(api, 1, resolve)).toMatchObject({ kind: "refused", reason: "Not accessible." });
  });

  const limited = { data: null, errors: [{ type: "RATE_LIMITED", message: "Limit exceeded" }] };

  test.each(["RATE_LIMITED", "RATE_LIMIT"])("GraphQL's %s puts the write off until the reset", async (type) => {
    const reply = { errors: [{ type, message: "Limit exceeded" }] };
    github().post("/graphql").reply(200, reply, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": inTenMinutes });
    github().post("/graphql").reply(200, { data: {} });
    await expect(perform(api, 1, resolve)).rejects.toMatchObject(pausedFor(601));
    await clock.sleep(601_000);
    expect((await perform(api, 1, resolve)).kind).toBe("done");
  });

  test("if it lasts it is no refusal, and other requests wait too", async () => {
    github().post("/graphql").times(4).reply(200, limited, { "retry-after": "2" }).get(REF).reply(200, aRef);
    await expect(perform(api, 1, resolve)).rejects.toMatchObject(pausedFor(2));
    await headOf(api, "main");
    expect(clock.elapsed()).toBe(4 * 2_000);
  });

  test("a write is not sent if its fence has failed by the end of the wait, but a read is", async () => {
    github().post(COMMENTS).reply(429, {}, { "retry-after": "4" }).get(REF).reply(200, aRef);
    fence = async () => {
      if (clock.elapsed() > 0) throw new Error("Taken over.");
    };
    await expect(perform(api, 1, aComment)).rejects.toThrow("Taken over.");
    expect(await headOf(api, "main")).toBe("abc");
  });

  test("a deleted issue reads as closed", async () => {
    const data = { repository: { id: "R_1", url: "u", defaultBranchRef: null, settings: null, issue: null } };
    github()
      .post("/graphql")
      .reply(200, { data, errors: [{ type: "NOT_FOUND", message: "No such issue" }] });
    expect((await readSnapshot(api, 1, null)).issue.open).toBe(false);
  });

  test("a repository that cannot be found is an error, so that no run ends over it", async () => {
    const errors = [{ type: "NOT_FOUND", message: "No such repository" }];
    github()
      .post("/graphql")
      .reply(200, { data: { repository: null }, errors });
    await expect(readSnapshot(api, 1, null)).rejects.toThrow(NoAccess);
  });

  test("only write and admin permission make a maintainer, and a 404 makes none", async () => {
    const permissions = { a: "admin", w: "write", r: "read", n: "none" };
    for (const [login, permission] of Object.entries(permissions)) {
      github().get(`/repos/o/r/collaborators/${login}/permission`).reply(200, { permission });
    }
    github().get("/repos/o/r/collaborators/gone/permission").reply(404, { message: "Not Found" });
    const forge = await gitHubForge(async () => api)();
    expect([...(await forge.maintainersAmong(["a", "w", "r", "n", "gone", "a"]))]).toEqual(["a", "w"]);
  });

  test("one reviewer whom GitHub will not ask does not keep the others from being asked", async () => {
    const asks = (...reviewers) =>
      github().post("/repos/o/r/pulls/2/requested_reviewers", { reviewers, team_reviewers: [] });
    asks("left", "here").reply(422, { message: "Reviews may only be requested from collaborators." });
    asks("left").reply(422, { message: "Reviews may only be requested from collaborators." });
    asks("here").reply(201, {});
    const request = { kind: "request-review", key: "k", pull: 2, users: ["left", "here"], teams: [] };
    expect((await perform(api, 1, request)).reason).toContain("only be requested from collaborators");
  });
});

describe.each([
  ["the API", () => headOf(api, "main")],
  ["git", () => api.readTokens.current()],
])("minting a token for %s", (_, needToken) => {
  test.each([
    [429, {}, 60],
    [403, { "retry-after": "42" }, 42],
  ])("pauses the installation after a %i, and is not tried meanwhile", async (status, headers, seconds) => {
    github().post("/app/installations/7/access_tokens").reply(status, { message: "secondary rate limit" }, headers);
    await expect(needToken()).rejects.toMatchObject(pausedFor(seconds));
    await expect(needToken()).rejects.toMatchObject(pausedFor(seconds));
    await expect(perform(api, 1, aComment)).rejects.toMatchObject(pausedFor(seconds));
  });
});

test("a suspended installation is an error, and not a refusal of the write that needed the token", async () => {
  github().post("/app/installations/7/access_tokens").reply(403, { message: "This installation has been suspended" });
  await expect(perform(api, 1, aComment)).rejects.toThrow("GitHub gave no token for installation 7.");
});

test.each([
  [403, "This installation has been suspended", true],
  [404, "Not Found", true],
  [422, "There is at least one repository that is not accessible.", true],
  [403, "You have exceeded a secondary rate limit.", false],
  [502, "Bad Gateway", false],
])("whether a token refused with %i, %j, means that access is lost: %s", async (status, message, lost) => {
  github().post("/app/installations/7/access_tokens").reply(status, { message });
  expect((await perform(api, 1, aComment).catch((error) => error)) instanceof NoAccess).toBe(lost);
});
