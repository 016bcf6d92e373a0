import { expect, test } from "vitest";
import { description } from "../../src/render/description.ts";
import { statusComment, tokensUsed } from "../../src/render/status-comment.ts";
import { assess } from "../../src/run/assess/assess.ts";
import { withStatus } from "../../src/run/status/status-of.ts";
import { assessed } from "../run/facts.ts";
import { scenes } from "./scenes.ts";

const job = (title: string) => ({ key: title, title, input: 1_000, cached: 800, output: 50 });
const usageOf = (byJob) => ({
  input: 1_000 * byJob.length,
  cached: 800 * byJob.length,
  output: 50 * byJob.length,
  byJob,
});
const status = (run) => statusComment(run.status);

function shown(byJob, jobs = []) {
  const situation = assess(scenes.planning());
  return tokensUsed(withStatus({ ...situation, run: { ...situation.run, usage: usageOf(byJob) }, jobs }).status);
}

test.each([
  ["in-review", description, status],
  ["revising", description, status],
  ["second-attempt", status, description],
  ["blocked", status, description],
  ["done", description, status],
  ["quit-in-review", status, description],
])("the pull request shows its tokens in one place: %s", (scene, shows, omits) => {
  const facts = scenes[scene]();
  const situation = assessed({ ...facts, run: { ...facts.run, usage: usageOf([job("Plan")]) } });
  expect(shows(situation)).toContain("<sub>1,050 tokens: 1,000 in (800 cached), 50 out.</sub>");
  expect(omits(situation)).not.toContain("cached");
});

test("several jobs are folded under their total", () => {
  expect(shown([job("Plan"), job("T1")])).toMatch(
    /^<details><summary>2,100 tokens.*\| Plan \| 1,000 \| 800 \| 50 \|\n\| T1 \| 1,000 /s,
  );
});

test("a job that is still running changes nothing", () => {
  expect(shown([job("Plan"), job("T1")], [{ key: "T1" }])).toBe(shown([job("Plan")]));
  expect(shown([job("Plan")], [{ key: "Plan" }])).toBeNull();
});

test("a long run's earliest jobs share a row", () => {
  const text = shown(Array.from({ length: 60 }, (_, n) => job(`T${n}`)));
  expect(text).toContain("| Earlier jobs | 10,000 | 8,000 | 500 |\n| T10 |");
});
