import { expect, test } from "vitest";
import { effectsFor } from "../../src/effects/effects-for.ts";
import { wasMarkedReady } from "../../src/run/run.ts";
import { approved, assessed, look, say, withPull, workThrough } from "./facts.ts";

const due = (facts) => effectsFor(facts, facts.snapshot, assessed(facts)).last;
const markReady = (facts) => due(facts).find(({ kind }) => kind === "mark-ready");

const done = workThrough(approved());
const refused = { ...done, effectsDone: new Map([[markReady(done).key, "Not allowed."]]) };

test("a pull request that GitHub would not mark ready is not ready, and people are told", () => {
  expect([wasMarkedReady(refused), markReady(refused)]).toEqual([false, undefined]);
  expect(due(refused).find(({ kind }) => kind === "comment").body).toContain("ready: Not allowed.");
});

test.each([
  ["a resume", look(say(refused, "/plan resume")), true],
  ["a person's marking it ready", withPull(refused, { draft: false }), false],
])("%s gets it going again", (_, facts, draft) => {
  expect([assessed(facts).pausedBy, markReady(facts).draft]).toEqual([null, draft]);
});
