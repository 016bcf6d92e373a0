import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { RunReader } from "../../src/store/run-reader.ts";
import { inReview } from "../run/facts.ts";
import { aPass, issue, key, onBothStores, order, sawNothing } from "./stores.ts";

const { inbox, run } = inReview();
const usage = { input: 2 ** 31, cached: 4, output: 1 };
const said = (text: string) => ({ kind: "reply", text });
const DAY = 86_400_000;

onBothStores((open, dialect) => {
  afterEach(() => vi.useRealTimers());

  function aReader() {
    const reader = new RunReader(dialect());
    onTestFinished(() => reader.close());
    return reader;
  }

  test("tokens are kept by start, and add up by job", async () => {
    const store = await open();
    const pass = await aPass(store);
    await pass.save({ ref: issue, inbox, run });
    await pass.setJobs([order("b")], sawNothing);
    for (const [id, job] of Object.entries({ first: "a", second: "a", third: "b" })) {
      await store.history.begin(id, order(job), `Job ${job}`);
      if (job === "a") await store.spending.add(order(job), id, usage);
    }
    await store.history.begin("first", order("a"), "Repeated after a lost answer");
    await store.history.end("second", "failed: \0");

    const total = { input: 2 ** 32, cached: 8, output: 2 };
    const { byJob } = (await store.issues.load(key)).run.usage;
    expect(byJob).toEqual([{ key: "a", title: "Job a", ...total }]);
    expect(await store.history.countStarts(key, 1)).toBe(3);

    const reader = aReader();
    expect(await reader.problem()).toBeNull();
    expect(await reader.history((await reader.names())[0])).toMatchObject({
      usage: total,
      wanted: [{ key: "b" }],
      starts: [{ usage, ending: null }, { usage, ending: { outcome: "failed: \0" } }, { title: "Job b" }],
    });
  });

  test("a job from before any run can be found", async () => {
    const store = await open();
    await aPass(store);
    await store.history.begin("first", order("a", 0), "Suggestion");
    await store.history.begin("second", order("a", 0), "Suggestion");
    expect(await aReader().names()).toEqual([{ issue, number: 0, pull: null }]);
  });

  test("a transcript keeps its order and every character, and goes whole after 30 days", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    const [store, reader] = [await open(), aReader()];
    await store.history.transcribe("old", 2, [said("c")]);
    vi.setSystemTime(Date.now() + DAY);
    for (const id of ["old", "old", "new"]) await store.history.transcribe(id, 0, [said("a\0"), said("\ud83d")]);

    vi.setSystemTime(Date.now() + 29 * DAY);
    await store.tidy();
    expect(await reader.transcript("old")).toEqual(["a\0", "\ud83d", "c"].map(said));
    vi.setSystemTime(Date.now() + 1);
    await store.tidy();
    expect([await reader.transcript("old"), await reader.transcript("new")]).toMatchObject([[], { length: 2 }]);
  });

  test("a reader does not migrate", async () => {
    const reader = aReader();
    expect([await reader.problem(), await reader.problem()]).toEqual(
      Array(2).fill(expect.stringContaining("No planfirst")),
    );
  });
});
