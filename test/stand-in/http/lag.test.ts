import { Octokit } from "@octokit/rest";
import { expect, onTestFinished, test, vi } from "vitest";
import { createRepository } from "../../git/sample-repository.ts";
import { person } from "../../world/person.ts";
import { freePort } from "../../world/server.ts";
import { startStandIn } from "../stand-in.ts";

async function aGitHub(switches) {
  const repository = await createRepository({ "a.txt": "a\n" });
  const webhookUrl = `http://127.0.0.1:${await freePort()}`;
  const github = await startStandIn({ from: repository.directory, webhookUrl, switches });
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => Promise.all([vi.useRealTimers(), github.close(), repository.remove()]));
  return { github, head: repository.head, ...person(github, "maintainer") };
}

test("reads miss recent writes, and writes do not", async () => {
  const { octokit, at, head, openIssue, say, comments } = await aGitHub({
    lagMs: 2_000,
    steadyLag: true,
    lagForPeople: true,
  });
  const { git } = octokit.rest;
  const number = await openIssue("Title", "");
  vi.advanceTimersByTime(2_000);
  await say(number, "Hello");
  await git.createRef({ ...at, ref: "refs/heads/work", sha: head });

  vi.advanceTimersByTime(1_999);
  expect(await comments(number)).toEqual([]);
  await expect(git.getRef({ ...at, ref: "heads/work" })).rejects.toMatchObject({ status: 404 });
  await expect(git.createRef({ ...at, ref: "refs/heads/work", sha: head })).rejects.toThrow("already exists");
  vi.advanceTimersByTime(1);
  expect(await comments(number)).toHaveLength(1);
  expect((await git.getRef({ ...at, ref: "heads/work" })).data.object.sha).toBe(head);
});

test("the same seed gives the same lags, and a later read can show less than an earlier one", async () => {
  async function reads() {
    const { openIssue, say, comments } = await aGitHub({ lagMs: 2_000, lagForPeople: true });
    const number = await openIssue("Title", "");
    vi.advanceTimersByTime(2_000);
    await say(number, "Hello");
    vi.advanceTimersByTime(1_000);
    let seen = "";
    while (seen.length < 20) seen += (await comments(number)).length;
    return seen;
  }
  const seen = await reads();
  expect(seen).toContain("10");
  expect(await reads()).toBe(seen);
});

test("an answer that has not changed is a 304", async () => {
  const { octokit, at, openIssue } = await aGitHub({});
  const list = (headers = {}) => octokit.rest.issues.listForRepo({ ...at, headers });
  const known = { "if-none-match": (await list()).headers.etag };
  await expect(list(known)).rejects.toMatchObject({ status: 304 });
  await openIssue("Title", "");
  expect((await list(known)).data).toHaveLength(1);
});

test("a private repository is hidden from those who are not signed in, in git too", async () => {
  const { github, octokit, at } = await aGitHub({ isPrivate: true });
  const stranger = new Octokit({ baseUrl: github.apiUrl, log: { error() {} } });
  await expect(stranger.rest.repos.get(at)).rejects.toMatchObject({ status: 404 });
  expect((await fetch(`${github.gitUrl}/info/refs?service=git-upload-pack`)).status).toBe(401);
  expect((await octokit.rest.repos.get(at)).data).toMatchObject({ private: true, visibility: "private" });
});
