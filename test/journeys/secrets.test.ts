import { expect, test } from "vitest";
import { call } from "../scripted-model/replies.ts";
import { writesFiles, writesPlan } from "../world/script.ts";
import { anApprovedPlan, type aPlanInReview } from "./journey.ts";
import { oneTaskPlan, solutions } from "./sample.ts";

const serverSecret = "dummy_server_secret_4417";
const registryToken = "dummy_registry_token_8052";
const env = {
  DUMMY_SECRET: serverSecret,
  REGISTRY_TOKEN: registryToken,
  PLANFIRST_SETUP_ENV: "REGISTRY_TOKEN",
  // At this level the log quotes every request to GitHub.
  LOG_LEVEL: "debug",
};

type World = Awaited<ReturnType<typeof aPlanInReview>>;

/** All that the app has posted, without Markdown's escapes. */
async function posted({ maintainer, issue, pull }: World) {
  const checks = Object.values(await maintainer.checks(pull)).map(({ output }) => output);
  const { title, body } = await maintainer.pull(pull);
  const messages = (await maintainer.commits(pull)).map(({ commit }) => commit.message);
  const comments = [await maintainer.appComments(issue), await maintainer.appComments(pull)];
  return JSON.stringify([title, body, checks, messages, comments]).replaceAll("\\", "");
}

test("commands that print all they can find show no secret in a check, a comment, a prompt or the log", async () => {
  const show = "env | sort; cat ~/kept";
  const world = await anApprovedPlan({
    ownProcess: true,
    env,
    settings: `setup:\n  - 'echo "setup had $REGISTRY_TOKEN" > ~/kept'\n`,
    model: {
      planner: writesPlan(oneTaskPlan.replace("`node test/shout.test.js`", `\`${show}; node test/shout.test.js\``)),
      implementer: ({ step }) => (step === 0 ? call("run", { command: show }) : writesFiles(solutions.T1)),
    },
  });

  const { T1 } = await world.maintainer.checks(world.pull);
  expect(T1.conclusion).toBe("success");
  expect(T1.output.summary).toContain("setup had [hidden]");
  const prompts = JSON.stringify(world.model.requests.map(({ messages }) => messages));
  expect(prompts).toContain("setup had [hidden]");

  const { OPENAI_API_KEY, WEBHOOK_SECRET, PRIVATE_KEY } = world.settings;
  const everything = [await posted(world), prompts, world.log()].join("\n");
  for (const secret of [
    serverSecret,
    registryToken,
    OPENAI_API_KEY,
    WEBHOOK_SECRET,
    PRIVATE_KEY.split("\n")[1],
    "ghs_",
  ]) {
    expect(everything).not.toContain(secret);
  }
});

test("a secret that reaches the app's own words is hidden there, but a verified file lands as it is", async () => {
  const files = { ...solutions.T1, "src/shout.js": `// ${registryToken}\n${solutions.T1["src/shout.js"]}` };
  const world = await anApprovedPlan({
    ownProcess: true,
    env,
    model: {
      planner: writesPlan(oneTaskPlan),
      implementer: () => writesFiles(files, { summary: `Built with ${registryToken}.` }),
      summariser: () => call("submit_summary", { issues: [`Rotate ${btoa(registryToken)}.`], next_steps: [] }),
    },
  });

  const text = await posted(world);
  expect(text).toContain("Built with [hidden].");
  expect(text).toContain("Rotate [hidden].");
  expect(world.log()).toContain("// [hidden]");
  expect(text + world.log()).not.toContain(registryToken);
  expect(await world.maintainer.read(world.branch, "src/shout.js")).toBe(files["src/shout.js"]);
});
