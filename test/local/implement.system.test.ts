import { chmod, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { smallAgent } from "../acp/small-agent.ts";
import { commitFiles, git } from "../git/sample-repository.ts";
import { brokenShout, files, honestModel, oneTaskPlan, plan, solutions } from "../journeys/sample.ts";
import { bubblewrapMissing } from "../sandbox/bubblewrap-available.ts";
import { isRunning, sleeper } from "../sandbox/sleeper.ts";
import { call } from "../scripted-model/replies.ts";
import { taskOf, writesFiles } from "../world/script.ts";
import { gate, until } from "../world/until.ts";
import { aUser } from "./user.ts";

const FILE = "plans/banner.md";
const BRANCH = "planfirst/banner";
const IMPLEMENT = ["implement", FILE, "--yes", "--json"];

const subjectsOn = async (user, branch = BRANCH) =>
  (await user.git("log", "--reverse", "--format=%s", `${user.head}..${branch}`)).split("\n");
const verdicts = ({ tasks }) => tasks.map(({ id, verdict, attempts }) => `${id} ${verdict} ${attempts}`);

describe("a run that is done", () => {
  test("can be the work of an outside agent, whose steps are shown and whose tokens are counted", async () => {
    const user = await aUser();
    await user.write(FILE, oneTaskPlan);
    const { json, stderr } = await user.run(IMPLEMENT, { env: smallAgent });
    expect(verdicts(json())).toEqual(["T1 verified 1"]);
    expect(user.model.requests[0].tools).toContain("crash");
    expect(stderr).toContain("T1  write_file");
    const sent = user.model.requests.map(({ text }) => Math.ceil(text.length / 4));
    expect(json().usage.input).toBe(sent.reduce((sum, tokens) => sum + tokens));
  });

  test("commits each task to a new branch, side by side, and leaves all else as it was", async () => {
    const [t1, t2] = [gate(), gate()];
    const user = await aUser({
      roles: {
        async implementer(conversation) {
          await { T1: t1, T2: t2 }[taskOf(conversation)]?.pass();
          return honestModel.implementer(conversation);
        },
      },
    });
    await user.git("config", "user.name", "Ada Sample");
    await user.git("config", "user.email", "ada@example.com");
    await user.git("branch", BRANCH);
    await user.write(FILE, plan);
    await user.write("README.md", "staged");
    await user.git("add", "README.md");
    await user.write("src/greet.js", "broken, and not committed");
    await user.write(".git/hooks/reference-transaction", "#!/bin/sh\nexit 1\n");
    await chmod(join(user.directory, ".git/hooks/reference-transaction"), 0o755);
    const state = () =>
      Promise.all([
        user.git("--no-optional-locks", "status", "--porcelain", "--branch", "--untracked-files=all"),
        user.git("rev-parse", "main", BRANCH),
        readFile(join(user.directory, ".git/index")),
      ]);
    const before = await state();

    const child = user.start(["implement", FILE], { input: "y\n" });
    await Promise.all([t1.reached, t2.reached]);
    t1.open();
    t2.open();
    const { status, stdout, stderr } = await user.ended(child);

    expect(status, stderr).toBe(0);
    expect(await state()).toEqual(before);
    const branch = `${BRANCH}-2`;
    expect((await subjectsOn(user, branch)).sort()).toEqual([
      "Add the plan",
      "T1: Add shout",
      "T2: Add frame",
      "T3: Add banner",
    ]);
    expect(await user.git("log", "-1", "--format=%an %ce %(trailers:only,separator=)", branch)).toBe(
      "Ada Sample ada@example.com Plan-Task: T3",
    );
    expect(await user.git("show", `${branch}:src/banner.js`)).toBe(solutions.T3["src/banner.js"].trimEnd());
    expect(await user.git("fsck", "--no-dangling")).toBe("");
    expect(stderr).toMatch(
      /Verify: node test\/banner.test.js.*Go ahead\?.*T3: Writing, attempt 1 of 3.*T3: Verified in/s,
    );
    expect(stdout).toMatch(/^Done\n.*\[x\] T3: Add banner.*^Issues\n.*locale.*^Next steps\n.*P1 Try a long name/ms);
    expect(stdout).toContain(`git add -f ${FILE} && git switch ${branch}`);
  });

  test("works from a linked worktree of a shallow clone, detached and with no identity, and obeys the settings", async () => {
    const settings = "setup: echo ready > $HOME/ready\nverify: grep ready $HOME/ready\nkeepPlan: false\n";
    const user = await aUser();
    await commitFiles(user.directory, { [FILE]: oneTaskPlan, ".github/planfirst.yml": settings });
    await git(user.elsewhere, "clone", "--depth=1", `file://${user.directory}`, "shallow");
    await git(join(user.elsewhere, "shallow"), "worktree", "add", "--detach", "../linked");
    const cwd = join(user.elsewhere, "linked/plans");

    const { status, stderr, json } = await user.run(["implement", "banner.md", "--yes", "--json"], { cwd });

    expect([status, json()], stderr).toMatchObject([0, { outcome: "done", branch: BRANCH, verification: "passed" }]);
    expect(await git(cwd, "log", "--format=%an: %s", `HEAD..${BRANCH}`)).toBe(
      "planfirst: Remove the plan file\nplanfirst: T1: Add shout",
    );
    expect(json().tasks[0].commit).toBe(await git(cwd, "rev-parse", `${BRANCH}~`));
    expect(stderr).toContain("passed: grep ready $HOME/ready");
  });

  test("repairs what the last verification finds, for a plan that lies outside the repository", async () => {
    const implementer = (conversation) =>
      writesFiles(
        taskOf(conversation) === "T1"
          ? { ...solutions.T1, "src/greet.js": "export const greet = () => 1;\n" }
          : { "src/greet.js": files["src/greet.js"] },
      );
    const user = await aUser({ roles: { implementer } });
    const outside = join(user.elsewhere, "banner.md");
    await writeFile(outside, oneTaskPlan);
    expect((await user.run(["implement", outside, "--yes"])).status).toBe(0);
    expect(await subjectsOn(user)).toEqual(["T1: Add shout", "Repair what the last verification found"]);
  });

  test.skipIf(bubblewrapMissing)(
    "keeps the key and the work tree from commands, and ignores the project's .env",
    async () => {
      const look = () => call("run", { command: `env; cat .env ${user.directory}/.env; cat notes.txt` });
      const user = await aUser({
        files: { [FILE]: oneTaskPlan },
        roles: { implementer: (conversation) => (conversation.step === 0 ? look() : writesFiles(solutions.T1)) },
      });
      await commitFiles(user.directory, { "notes.txt": `committed by mistake: ${user.model.apiKey}\n` });
      await user.write(".env", "PLANFIRST_SANDBOX=none\nSHOP_PASSWORD=the-projects-own\n");

      const { status, stderr } = await user.run(IMPLEMENT, {
        env: { PLANFIRST_SANDBOX: undefined, OTHER_TOKEN: "in-the-shell" },
      });

      expect([status, stderr]).toEqual([0, expect.stringContaining("Everything runs in bubblewrap")]);
      const prompts = user.model.requests.map(({ text }) => text).join("\n");
      expect(prompts).toContain("committed by mistake: [hidden]");
      for (const secret of [user.model.apiKey, "the-projects-own", "in-the-shell"])
        expect(prompts).not.toContain(secret);
    },
  );
});

describe("a run that is not done", () => {
  test("blocks a task after three attempts, and keeps the one that does not depend on it", async () => {
    const implementer = (conversation) => writesFiles(taskOf(conversation) === "T1" ? brokenShout : solutions.T2);
    const user = await aUser({ files: { [FILE]: plan }, roles: { implementer } });
    const { status, stderr, json } = await user.run(IMPLEMENT);

    expect([status, json()]).toMatchObject([1, { outcome: "blocked", branch: BRANCH, verification: "not-run" }]);
    expect(verdicts(json())).toEqual(["T1 blocked 3", "T2 verified 1", "T3 unfinished 0"]);
    expect(await subjectsOn(user)).toEqual(["T2: Add frame"]);
    expect(stderr).toMatch(/T1 failed three times.*Attempt 3\..*'whisper' == 'HI'.*\+export const shout.*holds T2\./s);
    expect(stderr).not.toMatch(/\/plan |```|<details>/);
  });

  test("whose last verification fails on the base too is not repaired", async () => {
    const user = await aUser({ files: { [FILE]: oneTaskPlan, "test/greet.test.js": "process.exit(3);\n" } });
    const { status, json } = await user.run(IMPLEMENT);
    expect([status, json()]).toMatchObject([1, { outcome: "blocked", branch: BRANCH, verification: "failed" }]);
    expect(json().problem).toContain("(exit code 3) failed, and fails on the base too");
    expect(user.model.requests.map(taskOf).filter(Boolean)).toEqual(["T1"]);
  });

  test("that shows little says so, in the words of the checks on GitHub", async () => {
    const idle = {
      "src/shout.js": "// Later.\n",
      "test/shout.test.js": 'import assert from "node:assert";\n\nassert.ok(true);\n',
    };
    const user = await aUser({ files: { [FILE]: oneTaskPlan }, roles: { implementer: () => writesFiles(idle) } });
    const { stdout } = await user.run(IMPLEMENT.filter((word) => word !== "--json"));
    expect(stdout).toContain("Probes: None for T1: no code changed that a probe could alter.");
    expect(stdout).toContain("Not looked at: the manual checks; behaviour that no test covers.");
  });

  test("that weakened a test keeps the commit, and says so", async () => {
    const weakened = { ...solutions.T1, "test/greet.test.js": "// Nothing to see.\n" };
    const user = await aUser({ files: { [FILE]: oneTaskPlan }, roles: { implementer: () => writesFiles(weakened) } });
    const { status, json } = await user.run(IMPLEMENT);
    expect([status, json().outcome, verdicts(json())]).toEqual([1, "blocked", ["T1 weakened 1"]]);
    expect(json().problem).toContain("they may not prove it");
  });

  test.each([
    ["a wrong key", {}, { OPENAI_API_KEY: "sk-not-the-right-one" }, /OPENAI_API_KEY/],
    [
      "a setup that fails",
      { ".github/planfirst.yml": "setup: echo No such package; exit 7\n" },
      {},
      /\n {4}No such package/,
    ],
  ])("for %s spends no attempt, and makes no branch", async (_, more, env, cause) => {
    const user = await aUser({ files: more });
    await user.write(FILE, oneTaskPlan);
    const { status, stderr, json } = await user.run(IMPLEMENT, { env });
    expect([status, json().outcome, verdicts(json())]).toEqual([1, "stopped", ["T1 unfinished 0"]]);
    expect(stderr).toMatch(cause);
    expect(await user.branches()).toEqual(["main"]);
  });

  test("after Ctrl-C keeps what was verified, and no process", async () => {
    const command = sleeper();
    const implementer = (conversation) =>
      taskOf(conversation) === "T1" ? writesFiles(solutions.T1) : call("run", { command });
    const twoInARow = plan.replace("- Verify: `node test/frame", "- Depends on: T1\n$&");
    const user = await aUser({ files: { [FILE]: twoInARow }, roles: { implementer } });
    const child = user.start(["implement", FILE, "--yes"]);
    await until("the command runs", () => isRunning(command));
    process.kill(-child.pid, "SIGINT");

    const { status, stdout } = await user.ended(child);
    expect([status, await isRunning(command), await subjectsOn(user)]).toEqual([130, false, ["T1: Add shout"]]);
    expect(stdout).toMatch(/^Interrupted\..*T2: Add frame\. Not built.*The branch planfirst\/banner holds T1\./s);
  });
});

describe("nothing runs", () => {
  test.each([
    ["no answer", oneTaskPlan, "", /--yes/],
    ["any answer but yes", oneTaskPlan, "yesterday\n", /Nothing was run/],
    [
      "an invalid plan, whose warnings are not listed as errors",
      oneTaskPlan.replace("- Estimate: 20 lines\n", "").replace(/^# .*/, `# ${"Long ".repeat(20)}title`),
      "y\n",
      /has errors.*\n {2}Line \d+: .*Estimate.*$/,
    ],
  ])("on %s", async (_, text, input, words) => {
    const user = await aUser({ files: { [FILE]: text } });
    const { status, stderr } = await user.run(["implement", FILE], { input });
    expect([status, user.model.requests, await user.branches()]).toEqual([1, [], ["main"]]);
    expect(stderr).toMatch(words);
  });

  test("without a sandbox", async () => {
    const user = await aUser({ files: { [FILE]: oneTaskPlan } });
    const env = { PLANFIRST_SANDBOX: "bubblewrap", PATH: await user.pathWithGitAlone() };
    const { status, json } = await user.run(IMPLEMENT, { env });
    expect([status, json().outcome, user.model.requests]).toEqual([1, "stopped", []]);
    expect(json().problem).toMatch(/^There is no sandbox.*bubblewrap/);
  });
});

test("a repository that names its own image needs no default image", async () => {
  const user = await aUser({ files: { [FILE]: oneTaskPlan, ".github/planfirst.yml": "image: python:3.13\n" } });
  const bin = await user.pathWithGitAlone();
  const podmanWithoutImages = `#!/bin/sh
case $1 in
  info) echo '{"host": {"security": {"rootless": true}}}' ;;
  image) echo 'no such image' >&2; exit 125 ;;
esac`;
  await writeFile(join(bin, "podman"), podmanWithoutImages, { mode: 0o755 });
  const env = { PLANFIRST_SANDBOX: "container", PLANFIRST_CONTAINER_ENGINE: "podman", PATH: bin };

  const { stderr } = await user.run(["implement", FILE], { env, input: "n\n" });
  expect(stderr).toMatch(/Everything runs in podman.*Go ahead\?/s);
});

describe("a second run", () => {
  /** T1 fails unless the hint says how to mend it. */
  const needsHint = (conversation) => {
    const fails = taskOf(conversation) === "T1" && !conversation.assignment.includes("Use toUpperCase");
    return writesFiles(fails ? brokenShout : solutions[taskOf(conversation)]);
  };
  const tasksAsked = (user) =>
    user.model.requests.flatMap((request) => (request.step === 0 && taskOf(request)) || []).sort();

  async function blockedAtT1() {
    const user = await aUser({ roles: { implementer: needsHint } });
    await user.write(FILE, plan);
    const first = await user.run(IMPLEMENT);
    expect(verdicts(first.json())).toEqual(["T1 blocked 3", "T2 verified 1", "T3 unfinished 0"]);
    user.model.requests.length = 0;
    return { ...user, first };
  }

  test("calls no model for a blocked task until it is retried, and builds no verified task again", async () => {
    const user = await blockedAtT1();
    expect(user.first.stderr).toContain(`planfirst implement ${FILE} --retry T1 --hint "<hint>"`);
    expect([(await user.run(IMPLEMENT)).status, user.model.requests]).toEqual([1, []]);

    const { status, json } = await user.run([...IMPLEMENT, "--retry", "t1", "--hint", "Use toUpperCase"]);
    expect([status, json().branch, tasksAsked(user)]).toEqual([0, BRANCH, ["T1", "T3"]]);
    expect(await subjectsOn(user)).toEqual(["Add the plan", "T2: Add frame", "T1: Add shout", "T3: Add banner"]);
    expect((await readdir(join(user.directory, ".git/planfirst"))).filter((name) => !name.endsWith(".lock"))).toEqual(
      [],
    );
  });

  test("skips a task and those that depend on it", async () => {
    const user = await blockedAtT1();
    const { status, stdout } = await user.run(["implement", FILE, "--yes", "--skip", "T1", "--reason", "Not now."]);
    expect([status, tasksAsked(user)]).toEqual([0, []]);
    expect(stdout).toMatch(/T1: Add shout: not done; skipped by the maintainer\. Not now\..*T3: .*it needs T1/s);
  });

  test("builds only what a change of the plan affects", async () => {
    const user = await blockedAtT1();
    await user.write(FILE, plan.replace("Turn text into capitals.", "Use toUpperCase."));
    expect([(await user.run(IMPLEMENT)).status, tasksAsked(user)]).toEqual([0, ["T1", "T3"]]);
    expect(await user.git("show", `${BRANCH}:${FILE}`)).toContain("Use toUpperCase.");
  });

  test("verifies a fix made by hand on the branch, and leaves that checked-out branch alone", async () => {
    const user = await blockedAtT1();
    await user.git("add", "-f", FILE);
    await user.git("switch", BRANCH);
    await commitFiles(user.directory, solutions.T1);
    const fix = await user.git("rev-parse", "HEAD");

    const { status, json } = await user.run([...IMPLEMENT, "--retry", "T1"]);
    expect([status, json().branch, json().tasks[0].commit, tasksAsked(user)]).toEqual([0, `${BRANCH}-2`, fix, ["T3"]]);
    expect(await user.git("rev-parse", BRANCH)).toBe(fix);
  });

  test("makes no copy of a checked-out branch while nothing lands", async () => {
    const user = await blockedAtT1();
    await user.git("worktree", "add", join(user.elsewhere, "tree"), BRANCH);
    const head = await user.git("rev-parse", BRANCH);
    expect((await user.run(IMPLEMENT)).json().branch).toBe(BRANCH);
    const { status, json } = await user.run([...IMPLEMENT, "--retry", "T1", "--hint", "Use toUpperCase"]);
    expect([status, json().branch, await user.git("rev-parse", BRANCH)]).toEqual([0, `${BRANCH}-2`, head]);
  });

  test("says that commits made elsewhere are not part of the run", async () => {
    const user = await blockedAtT1();
    await commitFiles(user.directory, { "NOTES.md": "Later." });
    expect((await user.run(IMPLEMENT)).stderr).toContain(
      `is not part of that run. To have it, merge it into ${BRANCH}`,
    );
  });

  test("keeps verified tasks in a partial clone", async () => {
    const user = await aUser({ files: { [FILE]: plan }, roles: { implementer: needsHint } });
    await user.git("config", "uploadpack.allowFilter", "true");
    await git(user.elsewhere, "clone", "--filter=blob:none", `file://${user.directory}`, "partial");
    const cwd = join(user.elsewhere, "partial");
    const retry = [...IMPLEMENT, "--retry", "T1", "--hint", "Use toUpperCase"];
    await user.run(IMPLEMENT, { cwd });
    await writeFile(join(cwd, FILE), `${plan}\n`);
    await user.run(IMPLEMENT, { cwd });
    user.model.requests.length = 0;
    expect([(await user.run(retry, { cwd })).status, tasksAsked(user)]).toEqual([0, ["T1", "T3"]]);
  });

  test("gives a hint to a task that a fault held up", async () => {
    const user = await aUser({ files: { [FILE]: oneTaskPlan }, roles: { implementer: needsHint } });
    await user.run(IMPLEMENT, { env: { OPENAI_API_KEY: "sk-not-the-right-one" } });
    const { json } = await user.run([...IMPLEMENT, "--retry", "T1", "--hint", "Use toUpperCase"]);
    expect(verdicts(json())).toEqual(["T1 verified 1"]);
  });

  test("names its state, and the way out, if that is damaged", async () => {
    const user = await blockedAtT1();
    const [name] = await readdir(join(user.directory, ".git/planfirst"));
    await user.write(`.git/planfirst/${name}/branch.json`, "{}");
    const { status, stderr } = await user.run(IMPLEMENT);
    expect([status, stderr]).toEqual([1, expect.stringContaining(`${name} cannot be used (branch.json is damaged)`)]);
  });

  test("accepts weaker tests, and with --restart begins again", async () => {
    const weakened = { ...solutions.T1, "test/greet.test.js": "// Nothing to see.\n" };
    const user = await aUser({ files: { [FILE]: oneTaskPlan }, roles: { implementer: () => writesFiles(weakened) } });
    await user.run(IMPLEMENT);
    expect((await user.run([...IMPLEMENT, "--restart"])).json()).toMatchObject({ branch: `${BRANCH}-2` });

    const { status, json } = await user.run([...IMPLEMENT, "--accept", "T1"]);
    expect([status, verdicts(json()), tasksAsked(user)]).toEqual([0, ["T1 verified 1"], ["T1", "T1"]]);
  });

  test("goes on after a fault, with a plan that no branch holds yet", async () => {
    const user = await aUser();
    await user.write(FILE, oneTaskPlan);
    expect((await user.run(IMPLEMENT, { env: { OPENAI_API_KEY: "sk-not-the-right-one" } })).status).toBe(1);
    const { status, stderr } = await user.run(IMPLEMENT);
    expect([status, stderr]).toEqual([0, expect.stringContaining("Going on with the run")]);
    expect(await subjectsOn(user)).toEqual(["Add the plan", "T1: Add shout"]);
  });

  test.each(["SIGINT", "SIGKILL"])("goes on after %s", async (signal) => {
    const held = gate();
    const implementer = async (conversation) => {
      if (taskOf(conversation) === "T3") await held.pass();
      return honestModel.implementer(conversation);
    };
    const user = await aUser({ files: { [FILE]: plan }, roles: { implementer } });
    const child = user.start(IMPLEMENT, { env: { TMPDIR: user.elsewhere } });
    await held.reached;
    process.kill(-child.pid, signal);
    await child;
    held.open();
    expect([(await user.run(IMPLEMENT)).status, tasksAsked(user)]).toEqual([0, ["T1", "T2", "T3", "T3"]]);
  });

  test.each([
    [["--skip", "T1,T9"], '--skip names "T9", but the plan has T1 and Verification.'],
    [["--hint", "Try harder"], "--hint needs --retry"],
  ])("with %j is a wrong call, and runs nothing", async (flags, words) => {
    const user = await aUser({ files: { [FILE]: oneTaskPlan } });
    const { status, stderr } = await user.run([...IMPLEMENT, ...flags]);
    expect([status, stderr, user.model.requests]).toEqual([2, expect.stringContaining(words), []]);
  });
});
