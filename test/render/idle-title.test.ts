import { expect, test } from "vitest";
import { idleTitle } from "../../src/render/idle-title.ts";
import { assess } from "../../src/run/assess/assess.ts";
import { approved, changed, look, planning, say, verified, withSnapshot, workThrough } from "../run/facts.ts";

const brokenSettings = { ...planning().snapshot.settingsFile, problems: [{ line: 1, message: "Unknown setting." }] };
const findings = [{ kind: "weakened", path: "test/greet.test.js", message: "A test was removed." }];
const weakensT2 = (job) => changed(job, job.assignment.task.id === "T2" ? { findings } : {});

test.each([
  ["Stopped", look(say(approved(), "/plan stop"))],
  ["Blocked: the settings file has problems", withSnapshot(planning(), { settingsFile: brokenSettings })],
  ["Blocked: T1 failed three times", workThrough(approved(), { verify: (job) => verified(job, 1) })],
  ["Waiting for a maintainer to accept T2", workThrough(approved(), { change: weakensT2 })],
])("a run that waits for a person names the cause in its title: %s", (title, facts) => {
  expect(idleTitle(assess(facts))).toBe(title);
});
