import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { effectsFor } from "../../src/effects/effects-for.ts";
import { assess } from "../../src/run/assess/assess.ts";
import { scenes } from "../render/scenes.ts";
import { approved, assessed, inReview, withSnapshot, workThrough } from "./facts.ts";

/** For each scene, the keys of its jobs and of its calls for help, as the first release computed them. */
const released = JSON.parse(readFileSync(new URL("released-keys.json", import.meta.url), "utf8"));

test.each(Object.entries(released))("no work and no comment is repeated after an upgrade: %s", (scene, keys) => {
  const run = assessed(scenes[scene]());
  const wasReleased = ({ kind }) => !/^(?:review|probe)/.test(kind);
  const jobs = new Set([...run.run.results, ...run.jobs].filter(wasReleased).map(({ key }) => key.split("+")[0]));
  const calls = effectsFor(run, run.snapshot, run).last.filter(({ key }) => key.includes(":need:"));
  expect([...jobs, ...calls.map(({ key }) => key)].join(" ")).toBe(keys);
});

test("a preflight that the first release ran, without the plan file, is not repeated", () => {
  const facts = workThrough(inReview());
  const results = facts.run.results.map((result) => ({ ...result, key: result.key.split("+")[0] }));
  expect(results).not.toEqual(facts.run.results);
  expect(assess({ ...facts, run: { ...facts.run, results } }).jobs).toEqual([]);
});

/** The same data, as if every type had gained a field and listed its fields in another order. */
function withNewFields(value, isMap = false) {
  if (Array.isArray(value)) return value.map((each) => withNewFields(each));
  if (value === null || typeof value !== "object" || isMap) return value;
  const fields = Object.entries(value).map(([name, each]) => [name, withNewFields(each, name === "expectations")]);
  return Object.fromEntries([["added", true], ...fields.reverse()]);
}

test.each(Object.keys(released))("a new field changes no key: %s", (scene) => {
  const facts = scenes[scene]();
  const keys = ({ jobs, status }) => [jobs.map(({ key }) => key), status.blockers.map(({ mentionKey }) => mentionKey)];
  const branch = withNewFields(facts.snapshot.branch);
  const changed = withSnapshot({ ...facts, run: withNewFields(facts.run) }, { branch });
  expect(keys(assessed(changed))).toEqual(keys(assessed(facts)));
});

const withImage = (facts, image) => {
  const { settings } = facts.snapshot.settingsFile;
  return withSnapshot(facts, { settingsFile: { settings: { ...settings, image }, problems: [] } });
};

test("a change of the image repeats the preflight", () => {
  const kindsDue = (facts) => assess(facts).jobs.map(({ kind }) => kind);
  const first = workThrough(withImage(inReview(), "python:3.12"));
  expect([kindsDue(first), kindsDue(withImage(first, "python:3.13"))]).toEqual([[], ["survey", "verify"]]);
});

test("a change of the image builds no verified task again", () => {
  expect(assess(withImage(workThrough(approved()), "python:3.13")).jobs).toEqual([]);
});
