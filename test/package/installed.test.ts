import { cp, mkdir, mkdtemp, readdir, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import * as sample from "../journeys/sample.ts";
import { byRole } from "../world/script.ts";
import { startWorld } from "../world/world.ts";

const checkout = join(import.meta.dirname, "../..");
const scratch = await mkdtemp(join(tmpdir(), "planfirst-package-"));
afterAll(() => rm(scratch, { recursive: true, force: true }));

async function tarball() {
  await execa("npm", ["pack", "--pack-destination", scratch], { cwd: checkout });
  return join(
    scratch,
    (await readdir(scratch)).find((name) => name.endsWith(".tgz")),
  );
}

async function playWholeFlow(main: string) {
  const world = await startWorld({ main, files: sample.files, script: byRole(sample.honestModel) });
  onTestFinished(world.close);
  const { maintainer } = world;
  const pull = await maintainer.awaitPull(
    await maintainer.openIssue(sample.issue.title, sample.issue.body, ["plan first"]),
  );
  await world.settled();
  await maintainer.approve(pull);
  await world.settled();
  const conclusions = new Set(Object.values(await maintainer.verdicts(pull)));
  return { conclusions: [...conclusions], draft: (await maintainer.pull(pull)).draft };
}

describe.each([
  ["tarball", tarball],
  ["git", async () => `git+${pathToFileURL(checkout)}`],
])("installed from %s", (name, source) => {
  const project = join(scratch, name);
  const inProject = execa({ cwd: project, all: true });

  beforeAll(async () => {
    await mkdir(project);
    await writeFile(join(project, "package.json"), '{ "private": true, "type": "module" }');
    await inProject("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", await source()]);
  });

  test("the command carries an issue to a ready pull request", async () => {
    const main = await realpath(join(project, "node_modules/.bin/planfirst"));
    expect(await playWholeFlow(main)).toEqual({ conclusions: ["success"], draft: false });
  });

  test("the package holds compiled code, the App's manifest and the settings' schema, and no more", async () => {
    const held = await readdir(join(project, "node_modules/planfirst"));
    expect(held.filter((entry) => entry !== "node_modules").sort()).toEqual([
      "LICENSE",
      "README.md",
      "app.yml",
      "dist",
      "package.json",
      "schema",
    ]);
  });

  test("the app function does the same in a Probot of one's own", async () => {
    const main = join(project, "own-probot.js");
    await cp(join(import.meta.dirname, "own-probot.js"), main);
    expect(await playWholeFlow(main)).toEqual({ conclusions: ["success"], draft: false });
  });

  test("the plan parser and the app function come with types", async () => {
    await cp(join(import.meta.dirname, "consumer.ts"), join(project, "consumer.ts"));
    const types = ["--typeRoots", join(checkout, "node_modules/@types"), "--types", "node", "--skipLibCheck"];
    await inProject(join(checkout, "node_modules/.bin/tsc"), [
      "consumer.ts",
      "--strict",
      "--module",
      "nodenext",
      ...types,
    ]);
    expect((await inProject(process.execPath, ["consumer.js", sample.plan])).stdout.trim()).toBe("T1,T2,T3");
  });
});
