import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { issueKey } from "../../src/core/issue.ts";
import { openStore } from "../../src/store/store.ts";
import { inReview } from "../flow/facts.ts";

const { snapshot: _, ...record } = inReview();
const issue = record.ref;
const key = issueKey(issue);
const delivery = (id: string, body = "") => ({
  id,
  event: { kind: "opened", issue: { title: "t", body, author: "a" } },
});
const order = (job: string) => ({ job: { kind: "catch-up", key: job, baseBranch: "main" }, issue, run: 1 });
const sawNothing = { run: 1, results: 0 };

let directory;
let store;

beforeEach(async () => {
  directory = await mkdtemp(join(tmpdir(), "planfirst-store-"));
  store = await openStore(join(directory, "test.db"));
});

afterEach(async () => {
  await store.close();
  await rm(directory, { recursive: true });
});

test("a delivery outlives the process, with any text in it", async () => {
  const odd = delivery("1", "a\0b '); DROP TABLE issues; -- \ud83d 👍");
  await store.deliveries.add(issue, odd);
  await store.close();
  store = await openStore(join(directory, "test.db"));

  expect(await store.deliveries.unhandled(key)).toEqual([odd]);
  expect(await store.issues.inProgress()).toEqual([key]);
});

test("a delivery is absorbed once, also if it comes again afterwards", async () => {
  expect(await Promise.all([1, 2].map(() => store.deliveries.add(issue, delivery("1"))))).toEqual([true, false]);
  await store.deliveries.add(issue, delivery("2"));
  await store.issues.save(record, [delivery("1")]);

  expect(await store.deliveries.add(issue, delivery("1"))).toBe(false);
  expect(await store.deliveries.unhandled(key)).toEqual([delivery("2")]);
});

test("a run is found by its pull request, under the repository's newest name", async () => {
  await store.deliveries.add(issue, delivery("1"));
  await store.issues.save(record);
  await store.deliveries.add({ ...issue, repo: "renamed" }, delivery("2"));

  expect([await store.issues.issueOfPull(1, 2), await store.issues.issueOfPull(2, 2)]).toEqual([1, null]);
  expect(await store.issues.load(key)).toMatchObject({ ref: { repo: "renamed" }, run: { intent: record.run.intent } });
});

test("a job that is no longer wanted is dropped, and one that stays keeps its count of starts", async () => {
  await store.jobs.want(key, [order("a"), order("b")], sawNothing);
  await store.jobs.start("a");

  expect(await store.jobs.want(key, [order("a")], sawNothing)).toEqual(["b"]);
  expect([(await store.jobs.start("a")).starts, await store.jobs.start("b")]).toEqual([2, null]);
});

test("a decision that has not seen a job's result does not order that job again", async () => {
  await store.jobs.want(key, [order("a")], sawNothing);
  await store.jobs.record(order("a"), { kind: "fault", message: "No.", command: null });

  await store.jobs.want(key, [order("a")], sawNothing);
  expect(await store.jobs.isWanted("a")).toBe(false);
  await store.jobs.want(key, [order("a")], { run: 1, results: 1 });
  expect(await store.jobs.isWanted("a")).toBe(true);
});

test("noting a commit does not end its job", async () => {
  await store.jobs.want(key, [order("a")], sawNothing);
  await store.jobs.record(order("a"), { kind: "committed", change: "c", onto: "o", commit: "n" });
  await store.jobs.want(key, [order("a")], sawNothing);
  expect(await store.jobs.isWanted("a")).toBe(true);
});

test("spending adds up across a run's jobs", async () => {
  await Promise.all(["a", "b"].map((job) => store.jobs.spend(order(job), { input: 10, cached: 4, output: 1 })));
  expect(await store.jobs.usage(order("c"))).toEqual({ input: 20, cached: 8, output: 2 });
});

test("a patch keeps every byte", async () => {
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  await store.jobs.savePatch("p", bytes);
  expect(await store.jobs.loadPatch("p")).toEqual(bytes);
});
