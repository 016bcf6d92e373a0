import { expect, test } from "vitest";
import { submitPlanTool } from "../../../src/jobs/plan/draft.ts";
import { files, plan } from "../../journeys/sample.ts";

const edited = plan.replace("Colours.", "Fonts.");
const reply = (outcome: string) => [{ id: " f1", outcome, text: "See." }];

function submitting(text: string, rest = {}) {
  const { original, feedback, asked } = { original: plan, feedback: [{ key: "thread:1" }], asked: [], ...rest };
  const job = {
    planPath: "plan.md",
    revision: { feedback },
    clarification: { questions: asked.map((text) => ({ text })) },
  };
  const tool = submitPlanTool(job, { original, text: () => text }, { paths: Object.keys(files) }, { fallback: null });
  return (replies = []) => tool.call({ replies });
}

test("replies are matched to their feedback", async () => {
  expect(await submitting(edited)(reply("changed"))).toEqual({
    finish: { kind: "submitted", text: edited, replies: [{ feedback: "thread:1", outcome: "changed", text: "See." }] },
  });
});

test.each([
  ["a lint error", plan.replace(/- Verify: .*\n/g, ""), "Verify"],
  ["a renumbered task", plan.replace("### T3", "### T4"), "must stay T3"],
])("%s is sent back every time", async (_, text, cause) => {
  const submit = submitting(text);
  await submit(reply("changed"));
  expect(await submit(reply("changed"))).toContain(cause);
});

test.each([
  ["a missing reply", plan, [], "no reply to F1"],
  ["a change that was not made", plan, reply("changed"), "as it was"],
  ["an edit for a question alone", edited, reply("answered"), "A question needs no edit"],
])("%s is sent back once", async (_, text, replies, cause) => {
  const submit = submitting(text);
  expect(await submit(replies)).toContain(cause);
  expect(await submit(replies)).toHaveProperty("finish");
});

test("a question about a plan that a person broke is answered without mending it", async () => {
  expect(await submitting("broken", { original: "broken" })(reply("answered"))).toHaveProperty("finish");
});

test("a question that was put on the issue is not put again in the plan", async () => {
  const text = plan.replace("None.", "- Q1: Which brackets?\n  - Default: Square ones.");
  const submit = submitting(text, { original: null, feedback: [], asked: ["which brackets"] });
  expect(await submit()).toContain("Q1 was asked already");
});

test.each([
  [[plan, "# Broken"], true],
  [["# Broken", plan], false],
  [[null, plan], false],
  [[], null],
])("only the first submission says whether a plan was valid at once (%#)", async (texts, valid) => {
  const draft = { original: null, text: () => texts.shift() };
  const state = { fallback: null, validAtOnce: null };
  const tool = submitPlanTool({ planPath: "plan.md" }, draft, { paths: Object.keys(files) }, state);
  while (texts.length > 0) await tool.call({});
  expect(state.validAtOnce).toBe(valid);
});
