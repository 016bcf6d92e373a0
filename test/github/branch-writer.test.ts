import { expect, onTestFinished, test } from "vitest";
import { branchWriter } from "../../src/github/branch-writer.ts";
import { readSnapshot } from "../../src/github/snapshot.ts";
import { createRepository } from "../git/sample-repository.ts";
import { startStandIn } from "../stand-in/stand-in.ts";
import { person } from "../world/person.ts";
import { freePort } from "../world/server.ts";

/** A pull request with the commits `first` and `second`, which a person has just force-pushed back to `first`. */
async function afterAForcePush() {
  const repository = await createRepository({ "a.txt": "a\n" });
  const github = await startStandIn({ from: repository.directory, webhookUrl: `http://127.0.0.1:${await freePort()}` });
  onTestFinished(() => Promise.all([github.close(), repository.remove()]));
  const maintainer = person(github, "maintainer");
  const { git, pulls } = maintainer.octokit.rest;
  const { at } = maintainer;

  await git.createRef({ ...at, ref: "refs/heads/work", sha: repository.head });
  const first = await maintainer.push("work", { "a.txt": "1\n" });
  const { number: pull } = (await pulls.create({ ...at, head: "work", base: "main", title: "Work" })).data;
  const second = await maintainer.push("work", { "a.txt": "2\n" });
  const third = await maintainer.push("work", { "a.txt": "3\n" });
  await git.updateRef({ ...at, ref: "heads/work", sha: first, force: true });

  const api = { octokit: maintainer.octokit, at, app: { id: 1, slug: "planfirst" }, remember: (_, read) => read() };
  return { api, writer: branchWriter(api, "work", pull), pull, first, second, third };
}

test("the branch moves only from the head that a commit was made for, so a force-push is never undone", async () => {
  const { writer, first, second, third } = await afterAForcePush();

  expect([(await writer.fastForward(second, third)).kind, await writer.head()]).toEqual(["refused", first]);
  expect([(await writer.fastForward(first, second)).kind, await writer.head()]).toEqual(["done", second]);
});

test("a commit that was force-pushed away is known, although nobody looked while it was there", async () => {
  const { api, writer, pull, first, second, third } = await afterAForcePush();

  expect([await writer.wasForcedOff(second, first), await writer.wasForcedOff("0".repeat(40), first)]).toEqual([
    true,
    false,
  ]);
  const snapshot = await readSnapshot(api, pull + 1, { branch: "work", pull, planPath: "plans/1.md" });
  expect(snapshot.pull.beforeForcePushes).toEqual([first, second, third]);
});

test.each([
  ["300 files", 300, 10],
  ["3 MB of text", 40, 80_000],
])("a commit of %s is built from several small trees", async (_, count, size) => {
  const { api, writer, first } = await afterAForcePush();
  const { git } = api.octokit.rest;
  const read = async (blob) => Buffer.from(blob.padEnd(size));
  const files = Array.from({ length: count }, (_, n) => ({
    path: `many/${n}.txt`,
    mode: "100644",
    blob: `${n}`,
    read,
  }));
  const parentTree = (await git.getCommit({ ...api.at, commit_sha: first })).data.tree.sha;

  const { value } = await writer.commit({ parent: first, parentTree, message: "Many", files });
  const { data } = await git.getTree({ ...api.at, tree_sha: value.tree, recursive: "1" });
  expect(data.tree.filter(({ type }) => type === "blob")).toHaveLength(count + 1);
});
