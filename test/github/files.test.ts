import nock from "nock";
import { ProbotOctokit } from "probot";
import { afterEach, expect, test } from "vitest";
import { withoutProbotsPacing } from "../../src/github/client.ts";
import { readPlan, readSettings } from "../../src/github/repository.ts";

const baseUrl = "http://127.0.0.1:9";
const commit = "1".repeat(40);
const api = {
  octokit: new ProbotOctokit({ baseUrl, auth: { token: "dummy" }, ...withoutProbotsPacing }),
  at: { owner: "example-org", repo: "sample" },
  remember: (_key, read) => read(),
};

const answering = (status: number, body: object) =>
  nock(baseUrl)
    .persist()
    .get(/\/contents\//)
    .reply(status, body);
afterEach(() => nock.cleanAll());

test("a file that is not there is no file", async () => {
  answering(404, { message: "Not Found" });
  expect(await readPlan(api, commit, "plans/1.md")).toBeNull();
  expect((await readSettings(api, commit)).problems).toEqual([]);
});

test("a commit that GitHub does not know yet is not taken for a missing plan, or for default settings", async () => {
  answering(404, { message: `No commit found for the ref ${commit}` });
  await expect(readPlan(api, commit, "plans/1.md")).rejects.toThrow("does not know");
  await expect(readSettings(api, commit)).rejects.toThrow("does not know");
});

test("a huge file is refused by its size, and not downloaded", async () => {
  answering(200, { type: "file", sha: "2".repeat(40), size: 50 * 1024 * 1024, encoding: "none", content: "" });
  expect((await readPlan(api, commit, "plans/1.md")).problems[0].message).toContain("larger than 64 KB");
  expect((await readSettings(api, commit)).problems[0].message).toBe("The file has 51200 KB; the limit is 64 KB.");
});
