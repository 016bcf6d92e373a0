import { expect, test } from "vitest";
import { extendsBody } from "../scripted-model/conversation.ts";
import { call, fail } from "../scripted-model/replies.ts";
import type { Script } from "../scripted-model/server.ts";
import { attemptOf, roleOf, writesPlan } from "../world/script.ts";
import { landedTasks } from "./implementing.ts";
import { aPlanInReview, aWorld } from "./journey.ts";
import { honestModel, issue, oneTaskPlan } from "./sample.ts";

const planner = writesPlan(oneTaskPlan);
const green = { planfirst: "success", T1: "success", Verification: "success" };

/** Makes a conversation longer than one request, so that there is something to replay. */
function readsFirst(script: Script): Script {
  return ({ step, ...rest }) =>
    step === 0 ? call("read_file", { path: "src/greet.js" }) : script({ ...rest, step: step - 1 });
}

test("the whole flow runs on the Responses API, with one model that plans and another that implements", async () => {
  const world = await aPlanInReview({
    env: {
      PLANFIRST_MODEL_API: "responses",
      PLANFIRST_PLANNER_MODEL: "architect",
      PLANFIRST_IMPLEMENTER_MODEL: "builder",
    },
    model: { planner: readsFirst(planner), implementer: readsFirst(honestModel.implementer) },
  });
  const { maintainer, pull, settled, model } = world;
  await maintainer.comment(pull, { on: "Colours.", body: 'Replace "Colours." with "Fonts."' });
  await settled();
  expect((await maintainer.plan(pull)).text).toContain("Fonts.");
  await maintainer.approve(pull);
  await settled();

  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(await landedTasks(world)).toEqual(["T1"]);
  const modelsOf = (role: string) => [
    ...new Set(model.requests.filter((each) => roleOf(each) === role).map((each) => each.model)),
  ];
  expect(["planner", "reviser", "implementer"].map(modelsOf)).toEqual([["architect"], ["architect"], ["builder"]]);

  const later = model.requests.flatMap(({ step, body }, at) =>
    step > 0 ? { body, before: model.requests[at - 1].body } : [],
  );
  expect(later.length).toBeGreaterThanOrEqual(2);
  for (const { body, before } of later) {
    expect(body).toContain('"encrypted_content"');
    expect(extendsBody(body, before)).toBe(true);
  }
});

const error = (status: number, code: string) => fail(status, { error: { message: "Not now.", code } });
const faults = [
  { reply: error(429, "insufficient_quota"), says: /no credit left.*Add credit.*\/plan resume/s },
  { reply: error(401, "invalid_api_key"), says: /did not accept the API key.*OPENAI.+API.+KEY.*\/plan resume/s },
  {
    reply: error(404, "model_not_found"),
    says: /does not offer the model.*scripted.*PLANFIRST.+MODEL.*\/plan resume/s,
  },
];

test("no money, a wrong key and an unknown model each stop planning or a task, spend no attempt, and are resumed", async () => {
  let fault: (typeof faults)[number] | undefined = faults[0];
  const unlessFault =
    (script: Script): Script =>
    (conversation) =>
      fault?.reply ?? script(conversation);
  const { maintainer, settled, conversations } = await aWorld({
    env: { PLANFIRST_MODEL_API: "responses" },
    model: { planner: unlessFault(planner), implementer: unlessFault(honestModel.implementer) },
  });

  /** From a run that has met the first fault, through the others, to a model that works. */
  async function resumeThroughFaults(thread: number, role: "planner" | "implementer") {
    for (const [index, { says }] of faults.entries()) {
      await settled();
      expect((await maintainer.messages(thread)).at(-1)).toMatch(says);
      expect(conversations(role)).toHaveLength(index + 1);
      fault = faults[index + 1];
      await maintainer.say(thread, "/plan resume");
    }
    await settled();
  }

  const number = await maintainer.openIssue(issue.title, issue.body, ["plan first"]);
  await resumeThroughFaults(number, "planner");
  const pull = await maintainer.awaitPull(number);
  expect((await maintainer.plan(pull)).text).toBe(oneTaskPlan);

  fault = faults[0];
  await maintainer.approve(pull);
  await resumeThroughFaults(pull, "implementer");
  expect(conversations("implementer").map(attemptOf)).toEqual([1, 1, 1, 1]);
  expect(await maintainer.verdicts(pull)).toEqual(green);
});
