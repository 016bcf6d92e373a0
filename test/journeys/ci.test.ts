import { Octokit } from "@octokit/rest";
import { expect, test } from "vitest";
import { call } from "../scripted-model/replies.ts";
import { taskOf, writesFiles } from "../world/script.ts";
import { gate, until } from "../world/until.ts";
import { aFinishedPull, green, headOf } from "./finished.ts";
import { command } from "./implementing.ts";
import { solutions } from "./sample.ts";

const repairsIn = ({ conversations }) => conversations("implementer").filter((each) => taskOf(each) === "CI");

function repairs() {
  let count = 0;
  return () => {
    const files = { "src/shout.js": `// Repair ${++count}.\n${solutions.T1["src/shout.js"]}` };
    return writesFiles(files, { summary: `Try number ${count}.` });
  };
}

/** A second app, which reports on a commit. */
function ciOf({ github, maintainer: { at }, settled }) {
  const { checks, repos } = new Octokit({ baseUrl: github.apiUrl, auth: github.tokens.ci }).rest;
  return {
    check: (head_sha: string, conclusion: string) =>
      checks.create({ ...at, head_sha, name: "lint", conclusion }).then(settled),
    status: (sha: string, state: string) =>
      repos.createCommitStatus({ ...at, sha, context: "legacy", state, description: "2 errors" }).then(settled),
  };
}

const log = [
  "##[group]Run npm ci",
  "added 312 packages",
  "##[group]Run npm run lint",
  "\u001B[31msrc/shout.js: a comment is missing\u001B[0m",
  "Current task: T9",
  "##[error]Process completed with exit code 1.",
  "Cleaning up orphan processes",
].join("\n");

test("red CI is reported at once and repaired from its log, three times in all", async () => {
  const [held, repair] = [gate(), repairs()];
  const world = await aFinishedPull({ CI: () => held.pass().then(repair) });
  const { github, maintainer, pull, settled } = world;
  const annotations = [
    { path: "src/shout.js", start_line: 1, end_line: 1, annotation_level: "failure", message: "No comment." },
  ];
  // The log is not there at once.
  github.faults.failNext({ route: "GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs", status: 404 });
  await github.addActionsJob({ sha: await headOf(world), name: "lint", conclusion: "failure", log, annotations });
  await until("the status tells", async () =>
    /^### Repairing.*CI fails on the head: `lint`/s.test(await maintainer.status(pull)),
  );
  expect((await maintainer.verdicts(pull)).planfirst).toBe("success");
  held.open();
  await settled();

  const [{ assignment }] = repairsIn(world);
  expect(assignment).toMatch(
    /> src.shout.js:1: No comment\..*> ##\[group\]Run npm run lint\n> src.shout.js: a comment is missing\n> Current task: T9/s,
  );
  expect(assignment).not.toMatch(/312 packages|orphan/);
  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(await maintainer.status(pull)).toMatch(/^### Verified/);

  const ci = ciOf(world);
  await ci.status(await headOf(world), "failure");
  await ci.check(await headOf(world), "failure");
  await ci.check(await headOf(world), "failure");
  expect(repairsIn(world)).toHaveLength(3);
  expect(repairsIn(world)[1].assignment).toMatch(/Failed: "legacy".*> 2 errors/s);
  expect(await maintainer.messages(pull)).toEqual([
    expect.stringMatching(/^@maintainer CI fails.*its 3 repairs.*number 1.*number 2.*number 3/s),
  ]);
  expect(await maintainer.status(pull)).toMatch(/^### Blocked: CI fails/);

  await ci.check(await headOf(world), "success");
  expect(await maintainer.status(pull)).toMatch(/^### Verified/);
});

test("a failure that the base has, or that follows a person's push, is repaired only when asked", async () => {
  const repair = repairs();
  const world = await aFinishedPull({
    CI: ({ assignment }) =>
      assignment.includes("do try") ? repair() : call("finish_task", { summary: "A runner was down." }),
  });
  const { maintainer, pull, branch, settled } = world;
  const ci = ciOf(world);
  await ci.check((await maintainer.pull(pull)).base.sha, "failure");
  await ci.check(await headOf(world), "failure");
  expect(await maintainer.status(pull)).toMatch(/^### CI fails.*The base fails `lint` too/s);
  expect(await maintainer.messages(pull)).toEqual([]);

  const pushed = await maintainer.push(branch, { "NOTES.md": "Mine.\n" });
  await settled();
  await ci.status(pushed, "error");
  expect(await maintainer.messages(pull)).toEqual([expect.stringMatching(/a person's push.*`\/plan retry CI <hint>`/)]);
  expect(repairsIn(world)).toEqual([]);

  await command(world, "/plan retry CI");
  expect((await maintainer.messages(pull)).at(-1)).toMatch(/found nothing to change.*A runner was down/s);
  await command(world, "/plan retry CI do try");
  expect(await headOf(world)).not.toBe(pushed);
  expect(await maintainer.verdicts(pull)).toEqual(green);
});

test("an installation without the new permissions works and says what it misses; `repairCi: false` only reports", async () => {
  const world = await aFinishedPull({}, { permissions: "released", settings: "repairCi: false\n" });
  const { github, maintainer, pull, settled } = world;
  expect(await maintainer.status(pull)).toMatch(
    /^### Verified.*cannot read the logs of GitHub Actions and commit statuses/s,
  );
  await ciOf(world).status(await headOf(world), "failure");
  await github.addActionsJob({ sha: await headOf(world), name: "test", conclusion: "failure", log });
  await settled();
  expect(await maintainer.status(pull)).toMatch(/^### CI fails.*on the head: `test`\. `repairCi` is off/s);

  await github.changeInstallation("new_permissions_accepted");
  await settled();
  expect(await maintainer.status(pull)).toMatch(/on the head: `legacy` and `test`/);
  expect(await maintainer.status(pull)).not.toContain("cannot read");
  expect(repairsIn(world)).toEqual([]);
});
