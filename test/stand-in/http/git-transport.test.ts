import { expect, test } from "vitest";
import { aFolder, aGitHub, commitFiles, git } from "../fixture.ts";

async function aClone(url: string): Promise<string> {
  const dir = await aFolder();
  await git(dir, "clone", url, ".");
  return dir;
}

test("anyone fetches a pull request's head, or any commit by its SHA, shallow too", async () => {
  const { standIn, repo, app, aPull } = await aGitHub();
  const { head } = await aPull();
  const { tree } = (await app.git.getCommit({ ...repo, commit_sha: head })).data;
  const loose = (await app.git.createCommit({ ...repo, message: "On no ref", tree: tree.sha, parents: [head] })).data
    .sha;
  const dir = await aFolder();
  await git(dir, "init");
  await git(dir, "fetch", "--depth=1", standIn.gitUrl, loose);
  expect(await git(dir, "rev-list", "FETCH_HEAD")).toBe(loose);
  await git(dir, "fetch", standIn.gitUrl, "refs/pull/1/head");
  expect(await git(dir, "rev-parse", "FETCH_HEAD")).toBe(head);
});

test("a push needs a live token with write access", async () => {
  const { standIn, remote, mint, appToken } = await aGitHub();
  const dir = await aClone(standIn.gitUrl);
  await commitFiles(dir, { "new.txt": "text" });
  const push = (url: string) => git(dir, "push", url, "HEAD:trunk");
  await expect(push(standIn.gitUrl)).rejects.toThrow("could not read Username");
  await expect(push(remote(standIn.tokens.outsider))).rejects.toThrow("denied to outsider");
  await expect(push(remote(await mint({ permissions: { contents: "read" } })))).rejects.toThrow("403");
  standIn.faults.expireTokens();
  await expect(push(remote(appToken))).rejects.toThrow("Authentication failed");
});

test("a push moves its pull request, and deleting the branch closes it", async () => {
  const { standIn, app, remote, aPull, newEvents, lastPayload } = await aGitHub();
  const { pull, head } = await aPull();
  const dir = await aClone(remote(standIn.tokens.reviewer));
  await git(dir, "checkout", "plan");
  await commitFiles(dir, { "plan.md": "By hand\n" });
  newEvents();
  await git(dir, "push");
  const after = await git(dir, "rev-parse", "HEAD");
  expect(newEvents()).toEqual(["push", "pull_request.synchronize"]);
  expect(lastPayload("push")).toMatchObject({ forced: false, commits: [{ id: after, modified: ["plan.md"] }] });
  expect(lastPayload("pull_request")).toMatchObject({ before: head, after, sender: { login: "reviewer" } });

  await git(dir, "push", "--force", "origin", `${head}:plan`);
  expect(lastPayload("push")).toMatchObject({ forced: true });
  await expect(git(dir, "push", "origin", "HEAD:refs/pull/1/head")).rejects.toThrow("hidden ref");
  newEvents();
  await git(dir, "push", "origin", ":plan");
  expect(newEvents()).toEqual(["delete", "push", "pull_request.closed"]);
  expect((await app.pulls.get(pull)).data).toMatchObject({ state: "closed", merged: false });
});

test("the app cannot push a workflow, or past a ruleset, and a person can", async () => {
  const { standIn, remote, appToken } = await aGitHub();
  const dir = await aClone(remote(appToken));
  await commitFiles(dir, { ".github/workflows/ci.yml": "on: push\n" });
  await expect(git(dir, "push", "origin", "HEAD:refs/heads/new")).rejects.toThrow("`.github/workflows/ci.yml` without");
  standIn.faults.rejectRefUpdates = true;
  await expect(git(dir, "push", "origin", "HEAD~:refs/heads/old")).rejects.toThrow("GH013");
  await git(dir, "push", remote(standIn.tokens.maintainer), "HEAD:trunk");
});
