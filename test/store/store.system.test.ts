import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { FencedOff } from "../../src/store/errors.ts";
import { inReview } from "../run/facts.ts";
import { aFault, aPass, delivery, issue, key, onBothStores, order, sawNothing } from "./stores.ts";

const { snapshot: _, ...reviewed } = inReview();
const record = { ...reviewed, ref: issue };
const committed = { kind: "committed", change: "c", onto: "o", commit: "n" };
const DAY = 86_400_000;

onBothStores((open) => {
  let store;
  beforeEach(async () => {
    store = await open();
    vi.useFakeTimers({ toFake: ["Date"], now: Date.UTC(2026, 0, 1, 12) });
  });
  afterEach(() => vi.useRealTimers());

  const wait = (ms: number) => vi.setSystemTime(Date.now() + ms);
  const start = async (job: string) => (await store.jobs.start(job)).held;
  const results = async () => (await store.jobs.results(key, 1)).map(({ kind }) => kind);

  async function wanting(...jobs: string[]) {
    const pass = await aPass(store);
    await pass.setJobs(
      jobs.map((job) => order(job)),
      sawNothing,
    );
    return pass;
  }

  test("a delivery outlives the process, with any text in it", async () => {
    const odd = delivery("1", "a\0b '); DROP TABLE issues; -- \ud83d 👍");
    await store.deliveries.add(issue, odd);

    const next = await open();
    expect(await next.deliveries.unhandled(key)).toEqual([odd]);
    expect(await next.issues.inProgress()).toEqual([key]);
  });

  test("a delivery is absorbed once, also if it comes twice at once and again afterwards", async () => {
    const added = await Promise.all([1, 2].map(() => store.deliveries.add(issue, delivery("1"))));
    expect(added.sort()).toEqual([false, true]);
    await (await aPass(store)).save(record, [delivery("1")]);

    expect(await store.deliveries.add(issue, delivery("1"))).toBe(false);
    expect(await store.deliveries.unhandled(key)).toEqual([delivery("first")]);
  });

  test("each delivery learns whether it was new for its issue, and keeps its place in the order", async () => {
    const other = { ...issue, number: 2 };
    await store.deliveries.add(issue, delivery("old"));
    const arrivals = [
      [other, "1"],
      [issue, "old"],
      [issue, "1"],
      [other, "1"],
      [issue, "2"],
    ];

    const added = await Promise.all(arrivals.map(([to, id]) => store.deliveries.add(to, delivery(id))));
    expect(added).toEqual([true, false, true, false, true]);
    expect(await store.deliveries.unhandled(key)).toEqual([delivery("old"), delivery("1"), delivery("2")]);
    expect(await store.issues.inProgress()).toHaveLength(2);
  });

  test("a pass absorbs more deliveries than one statement names", async () => {
    const flood = Array.from({ length: 1_200 }, (_, id) => delivery(String(id)));
    await Promise.all(flood.map((each) => store.deliveries.add(issue, each)));
    await (await aPass(store)).save(record, flood);
    expect(await store.deliveries.unhandled(key)).toEqual([delivery("first")]);
  });

  test("a pass can wait for a young job, until it is old or news comes", async () => {
    const pass = await wanting("job");
    wait(2_000);
    expect([await pass.postponeForNewJobs(["other"], 5_000), await pass.postponeForNewJobs(["job"], 2_000)]).toEqual([
      false,
      false,
    ]);
    expect(await pass.postponeForNewJobs(["job"], 5_000)).toBe(true);
    expect(await store.issues.begin(key)).toEqual({ kind: "later", ms: 3_000 });

    await store.issues.markDue(key);
    await pass.postponeForNewJobs(["job"], 5_000);
    expect((await store.issues.begin(key)).kind).toBe("begun");
  });

  test("no pass waits for a job that has failed and is not due yet", async () => {
    const pass = await wanting("job");
    await (await start("job")).release({ retryInMs: 1_000, counts: true });
    expect(await pass.postponeForNewJobs(["job"], 5_000)).toBe(false);
  });

  test("a run is found by its pull request, under the repository's newest name", async () => {
    await (await aPass(store)).save(record);
    await store.deliveries.add({ ...issue, repo: "renamed" }, delivery("2"));

    expect([await store.issues.issueOfPull(1, 2), await store.issues.issueOfPull(2, 2)]).toEqual([1, null]);
    expect(await store.issues.load(key)).toMatchObject({
      ref: { repo: "renamed" },
      run: { intent: record.run.intent },
    });
  });

  test("an issue stays due until a pass has finished with all its news", async () => {
    const first = await aPass(store);
    expect(await first.isOutdated()).toBe(false);
    await (await open()).deliveries.add(issue, delivery("2"), 750);
    expect([await first.isOutdated(), await first.finish(true)]).toEqual([true, false]);
    expect(await store.issues.begin(key)).toEqual({ kind: "later", ms: 750 });

    wait(1750);
    expect([await store.issues.overdue(1000), await store.issues.overdue(1001)]).toEqual([[key], []]);
    expect(await (await store.issues.begin(key)).held.finish(true)).toBe(true);
    expect([await store.issues.begin(key), await store.issues.overdue(0)]).toEqual([{ kind: "nothing" }, []]);
  });

  test("failed passes are counted and put the next off, but never ahead of news", async () => {
    await (await aPass(store)).fail(1000);
    expect(await store.issues.begin(key)).toEqual({ kind: "later", ms: 1000 });

    const second = await aPass(store);
    await store.issues.markDue(key);
    await second.fail(2000);
    const third = (await store.issues.begin(key)).held;
    await third.finish(false);
    expect([second.failures, third.failures, (await aPass(store)).failures]).toEqual([1, 2, 0]);
  });

  test("putting a pass off clears the failures in the same step, and never goes ahead of news", async () => {
    await (await aPass(store)).fail(0);
    await (await aPass(store)).postpone(1000);
    expect(await store.issues.begin(key)).toEqual({ kind: "later", ms: 1000 });

    const next = await aPass(store);
    await store.issues.markDue(key);
    await next.postpone(1000);
    expect([next.failures, (await store.issues.begin(key)).kind]).toEqual([0, "begun"]);
  });

  test("a pass that was taken over stores nothing", async () => {
    const stale = await aPass(store);
    const current = await aPass(await open());
    await current.addOpenHead("head");

    for (const write of [
      () => stale.check(),
      () => stale.isOutdated(),
      () => stale.save(record, [delivery("first")]),
      () => stale.setJobs([order("a")], sawNothing),
      () => stale.noteEffect("effect", null),
      () => stale.removeOpenHeads(["head"]),
      () => stale.finish(true),
      () => stale.fail(1000),
      () => stale.postpone(1000),
    ]) {
      await expect(write()).rejects.toThrow(FencedOff);
    }
    expect(await store.issues.load(key)).toMatchObject({ run: null, effectsDone: new Map() });
    expect([await start("a"), await current.openHeads()]).toEqual([undefined, ["head"]]);
  });

  test("a job that is no longer wanted is dropped, and one that stays keeps its count of starts", async () => {
    const pass = await wanting("a", "b");
    await start("a");

    expect(await pass.setJobs([order("a")], sawNothing)).toEqual(["b"]);
    expect([(await start("a")).number, await store.jobs.start("b")]).toEqual([2, { kind: "nothing" }]);
  });

  test("a decision that has not seen a job's result does not order that job again", async () => {
    const pass = await wanting("a");
    await (await start("a")).finish(aFault);
    expect(await pass.isOutdated()).toBe(true);

    await pass.setJobs([order("a")], sawNothing);
    expect(await start("a")).toBeUndefined();
    await pass.setJobs([order("a")], { run: 1, results: 1 });
    expect((await start("a")).number).toBe(1);
  });

  test("noting a commit does not end its job, and can be repeated", async () => {
    const pass = await wanting("a");
    const landing = await start("a");
    await landing.noteCommit(committed);
    await landing.noteCommit(committed);
    await pass.setJobs([order("a")], sawNothing);
    expect([await landing.isHeld(), await results()]).toEqual([true, ["committed"]]);
  });

  test.each([
    ["taken over", () => start("a")],
    ["dropped", () => wanting()],
    ["dropped and wanted again", () => wanting().then(() => wanting("a"))],
  ])("a job that was %s stores nothing but a move of the branch", async (_, lose) => {
    await wanting("a");
    const stale = await start("a");
    await lose();

    for (const write of [
      () => stale.check(),
      () => stale.savePatch("p", Buffer.of(1)),
      () => stale.noteCommit(committed),
    ]) {
      await expect(write()).rejects.toThrow(FencedOff);
    }
    await stale.finish(aFault);
    await stale.release({ retryInMs: 1000, counts: false });
    expect(await results()).toEqual([]);
    expect((await store.jobs.start("a")).kind).not.toBe("later");

    for (const _twice of [1, 2]) await stale.finish({ kind: "landed", commit: "n" });
    expect(await results()).toEqual(["landed"]);
  });

  test("a released job waits out its delay, and only then is overdue", async () => {
    await wanting("a");
    const first = await start("a");
    expect(await store.jobs.overdue(0)).toEqual([]);
    await first.release({ retryInMs: 1000, counts: true });
    await wanting("a");
    expect([await store.jobs.start("a"), await store.jobs.overdue(0)]).toEqual([{ kind: "later", ms: 1000 }, []]);

    wait(1000);
    expect(await store.jobs.overdue(0)).toEqual([{ key: "a", kind: "catch-up" }]);
    await (await start("a")).release({ retryInMs: 0, counts: false });
    expect((await start("a")).number).toBe(2);
  });

  test("results that are stored at once are only ever seen to be appended", async () => {
    const jobs = Array.from({ length: 30 }, (_, index) => `job-${index}`);
    await wanting(...jobs);
    const starts = await Promise.all(jobs.map(start));
    const reader = await open();

    const stored = Promise.all(starts.map((each) => each.finish(aFault)));
    for (let seen = []; seen.length < jobs.length; ) {
      const now = await reader.jobs.results(key, 1);
      expect(now.slice(0, seen.length)).toEqual(seen);
      seen = now;
    }
    await stored;
  });

  test("a record is loaded as of one moment", async () => {
    const pass = await aPass(store);
    const reader = await open();
    const version = (n: number) => ({
      ...record,
      inbox: { ...record.inbox, seen: [String(n)] },
      run: { ...record.run, number: n },
    });
    await pass.save(version(1));

    const saved = (async () => {
      for (let n = 2; n <= 40; n++) await pass.save(version(n));
    })();
    for (let last = 0; last < 40; ) {
      const { inbox, run } = await reader.issues.load(key);
      expect(inbox.seen).toEqual([String(run.number)]);
      last = run.number;
    }
    await saved;
  });

  test("spending adds up by run, past 32 bits, and by day over all runs", async () => {
    const usage = { input: 2 ** 31, cached: 4, output: 1 };
    await Promise.all([order("a"), order("b"), order("c", 2)].map((job) => store.spending.add(job, "start", usage)));

    const { spending } = await open();
    expect(await spending.ofRun(order("d"))).toBe(2 ** 32 + 2);
    expect(await spending.today()).toBe(3 * (2 ** 31 + 1));
    wait(DAY / 2);
    expect(await spending.today()).toBe(0);
  });

  test("a patch keeps every byte until its run has ended", async () => {
    const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
    const pass = await wanting("a");
    await pass.save(record);
    await (await start("a")).savePatch("p", bytes);
    await store.tidy();
    expect(await store.jobs.loadPatch("p")).toEqual(bytes);

    await pass.save({ ...record, run: { ...record.run, intent: { ...record.run.intent, ending: { cause: "quit" } } } });
    await pass.save({ ...record, run: { ...record.run, number: 2 } });
    await pass.setJobs([order("b", 2)], { run: 2, results: 0 });
    await (await start("b")).savePatch("q", bytes);
    await store.tidy();
    await expect(store.jobs.loadPatch("p")).rejects.toThrow("no result");
    expect(await store.jobs.loadPatch("q")).toEqual(bytes);
  });

  test("a delivery is forgotten once it was absorbed and GitHub can send it no more", async () => {
    await store.deliveries.add(issue, delivery("absorbed"));
    await (await aPass(store)).save(record, [delivery("absorbed")]);
    const isKnown = async (id: string) => !(await store.tidy().then(() => store.deliveries.add(issue, delivery(id))));

    wait(3 * DAY);
    expect(await isKnown("absorbed")).toBe(true);
    wait(DAY);
    expect([await isKnown("absorbed"), await isKnown("first")]).toEqual([false, true]);
  });

  test("a timer gives each caller a slot of its own, and a chore goes to one", async () => {
    const stores = [store, await open()];
    const now = Date.now();
    const slots = await Promise.all([...stores, ...stores].map(({ timers }) => timers.advance("t", now, 0.5)));
    expect(slots.map((at) => at - now).sort()).toEqual([0.5, 1, 1.5, 2]);
    expect([await store.timers.advance("t", now + 10, 0), await store.timers.read("unset")]).toEqual([now + 10, 0]);

    const claims = async () => (await Promise.all(stores.map(({ timers }) => timers.claim("chore", 1000)))).sort();
    expect([await claims(), await claims()]).toEqual([
      [false, true],
      [false, false],
    ]);
    wait(1000);
    expect(await claims()).toEqual([false, true]);
  });
});
