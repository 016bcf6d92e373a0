import { expect, test } from "vitest";
import { assess } from "../../../src/run/assess/assess.ts";
import { isBackground } from "../../../src/run/keys.ts";
import { oneTaskPlan } from "../../journeys/sample.ts";
import { approved, assessed, changed, finish, land, look, proven, verified, workThrough } from "../facts.ts";
import { approvedAgain, commanded, workOf } from "../implementing.ts";

const start = () => approved({ text: oneTaskPlan });
const broken = { kind: "broken", path: "test/greet.test.js", message: "It fails." };
const doubted = (job) => proven(job, { doubts: [broken] });
const fault = () => ({ kind: "fault", message: "No disk.", command: null });

test("work with doubts goes back once, spends no attempt, and is not verified again if it stays as it is", () => {
  const sentBack = finish(finish(start(), "change", changed), "verify", doubted);
  expect(assess(sentBack).jobs).toMatchObject([{ kind: "change", attempt: 1, continues: true }]);

  const insisted = finish(sentBack, "change", (job) => changed(job, { summary: "It must." }));
  expect(assess(insisted).jobs).toMatchObject([{ kind: "land" }]);
  expect(workOf(look(land(insisted)), "T1")).toMatchObject({ state: "verified", change: { summary: "It must." } });
});

test("new work that has doubts again lands, and waits until it is accepted or the plan declares it", () => {
  const held = workThrough(start(), { change: (job) => changed(job, { tree: job.key }), verify: doubted });
  expect(assess(held).stage.phase).toBe("blocked");

  const declaring = oneTaskPlan.replace("- Estimate", "- Breaks: `test/greet.test.js`: It shouts.\n- Estimate");
  for (const next of [commanded(held, "/plan accept T1"), approvedAgain(held, declaring)]) {
    expect(assess(workThrough(next, { change: () => expect.unreachable() })).stage.phase).toBe("done");
  }
});

test("further probes do not keep a run from being done, and their fault needs nobody", () => {
  const caught = { path: "src/shout.js", line: 1, fault: "`shout` does nothing", verdict: "caught" };
  const probing = { kind: "probed", results: [caught], more: true, needsSetup: false };
  let facts = look(land(finish(finish(start(), "change", changed), "verify", (job) => proven(job, { probing }))));
  facts = finish(facts, "verify", verified);
  facts = finish(facts, "review", fault);
  facts = finish(facts, "summarise", () => ({ kind: "summarised", issues: [], nextSteps: [], failure: null }));

  const { stage, jobs } = assess(facts);
  expect([stage.phase, jobs.map(({ kind, key }) => [kind, isBackground(key)])]).toEqual(["done", [["probe", true]]]);
  expect(assessed(finish(facts, "probe", fault))).toMatchObject({ jobs: [], status: { phase: "done", blockers: [] } });
});
