import { expect, test } from "vitest";
import { describeFailure, type History, playHistory } from "./history.ts";

function setting(name: string, otherwise: number) {
  const text = process.env[name] ?? String(otherwise);
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`${name} must be a whole number above 0, not "${text}".`);
  return Number(text);
}

const USUAL_COUNT = 1_000;
const count = setting("SIMULATION_HISTORIES", USUAL_COUNT);
const firstSeed = setting("SIMULATION_SEED", 1);

const everyState = [
  ...["planning", "asking", "in_review", "revising", "implementing", "blocked", "done", "ended"],
  ...["stopped", "settings", "fault"].map((halt) => `halt: ${halt}`),
  ...["quit", "merged", "pull-closed", "branch-deleted", "issue-closed", "label-removed"].map(
    (end) => `ending: ${end}`,
  ),
  ...["passed", "repairing", "unrepaired", "fails-on-base", "failed"].map((state) => `verification: ${state}`),
];

test(`the invariants hold in ${count} histories, which reach every state`, {
  timeout: 60_000 + count * 1_000,
}, async () => {
  const reached = new Set<string>();
  const failures: History[] = [];
  for (let seed = firstSeed; seed < firstSeed + count; seed++) {
    const history = await playHistory(seed);
    for (const state of history.reached) reached.add(state);
    if (history.error) failures.push(history);
  }

  const [shortest] = failures.toSorted((a, b) => a.story.length - b.story.length);
  const seeds = failures.map(({ seed }) => seed).join(", ");
  if (shortest) expect.fail(`These seeds fail: ${seeds}. The shortest history:\n\n${describeFailure(shortest)}`);
  if (count < USUAL_COUNT) return;
  expect(everyState.filter((state) => !reached.has(state))).toEqual([]);
});

test("a seed always gives the same history", async () => {
  const [once, again, other] = [await playHistory(7), await playHistory(7), await playHistory(8)];
  expect(again.story).toEqual(once.story);
  expect(other.story).not.toEqual(once.story);
});
