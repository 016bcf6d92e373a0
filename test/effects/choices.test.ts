import { expect, test } from "vitest";
import { choiceEffects } from "../../src/effects/review.ts";
import { assess } from "../../src/run/assess/assess.ts";
import { plan } from "../journeys/sample.ts";
import { aComment, inReview, look, push, review, withPull } from "../run/facts.ts";

const text = plan.replace("None.", "- Q1: Which?\n  - Default: Square.\n  - Option: Round.\n  - Option: Curly.");
const effects = (facts) => choiceEffects(assess(look(facts)));
const kinds = (facts) => effects(facts).map(({ kind }) => kind);

/** The plan in review, with its two options on offer. */
function offered() {
  const facts = inReview({ text });
  const threads = effects(facts)[0].comments.map(({ body }, index) => ({
    id: `offer-${index}`,
    resolved: false,
    comments: [{ ...aComment(facts, body), from: "app" }],
  }));
  return withPull(facts, { threads });
}

test("a suggestion replaces the whole default, in the list's own style", () => {
  const respelt = text.replace("  - Default: Square.", "  * Default: Square,\n    as today.").replaceAll("\n", "\r\n");
  const [{ comments }] = effects(inReview({ text: respelt }));
  expect(comments[0]).toMatchObject({ from: 8, to: 9, body: expect.stringContaining("\n  * Answer: Round.\n") });
});

test("an option is offered once, whatever else in the plan changes", () => {
  expect(kinds(push(offered(), text.replace("Colours.", "Fonts.")))).toEqual([]);
});

test("a new default withdraws the old offers and makes new ones", () => {
  expect(kinds(push(offered(), text.replace("Square.", "Angled.")))).toEqual(["resolve", "resolve", "suggest"]);
});

test("an approval withdraws the offers", () => {
  expect(kinds(review(offered(), "approved"))).toEqual(["resolve", "resolve"]);
});
