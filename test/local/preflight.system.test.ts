import { expect, test } from "vitest";
import { aUser } from "./user.ts";

const withTest = (test: string) => ({ "package.json": JSON.stringify({ type: "module", scripts: { test } }) });
const noModel = { env: { OPENAI_API_KEY: "" } };

test("preflight runs the setup and the tests that it finds, with no model", async () => {
  const files = { ...withTest("test -f built"), ".github/planfirst.yml": "setup: touch built\n" };
  const user = await aUser({ files });
  const { status, json } = await user.run(["preflight", "--json"], noModel);
  expect([status, json()]).toMatchObject([
    0,
    { outcome: "passed", setup: { source: "setup", commands: ["touch built"] }, tests: ["npm test"], problem: null },
  ]);
  expect(await user.git("status", "--porcelain")).toBe("");
});

test.each([
  ["a missing program", withTest("no-such-runner"), /`no-such-runner` is not installed\. Install it with/],
  ["failing tests", withTest("echo 1 is not 2; exit 3"), /1 is not 2.*npm test failed: exit code 3/s],
  ["a failing setup", { ".github/planfirst.yml": "setup: echo offline; exit 1\n" }, /offline.*setup failed/s],
  ["no tests", { "package.json": "{}" }, /No test command was found/],
])("preflight names %s", async (_, files, message) => {
  const { status, stdout } = await (await aUser({ files })).run(["preflight"], noModel);
  expect([status, stdout]).toEqual([1, expect.stringMatching(message)]);
});
