import { expect, test } from "vitest";
import { GitTooOld, keepSide } from "../../src/git/merge.ts";
import { beginMerge, refuseMarkers, tryMerge } from "../../src/jobs/merge.ts";
import { commitFiles, git } from "../git/sample-repository.ts";
import { useScratch } from "../git/scratch.ts";

const { newRepository, cloneOf } = useScratch();

const lines = (middle: string, end = "\n") => ["1", "2", "3", middle, "5", "6", "7", ""].join(end);

async function diverged(files, ours, theirs) {
  const repository = await newRepository(files);
  const { directory, head: since } = repository;
  const commit = await commitFiles(directory, theirs);
  await git(directory, "checkout", "--quiet", "-b", "ours", since);
  const head = await commitFiles(directory, ours);
  const [clone, merge] = [await cloneOf(repository), { commit, since }];
  const tried = (using = clone) => tryMerge({ head, merge, begun: null, required: false }, { clone: using });
  return { clone, head, merge, tried };
}

test("an edit follows a rename, and the merge is the same commit each time", async () => {
  const { clone, head, merge } = await diverged({ a: lines("4") }, { a: lines("ours") }, { a: null, b: lines("4") });
  const merged = await beginMerge(clone, head, merge);
  expect(merged.conflicts).toEqual([]);
  expect(await clone.files(merged.commit).read("b")).toMatchObject({ text: lines("ours") });
  expect(await beginMerge(clone, head, merge)).toEqual(merged);
});

test.each([
  ["LF", "\n"],
  ["CRLF", "\r\n"],
])("each side of a conflict can be had back, with %s", async (_, end) => {
  const { clone, head, merge } = await diverged(...["4", "ours", "theirs"].map((word) => ({ a: lines(word, end) })));
  const { text } = await clone.files((await beginMerge(clone, head, merge)).commit).read("a");
  expect([keepSide(text, "pull-request"), keepSide(text, "base")]).toEqual([lines("ours", end), lines("theirs", end)]);
});

test("markers are found in a file that is not UTF-8", async () => {
  const { clone, head, merge } = await diverged(
    ...["é", "ö", "ñ"].map((word) => ({ a: Buffer.from(lines(word), "latin1") })),
  );
  const begun = await beginMerge(clone, head, merge);
  expect(await refuseMarkers(clone, begun, begun.commit)).toMatchObject({ reason: "Conflict markers are left in a." });
});

test("a binary conflict is told, and a lock file that one side deleted is not written again", async () => {
  const version = (byte: number, lock: string | null) => ({ logo: Buffer.from([0, byte]), "yarn.lock": lock });
  const { clone, head, merge, tried } = await diverged(version(1, "a\n"), version(2, "b\n"), version(3, null));
  expect(await tried()).toMatchObject({ conflicts: ["logo", "yarn.lock"], hasBinary: true });
  expect((await beginMerge(clone, head, merge)).lockFiles).toEqual([]);
});

test("a git that is too old to merge still finds conflicts, and only real ones", async () => {
  const [ours, theirs] = [
    { a: lines("ours"), b: lines("ours") },
    { a: lines("theirs"), b: `${lines("4")}8\n` },
  ];
  const { clone, tried } = await diverged({ a: lines("4"), b: lines("4") }, ours, theirs);
  expect(await tried({ ...clone, merge: () => Promise.reject(new GitTooOld()) })).toMatchObject({ conflicts: ["a"] });
});
