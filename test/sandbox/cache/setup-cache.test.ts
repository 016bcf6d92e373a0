import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { keepsAccessTimes } from "../../../src/sandbox/cache/footprint.ts";
import { createSetupCache } from "../../../src/sandbox/cache/setup-cache.ts";
import { chooseSandbox } from "../../../src/sandbox/choose-sandbox.ts";
import { useScratch } from "../../git/scratch.ts";

const { newDirectory } = useScratch();

async function aCache(limits = {}) {
  const [directory, root] = [await newDirectory(), await newDirectory()];
  const cache = createSetupCache(directory, { bytes: 2 ** 30, entries: 10, ageMs: 60_000, ...limits });
  async function add(commit: string, bytes = 1) {
    await writeFile(join(root, "output"), Buffer.alloc(bytes));
    return cache.add({ key: "key", commit, commands: ["install"] }, root, ["output"], new AbortController().signal);
  }
  const commits = () => cache.entries("key").map(({ commit }) => commit);
  return { cache, add, commits, files: () => readdir(join(directory, "setups")) };
}

test.each([{ entries: 2 }, { bytes: 1_000_000 }])("beyond %j, the entry used longest ago goes", async (limits) => {
  const { cache, add, commits, files } = await aCache(limits);
  await add("used", 400_000);
  await add("idle", 400_000);
  cache.markUsed(cache.entries("key").find(({ commit }) => commit === "used"));
  await add("new", 400_000);
  expect(commits()).toEqual(["new", "used"]);
  expect(await files()).toHaveLength(2);
});

test("an install that would take over half of the room is not kept", async () => {
  const { add, commits, files } = await aCache({ bytes: 1_000_000 });
  expect(await add("large", 2_000_000)).toBe(false);
  expect([commits(), await files()]).toEqual([[], []]);
});

test("without tar nothing is kept, and nothing fails", async () => {
  const { add, files } = await aCache();
  vi.stubEnv("PATH", await newDirectory());
  onTestFinished(() => void vi.unstubAllEnvs());
  expect([await add("any"), await files()]).toEqual([false, []]);
});

test("an entry expires, however often it is used", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const { cache, add, commits, files } = await aCache();
  await add("old");
  vi.advanceTimersByTime(59_000);
  cache.markUsed(cache.entries("key")[0]);
  vi.advanceTimersByTime(1000);
  expect(commits()).toEqual([]);
  await add("new");
  expect(await files()).toHaveLength(1);
});

test("what a process that has ended kept is removed at the next start", async () => {
  const directory = await newDirectory();
  await mkdir(join(directory, "setups"));
  await writeFile(join(directory, "setups/workspace-99999999-half.tar"), "");
  await chooseSandbox({ wanted: "none", directory, secretPaths: [] });
  expect(await readdir(join(directory, "setups"))).toEqual([]);
});

test("access times are not trusted where a read leaves them as they were", async () => {
  expect(await keepsAccessTimes(await newDirectory(), async () => ({ exitCode: 0, cut: false }))).toBe(false);
});
