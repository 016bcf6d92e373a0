import { expect, test } from "vitest";
import { end } from "../../../src/run/absorb/ending.ts";
import { beginRun } from "../../../src/run/begin-run.ts";
import { marker } from "../../../src/run/effect.ts";
import { aComment, anIssue, look, time, withSnapshot } from "../facts.ts";

const issue = { title: "Add a banner", body: "", author: "maintainer" };

const report = (kind, second, rest) => ({
  id: `${kind} ${second}`,
  event: { kind, by: "maintainer", at: time(second), label: "plan first", issue, ...rest },
});
const webhook = (second: number) => report("labelled", second, {});
const found = (second: number, rest = {}) => report("label-found", second, rest);
const edited = { issue: null };

/** Absorbs each report in a pass of its own. `"end"` ends the run and leaves the label on. */
function after(steps, start = anIssue()) {
  return steps.reduce((before, step) => {
    if (step === "end") return end(before, "issue-closed");
    const facts = look(before, [step].flat());
    const { next } = facts.inbox;
    if (!next) return facts;
    const run = beginRun(facts, next, facts.snapshot, { maintainers: new Set(), branches: [] });
    return { ...facts, run, inbox: { ...facts.inbox, next: null } };
  }, start);
}

test.each([
  ["found, then delivered", [found(10), webhook(10)], 1, []],
  ["found, then delivered with a later time", [found(10), webhook(11)], 1, []],
  ["found, then delivered after the run", [found(10), "end", webhook(10)], 1, []],
  ["delivered, then found with a later time", [webhook(10), found(11), "end", found(11)], 1, []],
  ["delivered, then found after the run", [webhook(10), "end", found(10)], 1, []],
  ["found, delivered, and put on again at once", [found(10), webhook(10), "end", webhook(12)], 2, []],
  ["delivered, and put on again unheard", [webhook(10), "end", found(12)], 2, []],
  ["put on again unheard during the run", [webhook(10), found(60)], 2, []],
  ["found after an edit", [found(10, edited), found(10, edited)], 0, ["edited-since-label"]],
  ["found after an edit, then delivered", [found(10, edited), webhook(10)], 1, ["edited-since-label"]],
  ["found after an edit and delivered in one pass", [[found(10, edited), webhook(10)]], 1, []],
  ["delivered, then found after an edit", [webhook(10), found(10, edited)], 1, []],
  ["found, from an outsider", [found(10, { by: "outsider" })], 0, ["not-maintainer"]],
])("a label that is %s", (_, steps, runs, notices) => {
  const { run, inbox } = after(steps);
  expect([run?.number ?? 0, inbox.notices.map(({ says }) => says.kind)]).toEqual([runs, notices]);
});

test.each([
  ["a status since the label", "1:status", 11, false],
  ["a status from before the label", "1:status", 9, true],
  ["a suggestion", "suggestion", 11, true],
])("with an empty database, a label beside %s starts a run only if it was never answered", (_, key, second, starts) => {
  const facts = anIssue();
  const comments = [{ ...aComment(facts, marker(key)), from: "app", createdAt: time(second) }];
  const start = withSnapshot(facts, { issue: { ...facts.snapshot.issue, comments } });
  for (const step of [found(10), webhook(10)]) expect(after([step], start).run !== null).toBe(starts);
});

test("a comment made in the label's second, but after it, is not the planner's to read", () => {
  const facts = anIssue();
  const comments = ["Before", "After"].map((body) => ({ ...aComment(facts, body), createdAt: time(10) }));
  const start = withSnapshot(facts, { issue: { ...facts.snapshot.issue, comments } });
  const { run } = after([report("labelled", 10, { commentCount: 1 })], start);
  expect(run.intent.comments.map(({ text }) => text)).toEqual(["Before"]);
});
