import { expect, test } from "vitest";
import { checks } from "../../src/render/checks.ts";
import { statusComment } from "../../src/render/status-comment.ts";
import { terminalLine } from "../../src/render/terminal.ts";
import { statusSchema } from "../../src/run/status.ts";
import { scenes } from "../render/scenes.ts";
import { approved, assessed, changed, look, planning, say, verified, withSnapshot, workThrough } from "./facts.ts";

const brokenSettings = { ...planning().snapshot.settingsFile, problems: [{ line: 1, message: "Unknown setting." }] };
const findings = [{ kind: "weakened", path: "test/greet.test.js", message: "A test was removed." }];
const weakensT2 = (job) => changed(job, job.assignment.task.id === "T2" ? { findings } : {});

test.each([
  ["Stopped", look(say(approved(), "/plan stop"))],
  ["Blocked: the settings file has problems", withSnapshot(planning(), { settingsFile: brokenSettings })],
  ["Blocked: T1 failed three times", workThrough(approved(), { verify: (job) => verified(job, 1) })],
  ["Waiting for a maintainer to accept T2", workThrough(approved(), { change: weakensT2 })],
])("a run that waits for a person names the cause in its title: %s", (title, facts) => {
  expect(assessed(facts).status.title).toBe(title);
});

const statuses = Object.entries(scenes).flatMap(([name, scene]) => {
  const facts = scene();
  return facts.run ? [[name, assessed(facts).status]] : [];
});

test.each(statuses)("the stored status alone gives the same comment and checks: %s", (_, status) => {
  const stored = statusSchema.parse(JSON.parse(JSON.stringify(status)));
  expect([statusComment(stored), checks(stored)]).toEqual([statusComment(status), checks(status)]);
});

test.each(statuses)("a run in which nothing runs has a blocker, whose advice names its moves: %s", (_, status) => {
  if (status.idle) expect(status.blockers).not.toEqual([]);
  const unnamed = status.blockers.flatMap(({ moves, advice }) =>
    moves.filter(({ verb }) => !terminalLine(advice).includes(`/plan ${verb}`)),
  );
  expect(unnamed).toEqual([]);
});

test("each passing command's folded output is titled with that command, as text", () => {
  const verify = ["echo '</summary><b>@all' && true"];
  const { summary } = checks(assessed(workThrough(approved({ settings: { verify } }))).status).at(-2);
  const titles = [...summary.matchAll(/<summary>(.*?)<\/summary>/g)].map(([, title]) => title);
  expect(titles).toEqual([
    ...["shout", "frame", "banner", "greet"].map((name) => `Output of <code>node test/${name}.test.js</code>`),
    "Output of <code>echo '&lt;/summary>&lt;b>@\u200Ball' &amp;&amp; true</code>",
  ]);
});
