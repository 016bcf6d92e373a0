import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Applied } from "../../src/git/patches.ts";
import { oddPaths } from "./files-contract.ts";
import { commitFiles, git } from "./sample-repository.ts";
import { useScratch } from "./scratch.ts";

const { newRepository, cloneOf } = useScratch();
const lines = (...texts: string[]) => texts.join("\n.\n");

function commitOf(applied: Applied): string {
  return applied.kind === "applied" ? applied.commit : expect.unreachable(JSON.stringify(applied));
}

/** Applies edits that were made for `base` to a head on which somebody else has made `theirs`. */
async function applyAfter(base: Record<string, string>, ours: object, theirs: Record<string, string | null>) {
  const repository = await newRepository(base);
  const head = await commitFiles(repository.directory, theirs);
  const clone = await cloneOf(repository, head);
  const patches = Object.entries(ours).map(([path, text]) => clone.patchFile(repository.head, path, text));
  return { clone, applied: await clone.apply(Buffer.concat(await Promise.all(patches)), head) };
}

test("the same patch gives the same commit in any clone, with a fixed date", async () => {
  const repository = await newRepository({ a: "1" });
  const [first, second] = [await cloneOf(repository), await cloneOf(repository)];
  const patch = await first.patchFile(repository.head, "a", "2");
  const applied = await first.apply(patch, repository.head);
  expect(await second.apply(patch, repository.head)).toEqual(applied);
  expect(await git(first.gitDir, "log", "-1", "--format=%at %ct %P", commitOf(applied))).toBe(
    `946684800 946684800 ${repository.head}`,
  );
});

test("an edit that changes nothing is an empty patch, which applies", async () => {
  const repository = await newRepository({ a: "1" });
  const clone = await cloneOf(repository);
  expect(await clone.patchFile(repository.head, "a", "1")).toHaveLength(0);
  expect(await clone.patchFile(repository.head, "absent", null)).toHaveLength(0);
  expect(await clone.apply(Buffer.alloc(0), repository.head)).toMatchObject({
    tree: await clone.treeOf(repository.head),
  });
});

test("new text keeps a file's mode and its own bytes", async () => {
  const repository = await newRepository({ run: "old\n" });
  await chmod(join(repository.directory, "run"), 0o755);
  const head = await commitFiles(repository.directory, {});
  const clone = await cloneOf(repository, head);
  const commit = commitOf(await clone.apply(await clone.patchFile(head, "run", "new \r\nend"), head));
  const [change] = await clone.changes(head, commit);
  expect(change).toMatchObject({ path: "run", status: "modified", mode: "100755", linesAdded: 2, linesRemoved: 1 });
  expect(String(await clone.readBlob(change.newBlob))).toBe("new \r\nend");
});

test("a patch merges with another edit of the same file", async () => {
  const { clone, applied } = await applyAfter({ a: lines("a", "b") }, { a: lines("A", "b") }, { a: lines("a", "B") });
  expect(await clone.files(commitOf(applied)).read("a")).toEqual({ kind: "text", text: lines("A", "B") });
});

test("a conflict names every path that cannot be merged, and no other", async () => {
  const all = (text: string) => Object.fromEntries(oddPaths.map((path) => [path, text]));
  const { applied } = await applyAfter(
    { ...all("base"), gone: "base", edited: "base", clean: "base" },
    { ...all("ours"), gone: "ours", edited: null, added: "ours", clean: "ours" },
    { ...all("theirs"), gone: null, edited: "theirs", added: "theirs" },
  );
  expect(applied).toEqual({ kind: "conflict", paths: [...oddPaths, "gone", "edited", "added"].sort() });
});

test("a file where the head has a directory is a conflict", async () => {
  const { applied } = await applyAfter({}, { a: "file" }, { "a/b": "below" });
  expect(applied).toEqual({ kind: "conflict", paths: ["a"] });
});

const creating = (path: string) =>
  `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+x\n`;

test.each([
  ["aimed at .git", creating(".git/hooks/x"), ".git/hooks/x"],
  ["aimed at .GIT", creating("a/.GIT/config"), "a/.GIT/config"],
  ["aimed outside", creating("../x"), "../x"],
  ["that is prose", "not a patch\n", "malformed"],
  ["that is cut short", creating("x").slice(0, -3), "malformed"],
  ["that is too large", "x".repeat(21 * 2 ** 20), "larger than 20 MB"],
  ["that unpacks to too much", "GIT binary patch\nliteral 999999999\n", "100 MB"],
])("a patch %s is refused", async (_, patch, words) => {
  const repository = await newRepository({});
  const applied = await (await cloneOf(repository)).apply(Buffer.from(patch), repository.head);
  expect(applied).toEqual({ kind: "refused", reason: expect.stringContaining(words) });
});
