import { expect, test } from "vitest";
import { call } from "../scripted-model/replies.ts";
import { taskOf, writesPlan } from "../world/script.ts";
import { gate, until } from "../world/until.ts";
import { anApprovedPlan, aPlanInReview, aWorld } from "./journey.ts";
import * as sample from "./sample.ts";

const PLANFIRST_MODEL = "gpt-5.6-sol";

test("a running check says what the agent is doing and has spent, and a job without a worker says so", async () => {
  const thinking = gate();
  const world = await aPlanInReview({
    env: { PLANFIRST_MODEL, PLANFIRST_JOBS: "1" },
    model: {
      async implementer(conversation) {
        if (conversation.step === 0) return call("read_file", { path: "src/greet.js" });
        if (taskOf(conversation) === "T1") await thinking.pass();
        return sample.honestModel.implementer(conversation);
      },
    },
  });
  const { maintainer, pull } = world;
  await maintainer.approve(pull);
  const { T1, T2 } = await until("T1 is reported on", async () => {
    const checks = await maintainer.checks(pull);
    return checks.T1?.output.title.includes("thinking") && checks;
  });

  expect(T1.output.title).toBe("Writing, attempt 1 of 3: thinking, after reading `src/greet.js`");
  expect(T1.output.summary).toMatch(
    /^Since \d\d:\d\d UTC, the agent is thinking.* It has spent [\d,]+ tokens, an estimated \S*\$0\.\d\d\./,
  );
  expect([T2.status, T2.output.title]).toEqual(["queued", "Waiting for a worker"]);
  expect(await maintainer.status(pull)).toMatch(/Estimated cost.*\| T1 \(so far\) \|/s);

  thinking.open();
  await world.settled();
  expect((await maintainer.pull(pull)).body).toMatch(/Estimated cost: \S*\$\d+\.\d\d/);
  expect(JSON.stringify(await maintainer.checks(pull))).not.toMatch(/thinking|Waiting for a worker/);
});

test("a model whose price is unknown gets tokens and no dollars", async () => {
  const { maintainer, pull } = await anApprovedPlan({ model: { planner: writesPlan(sample.oneTaskPlan) } });
  const { body } = await maintainer.pull(pull);
  expect(body).toContain(" tokens: ");
  expect(body).not.toMatch(/cost|\$\d/);
});

test.each([
  [
    { env: { PLANFIRST_MODEL, PLANFIRST_MAX_DOLLARS: "0.0001" } },
    /used its budget.*PLANFIRST.?_MAX.?_DOLLARS.*Estimated cost/s,
  ],
  [
    { env: { PLANFIRST_MODEL, PLANFIRST_MAX_DOLLARS: "5" }, settings: "limits:\n  dollars: 0.0001" },
    /used its budget.*limits\.dollars/,
  ],
  [{ settings: "limits: { dollars: 5 }" }, /price of "scripted" is not known/],
])("a budget in dollars stops a run: %j", async (options, says) => {
  const world = await aWorld({ ...options, model: { planner: () => call("list_files", { path: "." }) } });
  const issue = await world.maintainer.openIssue(sample.issue.title, sample.issue.body, ["plan first"]);
  await world.settled();
  expect(await world.maintainer.status(issue)).toMatch(says);
  expect(world.model.requests.length).toBe(options.env ? 1 : 0);
});
