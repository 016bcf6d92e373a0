import { expect, test } from "vitest";
import { aPlanInReview, aWorld } from "./journey.ts";

const settings = "requiredCheck: true\n";

/** A pull request that is not a run's, from a new branch at `sha`. With `files`, it has a commit of its own. */
async function openPull({ maintainer, settled }, name: string, sha: string, files?: Record<string, string>) {
  const { git, pulls } = maintainer.octokit.rest;
  await git.createRef({ ...maintainer.at, ref: `refs/heads/${name}`, sha });
  if (files) await maintainer.push(name, files);
  const { data } = await pulls.create({ ...maintainer.at, head: name, base: "main", title: "By hand" });
  await settled();
  return data.number;
}

test("other pull requests and merge groups pass the check, but only where the repository asks for that", async () => {
  const world = await aWorld();
  const { github, maintainer, model, settled } = world;
  const base = await maintainer.push("main", { "NEWS.md": "News.\n" });

  const pull = await openPull(world, "typo", base, { "README.md": "# Greeter\n" });
  expect(await maintainer.verdicts(pull)).toEqual({});

  await maintainer.push("main", { ".github/planfirst.yml": settings });
  await maintainer.push("typo", { "README.md": "# The greeter\n" });
  const group = await github.enqueue(pull, "maintainer");
  await settled();

  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "success" });
  expect((await maintainer.checksOn(group)).planfirst.conclusion).toBe("success");
  expect(model.requests).toEqual([]);
});

test("a plan branch's commit never has the free pass, whichever branch had it first", async () => {
  const world = await aPlanInReview({ settings });
  const { github, maintainer, pull, branch, settled } = world;
  const moveBranch = (sha) => maintainer.octokit.rest.git.updateRef({ ...maintainer.at, ref: `heads/${branch}`, sha });

  await openPull(world, "copy", (await maintainer.pull(pull)).head.sha);
  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "action_required" });

  const passed = await maintainer.push("copy", { "src/early.js": "export {};\n" });
  await settled();
  await moveBranch(passed);
  await settled();
  expect(await maintainer.verdicts(pull)).toEqual({ planfirst: "action_required" });

  // The push to the plan branch is never delivered, so the run has not seen this commit when its copy is.
  github.holdDeliveries();
  const unseen = await maintainer.push(branch, { "src/later.js": "export {};\n" });
  await github.releaseDeliveries({ drop: true });
  await openPull(world, "second-copy", unseen);
  expect(await maintainer.verdicts(pull)).toEqual({});
});
