import { expect, test } from "vitest";
import { aGitHub, numbered, refusal, textOf } from "../fixture.ts";

test("a pull request needs new commits, and only one is open between two branches", async () => {
  const { standIn, repo, app, aPull, branch } = await aGitHub();
  const open = (head: string, draft = false) =>
    app.pulls.create({ ...repo, title: "Plan", head, base: "trunk", draft });
  const { pull } = await aPull();
  await branch("same");
  await expect(open("same")).rejects.toMatchObject(refusal(422, "No commits between"));
  await expect(open("plan")).rejects.toMatchObject(refusal(422, "already exists"));
  await app.pulls.update({ ...pull, state: "closed" });
  standIn.faults.refuseDrafts = true;
  await expect(open("plan", true)).rejects.toMatchObject(refusal(422, "Draft pull requests are not supported"));
  await open("plan");
  await expect(app.pulls.update({ ...pull, state: "open" })).rejects.toMatchObject(refusal(422));
});

test("the head filter works only with its owner, and pull requests are listed among issues", async () => {
  const { repo, app, aPull } = await aGitHub();
  await aPull();
  const count = async (head: string) => (await app.pulls.list({ ...repo, head })).data.length;
  expect([await count(`${repo.owner}:plan`), await count(`${repo.owner}:other`), await count("other")]).toEqual([
    1, 0, 1,
  ]);
  expect((await app.issues.listForRepo(repo)).data).toMatchObject([{ pull_request: { merged_at: null } }]);
});

test("files are compared with the merge base, and the base's SHA lags until the head moves", async () => {
  const { app, aPull, commit, headOf } = await aGitHub();
  const oldBase = await headOf("trunk");
  const { pull } = await aPull({ "plan.md": "one\n" });
  const newBase = await commit("trunk", { "other.txt": "text" });
  expect((await app.pulls.get(pull)).data.base.sha).toBe(oldBase);
  await commit("plan", { "plan.md": "two\n" });
  expect((await app.pulls.get(pull)).data).toMatchObject({ base: { sha: newBase }, commits: 2, mergeable: true });
  expect((await app.pulls.listFiles(pull)).data).toMatchObject([
    { filename: "plan.md", status: "added", additions: 1, patch: "@@ -0,0 +1 @@\n+two" },
  ]);
});

test("a merge joins edits to one file, has nothing to do the second time, and refuses a conflict", async () => {
  const { repo, app, aPull, commit } = await aGitHub();
  const lines = numbered(30);
  const { pull } = await aPull({ "src/long.txt": textOf(lines.with(0, "ours")) });
  await commit("trunk", { "src/long.txt": textOf(lines.with(29, "theirs")) });
  const merge = () => app.repos.merge({ ...repo, base: "plan", head: "trunk" });
  expect((await merge()).data.parents).toHaveLength(2);
  const { data } = await app.repos.getContent({
    ...repo,
    path: "src/long.txt",
    ref: "plan",
    mediaType: { format: "raw" },
  });
  expect(data).toBe(textOf(lines.with(0, "ours").with(29, "theirs")));
  expect((await merge()).status).toBe(204);

  await commit("trunk", { "src/long.txt": textOf(lines.with(0, "clash")) });
  await expect(merge()).rejects.toMatchObject(refusal(409));
  await expect(app.pulls.updateBranch(pull)).rejects.toMatchObject(refusal(422, "conflict"));
  expect((await app.pulls.get(pull)).data.mergeable).toBe(false);
});

test.each(["merge", "squash"])(
  "a %s closes the pull request once, and the issue that it names",
  async (merge_method) => {
    const { repo, maintainer, aPull, newEvents, headOf } = await aGitHub();
    await maintainer.issues.create({ ...repo, title: "Idea" });
    const { pull } = await aPull(undefined, { body: "Closes #1" });
    newEvents();
    await maintainer.pulls.merge({ ...pull, merge_method });
    expect(newEvents()).toEqual(["push", "pull_request.closed", "issues.closed"]);
    expect((await maintainer.pulls.get(pull)).data).toMatchObject({
      merged: true,
      merge_commit_sha: await headOf("trunk"),
    });
  },
);

test("a draft cannot be merged", async () => {
  const { maintainer, aPull } = await aGitHub();
  const { pull } = await aPull(undefined, { draft: true });
  await expect(maintainer.pulls.merge(pull)).rejects.toMatchObject(refusal(405, "draft"));
});

test("one unfit reviewer fails a whole request, and a review answers it", async () => {
  const { app, reviewer, aPull } = await aGitHub();
  const { pull } = await aPull();
  const request = (reviewers: string[], team_reviewers = []) =>
    app.pulls.requestReviewers({ ...pull, reviewers, team_reviewers });
  const waiting = async () => (await app.pulls.listRequestedReviewers(pull)).data.users.map(({ login }) => login);
  await expect(request(["reviewer", "outsider"])).rejects.toMatchObject(refusal(422, "collaborators"));
  await expect(request(["reviewer"], ["strangers"])).rejects.toMatchObject(refusal(422, "collaborators"));
  await expect(request(["planfirst[bot]"])).rejects.toMatchObject(refusal(422, "author"));
  expect(await waiting()).toEqual([]);
  await request(["reviewer", "maintainer"]);
  await reviewer.pulls.createReview({ ...pull, event: "APPROVE" });
  expect(await waiting()).toEqual(["maintainer"]);
});
