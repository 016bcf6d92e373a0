import { expect, test } from "vitest";
import { effectsFor } from "../../src/effects/effects-for.ts";
import { assessed, commentOnLine, finish, inReview, look, planned } from "../run/facts.ts";

test("a long review gets three replies ahead of the view, and the rest behind it", () => {
  const remarks = Array.from({ length: 23 }, (_, index) => `Why ${index}?`);
  const reviewed = look(remarks.reduce((facts, body) => commentOnLine(facts, body), inReview()));
  const facts = finish(reviewed, "plan", (job) => planned(job, { patch: null }));

  const { first, backlog } = effectsFor(facts, facts.snapshot, assessed(facts));
  const threads = (effects) => effects.filter(({ kind }) => kind === "reply").map(({ commentId }) => commentId);
  const all = facts.snapshot.pull.threads.map(({ comments }) => comments[0].id);
  expect([threads(first), threads(backlog)]).toEqual([all.slice(0, 3), all.slice(3)]);
});
