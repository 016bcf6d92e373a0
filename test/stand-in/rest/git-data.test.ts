import { expect, test } from "vitest";
import { aFolder, aGitHub, git, numbered, refusal, textOf } from "../fixture.ts";

test("a commit made through the API is one that git accepts, with its modes and bytes", async () => {
  const { standIn, repo, app, headOf } = await aGitHub();
  const parent = await headOf("trunk");
  const bytes = Buffer.from([0, 255, 13, 10]).toString("base64");
  const blob = (await app.git.createBlob({ ...repo, content: bytes, encoding: "base64" })).data.sha;
  const edits = [
    { path: "bin/run", mode: "100755", content: "#!/bin/sh\n" },
    { path: "bin.dat", mode: "100644", sha: blob },
    { path: "README.md", mode: "120000", content: "bin/run" },
    { path: "vendor", mode: "160000", type: "commit", sha: "1".repeat(40) },
    { path: "src/long.txt", mode: "100644", sha: null },
    { path: "é moved.txt", mode: "100644", content: textOf(numbered(30)) },
  ];
  const tree = (await app.git.createTree({ ...repo, base_tree: parent, tree: edits })).data.sha;
  const { sha } = (await app.git.createCommit({ ...repo, message: "All kinds", tree, parents: [parent] })).data;
  await app.git.updateRef({ ...repo, ref: "heads/trunk", sha });

  const clone = await aFolder();
  await git(clone, "clone", standIn.gitUrl, ".");
  await git(clone, "fsck", "--strict");
  await git(clone, "read-tree", "HEAD");
  expect(await git(clone, "write-tree")).toBe(tree);
  const modes = (await git(clone, "ls-tree", "-r", "HEAD")).split("\n").map((line) => line.slice(0, 6));
  expect(modes).toEqual(["120000", "100644", "100755", "160000", "100644"]);
  const read = async (path: string) => (await app.repos.getContent({ ...repo, path })).data;
  expect(await read("bin.dat")).toMatchObject({ content: `${bytes}\n` });
  expect(await read("README.md")).toMatchObject({ type: "symlink", target: "bin/run" });
  expect(await read("vendor")).toMatchObject({ type: "submodule" });
  await expect(read("src")).rejects.toMatchObject(refusal(404));

  const { files } = (await app.repos.getCommit({ ...repo, ref: sha })).data;
  expect(files.map(({ filename, status, additions }) => [filename, status, additions])).toEqual([
    ["README.md", "changed", 1],
    ["bin.dat", "added", 0],
    ["bin/run", "added", 1],
    ["vendor", "added", 1],
    ["é moved.txt", "renamed", 0],
  ]);
});

test("a tree refuses a bad path, an unknown blob, and the deletion of what is not there", async () => {
  const { repo, app } = await aGitHub();
  for (const edit of [
    { path: "../a", content: "" },
    { path: "a", sha: "1".repeat(40) },
    { path: "a", sha: null },
    { path: "a" },
  ]) {
    const tree = [{ mode: "100644", ...edit }];
    await expect(app.git.createTree({ ...repo, base_tree: "trunk", tree })).rejects.toMatchObject(refusal(422));
  }
});

test("only an app's commit with no author or committer is verified", async () => {
  const { repo, app, maintainer } = await aGitHub();
  const tree = (await app.git.getTree({ ...repo, tree_sha: "trunk" })).data.sha;
  const verified = async (by, more = {}) =>
    (await by.git.createCommit({ ...repo, message: "Same", tree, ...more })).data.verification.verified;
  const author = { name: "Test", email: "test@example.com" };
  expect([await verified(app), await verified(app, { author }), await verified(maintainer)]).toEqual([
    true,
    false,
    false,
  ]);
});

test("a ref moves only forwards unless forced", async () => {
  const { repo, app, headOf, commit } = await aGitHub();
  const back = { ...repo, ref: "heads/trunk", sha: await headOf("trunk") };
  await commit("trunk", { a: "1" });
  await expect(app.git.updateRef(back)).rejects.toMatchObject(refusal(422, "not a fast forward"));
  await app.git.updateRef({ ...back, force: true });
  expect(await headOf("trunk")).toBe(back.sha);
});

test("a branch needs a valid name that no other branch has or is a folder of", async () => {
  const { branch } = await aGitHub();
  await branch("planfirst");
  await branch("topic/1");
  for (const name of ["planfirst", "planfirst/1", "topic", "a..b", "a b", "f".repeat(40)]) {
    await expect(branch(name), name).rejects.toMatchObject(refusal(422));
  }
});

test("the app cannot change a workflow, or get past a ruleset", async () => {
  const { standIn, app, outsider, commit, branch } = await aGitHub();
  const workflow = { ".github/workflows/ci.yml": "on: push\n" };
  await branch("before");
  await expect(commit("before", workflow, app)).rejects.toMatchObject(refusal(403, "`workflows` permission"));
  await commit("trunk", workflow);
  await branch("after");
  await commit("after", { ".github/CODEOWNERS": "* @reviewer\n" }, app);
  await expect(commit("after", { a: "1" }, outsider)).rejects.toMatchObject(refusal(404));
  standIn.faults.rejectRefUpdates = true;
  await expect(commit("after", { a: "1" }, app)).rejects.toMatchObject(refusal(422, "rule violations"));
});

test("the app can merge in a workflow only as another branch has it now, and its merge is verified", async () => {
  const { repo, app, maintainer, commit, branch, headOf } = await aGitHub();
  const path = ".github/workflows/ci.yml";
  async function merge(base: string) {
    const { tree } = (await app.git.getCommit({ ...repo, commit_sha: base })).data;
    const parents = [await headOf("work"), base];
    const { data } = await app.git.createCommit({ ...repo, message: "Merge", tree: tree.sha, parents });
    await app.git.updateRef({ ...repo, ref: "heads/work", sha: data.sha });
    return data;
  }
  await branch("work");
  const older = await commit("trunk", { [path]: "on: push\n" });
  const current = await commit("trunk", { [path]: "on: pull_request\n" });
  await expect(merge(older)).rejects.toMatchObject(refusal(403, "`workflows` permission"));
  expect(await merge(current)).toMatchObject({ parents: [{}, { sha: current }], verification: { verified: true } });

  const { sha } = (await app.repos.getContent({ ...repo, path })).data;
  const removal = { ...repo, path, sha, message: "Remove" };
  await maintainer.repos.deleteFile(removal);
  await expect(app.repos.deleteFile({ ...removal, branch: "work" })).rejects.toMatchObject(refusal(403));
  await merge(await headOf("trunk"));
});

test("replacing a file needs its current SHA", async () => {
  const { repo, maintainer } = await aGitHub();
  const put = (sha?: string) =>
    maintainer.repos.createOrUpdateFileContents({
      ...repo,
      path: "README.md",
      message: "Edit",
      content: btoa("New"),
      sha,
    });
  const { sha } = (await maintainer.repos.getContent({ ...repo, path: "README.md" })).data;
  await expect(put()).rejects.toMatchObject(refusal(422));
  expect((await put(sha)).status).toBe(200);
  await expect(put(sha)).rejects.toMatchObject(refusal(409));
});

test("a comparison counts both ways from the merge base, and history can be filtered by path", async () => {
  const { repo, app, branch, commit, headOf } = await aGitHub();
  const start = await headOf("trunk");
  await branch("topic");
  const [first, second] = [await commit("topic", { "d/a": "1" }), await commit("topic", { b: "1" })];
  await commit("trunk", { c: "1" });
  const compare = async (basehead: string, paging = {}) =>
    (await app.repos.compareCommitsWithBasehead({ ...repo, basehead, ...paging })).data;
  expect(await compare("trunk...topic")).toMatchObject({
    ...{ status: "diverged", ahead_by: 2, behind_by: 1, merge_base_commit: { sha: start } },
    commits: [{ sha: first }, { sha: second }],
    files: [{ filename: "b" }, { filename: "d/a" }],
  });
  expect(await compare(`${start}...topic`, { per_page: 1, page: 2 })).toMatchObject({
    status: "ahead",
    commits: [{ sha: second }],
  });
  expect((await compare(`topic...${start}`)).status).toBe("behind");
  expect((await compare("topic...topic")).status).toBe("identical");
  expect((await app.repos.listCommits({ ...repo, sha: "topic", path: "d" })).data).toMatchObject([{ sha: first }]);
});
