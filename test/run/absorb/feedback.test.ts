import { expect, test } from "vitest";
import { guardEffects } from "../../../src/effects/review.ts";
import { returnToReview } from "../../../src/run/absorb/approval.ts";
import { assess } from "../../../src/run/assess/assess.ts";
import { planRemovalId } from "../../../src/run/keys.ts";
import { readyKey } from "../../../src/run/run.ts";
import { plan } from "../../journeys/sample.ts";
import {
  approved,
  commentOnLine,
  finish,
  inReview,
  look,
  planned,
  push,
  review,
  say,
  withPull,
  withSnapshot,
  workThrough,
} from "../facts.ts";

function ready() {
  const done = workThrough(approved());
  return withPull({ ...done, effectsDone: new Map([[readyKey(done.run, 1), null]]) }, { draft: false });
}

const stages = { "in review": inReview, implementing: approved, ready };
const acts = {
  "a comment on the plan": (facts) => commentOnLine(facts, "Why?"),
  "a comment on code": (facts) => commentOnLine(facts, "Why?", { path: "src/shout.js" }),
  "/plan on code": (facts) => commentOnLine(facts, "/plan Why?", { path: "src/shout.js" }),
  "/plan": (facts) => say(facts, "/plan Why?"),
  talk: (facts) => say(facts, "Why?"),
  "a review's body": (facts) => review(facts, "commented", { body: "Why?" }),
  "a request for changes": (facts) => review(facts, "changes_requested", { body: "Why?" }),
  "an approval's body": (facts) => review(facts, "approved", { body: "Why?" }),
  "an outsider's comment": (facts) => commentOnLine(facts, "Why?", { by: "outsider" }),
};

const texts = (feedback) => feedback.map(({ text }) => text);

function destination({ run: { intent } }) {
  const round = intent.rounds.find(({ feedback }) => texts(feedback).includes("Why?"));
  return round?.kind ?? (texts(intent.notes).includes("Why?") ? "note" : "nothing");
}

test.each([
  ["a comment on the plan", "revision", "revision", "revision"],
  ["a comment on code", "revision", "note", "follow-up"],
  ["/plan on code", "revision", "revision", "follow-up"],
  ["/plan", "revision", "revision", "follow-up"],
  ["talk", "nothing", "nothing", "nothing"],
  ["a review's body", "revision", "note", "nothing"],
  ["a request for changes", "revision", "revision", "follow-up"],
  ["an approval's body", "note", "note", "nothing"],
  ["an outsider's comment", "nothing", "nothing", "nothing"],
])("%s gives: in review %s, during the work %s, once ready %s", (act, ...expected) => {
  expect(Object.values(stages).map((stage) => destination(look(acts[act](stage()))))).toEqual(expected);
});

test("a command in a thread on the plan is obeyed, and is no feedback", () => {
  const { intent } = look(commentOnLine(approved(), "/plan stop")).run;
  expect(intent).toMatchObject({ stoppedBy: "maintainer", rounds: [], approval: { number: 1 } });
});

const revised = (facts, failure = null) => look(finish(facts, "plan", (job) => planned(job, { patch: null, failure })));
const failedAt = (text: string) => revised(look(commentOnLine(inReview(), text)), "The model is down.");

test("feedback that the planner failed at can be retried after other rounds", () => {
  const facts = look(say(revised(look(say(failedAt("Why?"), "/plan And how?"))), "/plan retry"));
  expect(texts(assess(facts).stage.round.feedback)).toEqual(["Why?"]);
});

test("feedback that the planner failed at goes to the implementer if the plan is approved as it is", () => {
  const failed = review(failedAt("Why?"), "approved");
  expect(texts(look(failed).run.intent.notes)).toEqual(["Why?"]);
});

test("a ready pull request becomes a draft again, even if its changed plan is approved at once", () => {
  const edited = review(push(ready(), plan.replace("Turn text", "Turn words")), "approved");
  const { id: reviewId, by, createdAt: at, commit } = edited.snapshot.pull.reviews.at(-1);
  const facts = look(edited, [{ id: "delivery", event: { kind: "approved", by, at, pull: 2, reviewId, commit } }]);
  expect(guardEffects(assess(facts), facts.snapshot.pull).map(({ kind }) => kind)).toEqual(["mark-draft", "dismiss"]);
});

test("once the app has removed the plan, feedback gives a follow-up even before the pull request is ready", () => {
  const facts = approved({ settings: { keepPlan: false } });
  const removal = {
    key: "land",
    kind: "committed",
    change: planRemovalId(1),
    onto: "",
    commit: facts.snapshot.branch.head,
  };
  const removed = withSnapshot(
    { ...facts, run: { ...facts.run, results: [...facts.run.results, removal] } },
    { branch: { ...facts.snapshot.branch, plan: null } },
  );
  expect(destination(look(acts["a request for changes"](removed)))).toBe("follow-up");
});

test("an edited note is not replaced by its older version, when the follow-up that holds that one is dropped", () => {
  const facts = approved();
  const [older, newer] = ["v1", "v2"].map((key) => ({ key, source: "thread:1", text: key, thread: null }));
  const intent = { ...facts.run.intent, notes: [newer], rounds: [{ number: 1, kind: "follow-up", feedback: [older] }] };
  const edited = { ...facts, inbox: { ...facts.inbox, seen: ["v1", "v2"] }, run: { ...facts.run, intent } };
  expect(returnToReview(edited, "edited").run.intent.notes).toEqual([newer]);
});
