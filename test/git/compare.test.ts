import { expect, test } from "vitest";
import { commitFiles } from "./sample-repository.ts";
import { useScratch } from "./scratch.ts";

const { newRepository, cloneOf } = useScratch();

test("a rename is a deletion and an addition, and a binary file has no lines", async () => {
  const repository = await newRepository({ old: "1\n2\n" });
  const head = await commitFiles(repository.directory, { old: null, "new\tname": "1\n2\n", image: "\0" });
  const clone = await cloneOf(repository, head);
  expect(await clone.changes(repository.head, await clone.treeOf(head))).toMatchObject([
    { path: "image", status: "added", linesAdded: 0, linesRemoved: 0 },
    { path: "new\tname", status: "added", oldBlob: null, linesAdded: 2 },
    { path: "old", status: "deleted", mode: "100644", newBlob: null, linesRemoved: 2 },
  ]);
  expect(await clone.changes(head, head)).toEqual([]);
});

test("a long diff is cut at a line's end, and says so", async () => {
  const repository = await newRepository({});
  const head = await commitFiles(repository.directory, { "dir/é": "é line\n".repeat(50_000) });
  const clone = await cloneOf(repository, head);
  const whole = await clone.diff(repository.head, head, 10 ** 6);
  expect(whole).toMatch(/^diff --git a\/dir\/é .*\+é line\n$/s);

  const [kept, rest] = (await clone.diff(repository.head, head, 300)).split("[the rest of the diff is cut]");
  expect([whole.startsWith(kept), kept.endsWith("+é line\n"), rest]).toEqual([true, true, "\n"]);
  expect(Buffer.byteLength(kept)).toBeLessThanOrEqual(300);
});
