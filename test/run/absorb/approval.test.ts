import { expect, test } from "vitest";
import { terminalLine } from "../../../src/render/terminal.ts";
import { planRemovalId } from "../../../src/run/keys.ts";
import { approvalBlockers } from "../../../src/run/status/blockers.ts";
import { plan } from "../../journeys/sample.ts";
import { approved, dismissAll, inReview, look, push, review, sha, time, withSnapshot } from "../facts.ts";

const second = plan.replace("Colours.", "Fonts.");
const blockers = (facts) => approvalBlockers(facts).map(({ kind }) => kind);
const told = (facts) => facts.inbox.notices.map(({ says }) => says.kind);
const lastChange = (facts, at: number) => ({ commit: facts.snapshot.branch.head, at: time(at) });

/** The webhook of the newest review, which says what commit was read. */
function webhook(facts, commit = facts.snapshot.branch.head) {
  const { id: reviewId, by, createdAt: at } = facts.snapshot.pull.reviews.at(-1);
  return [{ id: "delivery", event: { kind: "approved", by, at, pull: 2, reviewId, commit } }];
}

function approve(facts, by = "maintainer") {
  const reviewed = review(facts, "approved", { by });
  return look(reviewed, webhook(reviewed));
}

test.each([
  { changedAt: 0, starts: false, says: [] },
  { changedAt: 1, starts: false, says: [] },
  { changedAt: 2, starts: false, says: ["stale-approval"] },
])("an approval at 1 that is found beside a change at $changedAt starts the work: $starts", (row) => {
  const found = review(push(inReview(), second), "approved");
  const facts = look(found, [], { lastChange: lastChange(found, row.changedAt) });
  expect([facts.run.intent.approval !== null, told(facts)]).toEqual([row.starts, row.says]);
});

test("an approval found in the second of a change counts once its webhook names the commit", () => {
  const found = review(push(inReview(), second), "approved");
  const unconfirmed = look(found, [], { lastChange: lastChange(found, 1) });
  expect(look(unconfirmed, webhook(found)).run.intent.approval).toMatchObject({ planText: second });
});

test("a plan that changed and changed back unseen is not approved by a review from in between", () => {
  const found = review(push(push(inReview(), second), plan), "approved");
  expect(look(found, [], { lastChange: lastChange(found, 2) }).run.intent.approval).toBeNull();
});

test("a late webhook that names an older plan takes back an approval that GitHub had re-pointed", () => {
  const first = inReview().snapshot.branch.head;
  const found = review(look(push(inReview(), second)), "approved");
  const started = dismissAll(look(found, [], { lastChange: lastChange(found, 0) }));
  expect(started.run.intent.approval).not.toBeNull();

  const facts = look(started, webhook(found, first), { blobAt: { [first]: sha(plan) } });
  expect([facts.run.intent.approval, told(facts)]).toEqual([null, ["approval-lapsed"]]);
});

test("a voided approval stays void when the plan changes back", () => {
  const half = approve(inReview({ settings: { approvals: 2 } }));
  const facts = approve(look(push(look(push(half, second)), plan)), "reviewer");
  expect(approvalBlockers(facts).map(({ kind, cause }) => [kind, terminalLine(cause)])).toEqual([
    ["quorum", expect.stringContaining("1 of 2 approvals (reviewer)")],
  ]);
});

test("an approval outlives a commit that leaves the plan alone", () => {
  const half = approve(inReview({ settings: { approvals: 2 } }));
  expect(approve(look(push(half)), "reviewer").run.intent.approval.approvers).toEqual(["maintainer", "reviewer"]);
});

test("an approval that is dismissed before the quorum does not count", () => {
  const half = dismissAll(approve(inReview({ settings: { approvals: 2 } })));
  expect(blockers(approve(half, "reviewer"))).toEqual(["quorum"]);
});

test("a request for changes stands through its author's comments, until they approve", () => {
  const objected = look(
    review(review(inReview(), "changes_requested", { by: "reviewer" }), "commented", { by: "reviewer" }),
  );
  expect(blockers(approve(objected))).toEqual(["changes-requested"]);
  expect(approve(objected, "reviewer").run.intent.approval).not.toBeNull();
});

test("an outsider's request for changes holds nothing up", () => {
  const objected = look(review(inReview(), "changes_requested", { by: "outsider" }));
  expect(approve(objected).run.intent.approval).not.toBeNull();
});

test("a plan without verification cannot be approved", () => {
  const facts = approve(inReview({ text: plan.replace(/- Verify: .*\n/g, "") }));
  expect([blockers(facts), told(facts)]).toEqual([["lint"], ["approval-waits"]]);
});

test("nobody is asked to approve again who already has", () => {
  const edited = push(approved(), second);
  expect(told(look(edited))).toEqual(["approval-lapsed"]);
  expect(told(approve(edited))).toEqual([]);
});

test.each([
  [true, true],
  [false, false],
])("with the app's own removal of the plan on the branch: %s, a missing plan stays approved: %s", (landed, stays) => {
  const { run, ...facts } = approved({ settings: { keepPlan: false } });
  const removal = { kind: "committed", key: "land", change: planRemovalId(1), onto: sha("onto"), commit: sha("own") };
  const pushed = push(
    { ...facts, run: { ...run, results: [...run.results, removal] } },
    plan,
    sha(landed ? "own" : "other"),
  );

  const after = look(withSnapshot(pushed, { branch: { ...pushed.snapshot.branch, plan: null } }));
  expect(after.run.intent.approval !== null).toBe(stays);
});

test("an approval that is older than the plan does not count, although a look that missed it had seen that plan", () => {
  const found = review(look(push(inReview(), second)), "approved");
  const facts = look(found, [], { lastChange: lastChange(found, 2) });
  expect([facts.run.intent.approval, told(facts)]).toEqual([null, ["stale-approval"]]);
});
