import { expect, test } from "vitest";
import { git } from "../git/sample-repository.ts";
import { writesPlan } from "../world/script.ts";
import { until } from "../world/until.ts";
import { aPlanInReview, aWorld } from "./journey.ts";
import { oneTaskPlan, plan, issue as sample } from "./sample.ts";

test("commands that already fail on the base, and programs that are missing, are known before approval", async () => {
  const { maintainer, pull } = await aPlanInReview({
    files: { "src/greet.js": 'export const greet = () => "Bye";\n' },
    settings: "verify:\n  - no-such-runner tests\n",
  });

  const status = await maintainer.status(pull);
  expect(status).toMatch(/`node test\/greet.test.js` already fails on `main` at \w{7}: exit code 1/);
  expect(status).toContain("`no-such-runner` is not installed");
  expect(status).toContain("'Bye' == 'Hello, Ada'");
  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "action_required" });
  expect(await maintainer.messages(pull)).toEqual([]);
});

test("a setup that fails is shown with its output, and mending the settings tries it again", async () => {
  const { maintainer, pull, settled } = await aPlanInReview({ settings: "setup: echo no lock file; exit 3\n" });
  expect(await maintainer.status(pull)).toMatch(/setup failed.*no lock file/s);

  await maintainer.push("main", { ".github/planfirst.yml": "setup: touch installed\nverify: test -f installed\n" });
  await settled();
  expect(await maintainer.status(pull)).toMatch(
    /Preflight passed .*`node test\/greet.test.js` and `test -f installed`/,
  );
});

test("a slow preflight delays neither the pull request nor its revision", async () => {
  const { maintainer, settled } = await aWorld({ settings: "verify: sleep 600 && node test/greet.test.js\n" });
  const pull = await maintainer.awaitPull(await maintainer.openIssue(sample.title, sample.body, ["plan first"]));
  await settled({ despiteJobs: true });
  expect(await maintainer.status(pull)).toMatch(/^### Waiting for review.*Preflight is trying/s);

  await maintainer.comment(pull, { on: "Colours.", body: 'Replace "Colours." with "Fonts."' });
  await until("the plan is revised", async () => (await maintainer.commits(pull)).length === 2);
  expect((await maintainer.plan(pull)).text).toBe(plan.replace("Colours.", "Fonts."));
});

test("the status warns of planned files that changed on the base, or that another open plan touches", async () => {
  const edits = oneTaskPlan.replace("- Estimate", "- Edit: `src/greet.js`\n- Estimate");
  const { maintainer, pull, settled } = await aPlanInReview({
    model: { planner: (each) => writesPlan(each.assignment.includes("Add colours") ? plan : edits)(each) },
  });
  await maintainer.push("main", { "README.md": "# Moved on\n" });
  await settled();
  expect(await maintainer.status(pull)).not.toContain("Before you approve");

  await maintainer.push("main", { "src/greet.js": 'export const greet = (name) => "Hello, " + name.trim();\n' });
  const other = await maintainer.awaitPull(await maintainer.openIssue("Add colours", "Red.", ["plan first"]));
  await settled();
  expect(await maintainer.status(pull)).toContain("- `src/greet.js` changed on `main`");
  expect(await maintainer.status(pull)).toContain(
    `#${other} also touches \`src/shout.js\` and \`test/shout.test.js\`.`,
  );
  expect(await maintainer.status(other)).toContain(`#${pull} also touches`);

  await maintainer.say(other, "/plan quit");
  await settled();
  expect(await maintainer.status(pull)).not.toContain("also touches");
});

test("the status warns of planned files that the app may not push", async () => {
  const files = [".github/workflows/ci.yml", "vendor/lib/index.js", "art/logo.psd"];
  const lines = files.map((path) => `- Create: \`${path}\`\n`).join("");
  const { maintainer, pull } = await aPlanInReview({
    files: {
      ".gitmodules": '[submodule "lib"]\n\tpath = vendor/lib\n\turl = ../lib.git\n',
      "art/.gitattributes": "*.psd filter=lfs diff=lfs merge=lfs -text\n",
    },
    settings: "image: python:3.13",
    async prepare(directory) {
      await git(directory, "update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},vendor/lib`);
      await git(directory, "commit", "--quiet", "--message", "Add a submodule");
    },
    model: { planner: writesPlan(oneTaskPlan.replace("- Estimate", `${lines}- Estimate`)) },
  });

  const status = await maintainer.status(pull);
  expect(status).toContain("T1 changes `.github/workflows/ci.yml`, and the app may not push workflows.");
  expect(status).toContain("`vendor/lib/index.js` lies in a submodule");
  expect(status).toContain("`art/logo.psd` is stored with Git LFS");
  expect(status).toContain("Setup went on without `git");
  expect(status).toContain("is not used: this server has no container sandbox");
});

test("the owners of the planned files are asked to review, even beside a name that GitHub refuses", async () => {
  const { maintainer, pull } = await aPlanInReview({
    files: { ".github/CODEOWNERS": "/src/ @reviewer @nobody\n*.test.js @example-org/maintainers\n*.md @outsider\n" },
  });

  const { requested_reviewers, requested_teams } = await maintainer.pull(pull);
  expect(requested_reviewers.map(({ login }) => login).sort()).toEqual(["maintainer", "reviewer"]);
  expect(requested_teams.map(({ slug }) => slug)).toEqual(["maintainers"]);
});
