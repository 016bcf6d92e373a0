import { expect, test } from "vitest";
import { effectsFor } from "../../../src/effects/effects-for.ts";
import { view } from "../../../src/render/view.ts";
import { labelKey } from "../../../src/run/label.ts";
import {
  approved,
  assessed,
  inReview,
  look,
  planning,
  say,
  time,
  withPull,
  withSnapshot,
  workThrough,
} from "../facts.ts";

const withIssue = (facts, change) => withSnapshot(facts, { issue: { ...facts.snapshot.issue, ...change } });
const withCode = (facts) => withSnapshot(facts, { branch: { ...facts.snapshot.branch, changedPaths: ["src/a.js"] } });
const closed = (pull: number | null, at: number) => [{ id: "1", event: { kind: "closed", at: time(at), pull } }];
const lastEffects = (facts) => effectsFor(facts, facts.snapshot, assessed(facts)).last.map(({ kind }) => kind);

test.each([
  ["the issue was closed and reopened", closed(null, 5), "issue-closed"],
  ["the pull request was closed and reopened", closed(2, 5), "pull-closed"],
  ["the issue was closed before the run began", closed(null, -5), undefined],
  ["an earlier run's pull request was closed", closed(99, 5), undefined],
])("only a closing that concerns this run ends it: %s", (_, deliveries, cause) => {
  expect(look(inReview(), deliveries).run.intent.ending?.cause).toBe(cause);
});

test("the label that /plan put on ends the run, even if it comes off before a snapshot has shown it", () => {
  const { run, ...rest } = withIssue(planning(), { labels: [] });
  const unseen = {
    ...rest,
    run: { ...run, intent: { ...run.intent, observed: { ...run.intent.observed, label: false } } },
  };
  const added = { ...unseen, effectsDone: new Map([[labelKey(run), null]]) };

  expect(look(added).run.intent.ending.cause).toBe("label-removed");
  expect(look(unseen).run.intent.ending).toBeNull();
});

test("an ending is for good, whatever is undone afterwards", () => {
  const ended = look(withIssue(approved(), { open: false }));
  expect(assessed(look(withIssue(ended, { open: true })))).toMatchObject({ stage: { phase: "ended" }, jobs: [] });
});

test("the label comes off before the pull request closes, so that it can be put on again at once", () => {
  const effects = lastEffects(look(say(inReview(), "/plan quit")));
  expect(effects.slice(-3)).toEqual(["remove-labels", "comment", "close-pull"]);
});

test("a pull request with code is never closed", () => {
  expect(lastEffects(look(withCode(withIssue(approved(), { labels: [] }))))).toEqual(["comment"]);
});

test.each([
  [
    "unfinished",
    approved(),
    { verifiedHead: null, unfinished: expect.arrayContaining([expect.stringContaining("T3")]) },
  ],
  ["verified", workThrough(approved()), { verifiedHead: expect.any(String), unfinished: [] }],
])("%s work is still known as such once it is merged and its branch is gone", (_, facts, reached) => {
  const merged = withSnapshot(withPull(facts, { state: "merged" }), { branch: null });
  expect(look(merged).run.intent.ending).toMatchObject({ cause: "merged", ...reached });
});

test("where the check is required, handed-over code can be merged only after a maintainer quits", () => {
  const ended = look(withCode(withIssue(approved({ settings: { requiredCheck: true } }), { labels: [] })));
  const checkAfter = (facts) => view(assessed(look(facts))).checks.at(-1);

  expect(checkAfter(ended)).toMatchObject({ state: "cancelled", summary: expect.stringContaining("`/plan quit`") });
  expect(checkAfter(say(ended, "/plan quit", "outsider")).state).toBe("cancelled");
  expect(checkAfter(say(ended, "/plan quit")).state).toBe("neutral");
});
