import { expect, test } from "vitest";
import { freeBranchName, localBranch } from "../../src/local/branch.ts";
import { findRepository } from "../../src/local/repository.ts";
import { git } from "../git/sample-repository.ts";
import { useScratch } from "../git/scratch.ts";

const wanted = { prefix: "planfirst", slug: "work" };

const { newRepository, cloneOf } = useScratch();

async function aRepository() {
  const sample = await newRepository({ "a.txt": "a", "b.txt": "b" });
  const session = { repository: await findRepository(sample.directory), clone: await cloneOf(sample) };
  return {
    ...sample,
    newBranch: () =>
      localBranch(session, { base: sample.head, head: sample.head, name: null }, { wanted, onMove() {} }),
  };
}

async function deleteOn(branch, path: string) {
  const parent = await branch.head();
  const made = await branch.commit({
    parent,
    message: `Delete ${path}`,
    files: [{ path, mode: "100644", blob: null }],
  });
  await branch.fastForward(parent, made.value.commit);
}

test.each([
  [["main", "planfirst/work-2"], "planfirst/work"],
  [["planfirst/work", "planfirst/work-2"], "planfirst/work-3"],
  [["planfirst/work/below"], "planfirst/work-2"],
  [["planfirst"], "planfirst-work"],
])("beside %j the free name is %s", (branches, name) => {
  expect(freeBranchName(wanted, branches)).toBe(name);
});

test("two runs at once get a branch each", async () => {
  const { directory, newBranch } = await aRepository();
  const [first, second] = [newBranch(), newBranch()];
  await Promise.all([deleteOn(first, "a.txt"), deleteOn(second, "b.txt")]);
  const filesOn = (branch) => git(directory, "ls-tree", "--name-only", branch.state().name);
  expect([await filesOn(first), await filesOn(second)]).toEqual(["b.txt", "a.txt"]);
});

test.each([
  ["moved", ["branch", "--force", "planfirst/work", "main"], /could not be moved/],
  ["checked out", ["switch", "planfirst/work"], /was checked out/],
])("a branch that the user has %s meanwhile is left as it is", async (_, args, words) => {
  const { directory, newBranch } = await aRepository();
  const branch = newBranch();
  await deleteOn(branch, "a.txt");
  await git(directory, ...args);
  const theirs = await git(directory, "rev-parse", "planfirst/work");
  await expect(deleteOn(branch, "b.txt")).rejects.toThrow(words);
  expect(await git(directory, "rev-parse", "planfirst/work")).toBe(theirs);
});
