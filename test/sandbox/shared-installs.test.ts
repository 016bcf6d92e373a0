import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { createSharedInstalls } from "../../src/sandbox/shared-installs.ts";
import { specOf } from "../../src/sandbox/toolchain-installer.ts";
import { useScratch } from "../git/scratch.ts";
import { gate } from "../world/until.ts";

const { newDirectory } = useScratch();
const make = async () => ({ root: await newDirectory(), failed: [] });

function someInstalls(entries = 10) {
  const installs = createSharedInstalls({ bytes: 2 ** 30, entries, ageMs: 60_000 });
  return (key: string, maker = make, signal = new AbortController().signal) => installs.take(key, null, maker, signal);
}

test("the install used longest ago goes, but only once no workspace stands on it", async () => {
  const take = someInstalls(1);
  const old = await take("old");
  await (await take("new")).release();
  expect(existsSync(old.root)).toBe(true);
  await old.release();
  expect(existsSync(old.root)).toBe(false);
});

test("an install expires however often it is used, and one that has gone from the disk is made again", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const take = someInstalls();
  const rootAfter = async (ms: number) => vi.advanceTimersByTime(ms) && (await take("key")).root;
  const roots = [await rootAfter(0), await rootAfter(59_000), await rootAfter(2_000)];
  await rm(roots[2], { recursive: true });
  expect([roots[1], new Set([...roots, await rootAfter(0)]).size]).toEqual([roots[0], 3]);
});

test("an install that fails or is stopped does not fail the workspaces that waited, which can stop too", async () => {
  const take = someInstalls();
  const [held, stop] = [gate(), new AbortController()];
  const first = take("key", () => held.pass().then(() => Promise.reject(new Error("Failed.")))).catch(String);
  const [second, third] = [take("key"), take("key", make, stop.signal).catch(String)];
  stop.abort(new Error("Stopped."));
  expect(await third).toBe("Error: Stopped.");
  held.open();
  expect([await first, existsSync((await second).root)]).toEqual(["Error: Failed.", true]);
});

test.each([
  [[], "python"],
  [[">=3.9", "~3.8 || ~3.13"], "python >=3.9.0,>=3.8.0,<3.9.0a0|>=3.9.0,>=3.13.0,<3.14.0a0"],
  [["3.12.1"], "python ==3.12.1"],
])("the ranges %j are the conda specification %j", (ranges, spec) => {
  expect(specOf({ name: "python", ranges })).toBe(spec);
});
