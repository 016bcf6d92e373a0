import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { plan } from "../journeys/sample.ts";
import { aUser } from "./user.ts";

test.each([
  [["plan", " \u200B"], "The request is empty"],
  [["plan", "--revise", "plans/none.md", "Shorter"], "Cannot read plans/none.md: there is no such file."],
  [["implement", "src"], "Cannot read src: it is a directory."],
])("%j is a wrong call", async (args, words) => {
  const user = await aUser();
  const { status, stderr, json } = await user.run([...args, "--json"]);
  expect([status, json()]).toMatchObject([2, { outcome: "stopped", problem: stderr }]);
  expect(stderr).toContain(words);
});

test("a folder that is no work tree is a wrong call", async () => {
  const user = await aUser();
  const { status, stderr } = await user.run(["plan", "Add a banner"], { cwd: user.elsewhere });
  expect([status, stderr]).toEqual([2, expect.stringContaining("in a git repository's work tree")]);
});

test("a branch with no commit is a wrong call", async () => {
  const user = await aUser();
  await user.git("switch", "--orphan", "empty");
  const { status, stderr } = await user.run(["plan", "Add a banner"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("no commit yet")]);
});

test("a plan outside the repository is not revised", async () => {
  const user = await aUser();
  await writeFile(join(user.elsewhere, "plan.md"), plan);
  const { status, stderr } = await user.run(["plan", "--revise", join(user.elsewhere, "plan.md"), "Shorter"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("is not in this repository")]);
});

test("a key in the project's .env is not spent, and the message says so", async () => {
  const user = await aUser();
  await user.write(".env", `OPENAI_API_KEY=${user.model.apiKey}\n`);
  const { status, stderr } = await user.run(["plan", "Add a banner"], { env: { OPENAI_API_KEY: undefined } });
  expect([status, user.model.requests]).toEqual([2, []]);
  expect(stderr).toMatch(/OPENAI_API_KEY is not set.*\.env .* is not read/s);
});

test("a problem in the repository's settings blocks, with its line", async () => {
  const user = await aUser({ files: { ".github/planfirst.yml": "keepPlan: true\nplanDir: ../out\n" } });
  const { status, stderr } = await user.run(["plan", "Add a banner"]);
  expect([status, stderr, user.model.requests]).toEqual([1, expect.stringContaining("Line 2: "), []]);
});
