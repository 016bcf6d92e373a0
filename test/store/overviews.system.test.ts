import { expect, test } from "vitest";
import { issueKey } from "../../src/run/issue.ts";
import { emptyInbox } from "../../src/run/run.ts";
import { planning } from "../run/facts.ts";
import { delivery, issue, onBothStores } from "./stores.ts";

const DAY = 86_400_000;
const everything = { repositories: null };

/** Stores a run as a pass would. It began `number` days into 1970. */
async function add(
  store,
  number: number,
  { title = "A title", phase = "planning", repositoryId = 1, dollars = undefined, steps = [] },
) {
  const ref = { ...issue, repositoryId, number };
  await store.deliveries.add(ref, delivery("first"));
  const { held } = await store.issues.begin(issueKey(ref));
  const run = { ...planning().run, usage: { input: 90, cached: 0, output: 10, dollars } };
  const request = {
    ...run.intent.request,
    at: new Date(number * DAY).toISOString(),
    issue: { title, body: "", author: "a" },
  };
  const record = { ref, inbox: emptyInbox, run: { ...run, intent: { ...run.intent, request } } };
  await held.save(record, [], { phase, idle: false, title: phase, steps, blockers: [] });
}

const numbers = async (runs) => (await runs).map(({ issue }) => issue);

onBothStores((open) => {
  test("runs that wait for a person come first, and the newest first among equals", async () => {
    const store = await open();
    const phases = ["in_review", "ended", "done", "implementing", "asking", "planning"];
    for (const [index, phase] of phases.entries()) await add(store, index + 1, { phase });
    expect(await numbers(store.overviews.list(everything, 0, 10))).toEqual([5, 1, 3, 6, 4, 2]);
    expect(await numbers(store.overviews.list(everything, 2, 2))).toEqual([3, 6]);
  });

  test("a filter's words are text, and a viewer's repositories bound the list, the totals and a look-up", async () => {
    const store = await open();
    await add(store, 1, { title: "Über 100% of\0 it" });
    await add(store, 2, { title: "Other", repositoryId: 2 });
    const matching = (filter) => numbers(store.overviews.list({ ...everything, ...filter }, 0, 10));
    for (const text of ["über", "%", "it o/r#1", "100% \0"]) expect(await matching({ text }), text).toEqual([1]);
    for (const text of ["_", "'", "!"]) expect(await matching({ text }), text).toEqual([]);

    expect([await matching({ repositories: [2] }), await matching({ repositories: [] })]).toEqual([[2], []]);
    expect(await store.overviews.totals({ repositories: [] }, 0)).toMatchObject({ runs: 0, tokens: 0 });
    const name = { repository: "O/R", issue: 1, run: 1 };
    expect([await store.overviews.find([1], name), await store.overviews.find([2], name)]).toMatchObject([
      { issue: 1 },
      null,
    ]);
  });

  test("totals are of a period, and say how many runs have no price", async () => {
    const store = await open();
    const task = (state: string, attempts: number) => ({ kind: "task", state, attempts });
    await add(store, 1, { dollars: 100 });
    await add(store, 2, {
      dollars: 0.25,
      steps: [task("verified", 1), task("verified", 2), task("failed", 3), task("running", 1)],
    });
    await add(store, 3, {});
    expect(await store.overviews.totals(everything, 2 * DAY)).toMatchObject({
      runs: 2,
      tasks: 3,
      firstAttempts: 1,
      tokens: 200,
      dollars: 0.25,
      unpriced: 1,
      jobMs: 0,
    });
  });
});
