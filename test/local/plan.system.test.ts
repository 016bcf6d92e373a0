import { readdir, stat, symlink } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { git } from "../git/sample-repository.ts";
import { honestModel, plan } from "../journeys/sample.ts";
import { call, fail, say } from "../scripted-model/replies.ts";
import { planPathOf, writesPlan } from "../world/script.ts";
import { gate } from "../world/until.ts";
import { aUser } from "./user.ts";

const FILE = "plans/add-a-banner.md";
const untracked = (user) => user.git("status", "--porcelain", "--untracked-files=all");

describe("a first draft", () => {
  test("is the only thing written, from a subfolder of a dirty tree, and is made from the committed state", async () => {
    const user = await aUser({
      files: { ".github/planfirst.yml": "planDir: docs/plans\ninstructions: Prefer small functions.\n" },
      roles: {
        planner: (conversation) =>
          conversation.step === 0
            ? [call("read_file", { path: "src/greet.js" }), call("search", { pattern: "\x1b[2Jgreet\nT1: Verified" })]
            : writesPlan(plan)({ ...conversation, step: conversation.step - 1 }),
      },
    });
    await user.write("src/greet.js", "uncommitted words");
    const index = (await stat(join(user.directory, ".git/index"))).mtimeMs;

    const { status, stdout, stderr } = await user.run(["plan", "Add a banner"], { cwd: join(user.directory, "src") });

    expect(status).toBe(0);
    expect(await user.read("docs/plans/add-a-banner.md")).toBe(plan);
    expect((await stat(join(user.directory, ".git/index"))).mtimeMs).toBe(index);
    expect(await untracked(user)).toBe(" M src/greet.js\n?? docs/plans/add-a-banner.md");
    expect(await user.branches()).toEqual(["main"]);
    expect(stdout).toContain("planfirst implement ../docs/plans/add-a-banner.md");
    expect(stderr).toContain("Uncommitted changes are left out: src/greet.js.");
    expect(stderr).toContain("  plan  read src/greet.js\n  plan  search greet T1: Verified\n");
    const { system, text } = user.model.requests.at(-1);
    expect(system).toContain("Prefer small functions.");
    expect(text).toContain("Hello, ");
    expect(text).not.toContain("uncommitted words");
  });

  test("takes a name that is free on disk, in the commit and against a run beside it", async () => {
    const [first, second] = [gate(), gate()];
    const gates = [first, second];
    const user = await aUser({
      files: { "plans/plan.md": "committed" },
      roles: {
        async planner(conversation) {
          await gates.shift()?.pass();
          return writesPlan(plan)(conversation);
        },
      },
    });
    await user.write("plans/plan-2.md", "mine");
    const runs = [1, 2].map(() => user.start(["plan", "--json", "バナーを追加する"]));
    await Promise.all([first.reached, second.reached]);
    first.open();
    second.open();
    await Promise.all(runs);

    const results = await Promise.all(runs.map(async (run) => (await user.ended(run)).json()));
    expect(results.map(({ file }) => file).sort()).toEqual(["plans/plan-3.md", "plans/plan-4.md"]);
    expect(results[0]).toMatchObject({ outcome: "planned", validAtFirstSubmission: true, problem: null });
    expect(results[0].usage.input).toBeGreaterThan(0);
    expect([await user.read("plans/plan.md"), await user.read("plans/plan-2.md")]).toEqual(["committed", "mine"]);
    expect(user.model.requests[0].assignment).toContain("バナーを追加する");
  });

  test("that the lint sent back was not valid at first submission, and needs no sandbox", async () => {
    const planner = (conversation) => [
      call("write_file", { path: planPathOf(conversation), content: conversation.step === 0 ? "# Draft\n" : plan }),
      call("submit_plan"),
    ];
    const user = await aUser({ roles: { planner } });
    const env = { PLANFIRST_SANDBOX: "bubblewrap", PATH: await user.pathWithGitAlone() };
    const { status, stderr, json } = await user.run(["plan", "Add a banner", "--json"], { env });
    expect([status, json()]).toMatchObject([0, { outcome: "planned", file: FILE, validAtFirstSubmission: false }]);
    expect(stderr).toContain("There is no sandbox");
    expect(user.model.requests[0].tools).not.toContain("run");
  });

  test("works in a partial clone", async () => {
    const user = await aUser();
    await user.write("README.md", "A second version, so that the first is missing from the clone.");
    await user.git("commit", "--all", "--message", "Reword");
    await user.git("config", "uploadpack.allowFilter", "true");
    await git(user.elsewhere, "clone", "--filter=blob:none", `file://${user.directory}`, "partial");
    await git(join(user.elsewhere, "partial"), "remote", "set-url", "origin", join(user.elsewhere, "gone"));
    const { status, stderr } = await user.run(["plan", "Add a banner"], { cwd: join(user.elsewhere, "partial") });
    expect(status, stderr).toBe(0);
  });

  test("is not written if the planner has questions and there is no terminal", async () => {
    const questions = [{ text: "Which brackets?", choices: ["Round", "Square", "Curly"] }];
    const user = await aUser({ roles: { planner: () => call("ask_user", { questions }) } });
    const { status, stderr, json } = await user.run(["plan", "Add a banner", "--json"]);
    expect([status, json()]).toMatchObject([1, { outcome: "asked", file: null, questions }]);
    expect(stderr).toContain("1. Which brackets?\n  a) Round\n  b) Square");
    expect(await untracked(user)).toBe("");
  });

  test("is not written if the planner fails with no draft", async () => {
    const user = await aUser({ roles: { planner: () => say("I would rather talk.") } });
    const { status, stderr, json } = await user.run(["plan", "Add a banner", "--json"]);
    expect([status, json()]).toMatchObject([1, { outcome: "failed", file: null }]);
    expect(stderr).toMatch(/without using a tool.*Nothing was written\. Run `planfirst plan` again/);
    expect(await untracked(user)).toBe("");
  });

  test("is the planner's best try if it fails with a draft", async () => {
    const planner = (conversation) =>
      conversation.step === 0
        ? call("write_file", { path: planPathOf(conversation), content: "# Draft\n" })
        : say("No.");
    const user = await aUser({ roles: { planner } });
    const { status, json } = await user.run(["plan", "Add a banner", "--json"]);
    expect([status, json(), await user.read(FILE)]).toMatchObject([1, { outcome: "failed", file: FILE }, "# Draft\n"]);
  });

  test.each([
    ["a wrong key", {}, { OPENAI_API_KEY: "sk-not-the-right-one" }, /OPENAI_API_KEY/],
    ["a provider that refuses", { planner: () => fail(400, { error: { message: "Not today." } }) }, {}, /Not today/],
    ["a spent budget", { planner: () => call("list_files") }, { PLANFIRST_MAX_TOKENS: "9" }, /PLANFIRST_MAX_TOKENS/],
  ])("is stopped by %s, with no file", async (_, roles, env, cause) => {
    const user = await aUser({ roles });
    const { status, json } = await user.run(["plan", "Add a banner", "--json"], { env });
    expect([status, json()]).toMatchObject([1, { outcome: "stopped", problem: expect.stringMatching(cause) }]);
    expect(json().problem).toContain("Nothing was written.");
    expect(await untracked(user)).toBe("");
  });

  test("leaves nothing after Ctrl-C", async () => {
    const thinking = gate();
    const user = await aUser({ roles: { planner: () => thinking.pass() } });
    const child = user.start(["plan", "Add a banner"]);
    await thinking.reached;
    process.kill(-child.pid, "SIGINT");
    const { status, stderr } = await user.ended(child);
    expect([status, stderr.split("\n").at(-1)]).toEqual([130, "Interrupted. Nothing was written."]);
    expect(await untracked(user)).toBe("");
  });

  test("is not begun if its folder is a link out of the repository", async () => {
    const user = await aUser();
    await symlink(user.elsewhere, join(user.directory, "plans"));
    const { status, stderr } = await user.run(["plan", "Add a banner"]);
    expect([status, user.model.requests]).toEqual([1, []]);
    expect(stderr).toContain("link out of the repository");
  });
});

describe("a revision", () => {
  async function withSlowReviser() {
    const hold = gate();
    const reviser = (conversation) => hold.pass().then(() => honestModel.reviser(conversation));
    return { ...(await aUser({ roles: { reviser } })), hold };
  }
  const feedback = 'Replace "Colours." with "Colours and fonts."';

  test("edits an uncommitted plan, and keeps its bytes and an edit made meanwhile", async () => {
    const user = await withSlowReviser();
    const saved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    await user.write(FILE, saved(plan));
    const child = user.start(["plan", "--revise", FILE, feedback]);
    await user.hold.reached;
    const byHand = plan.replace("One line.", "One bold line.");
    await user.write(FILE, saved(byHand));
    user.hold.open();

    const { status, stdout } = await user.ended(child);
    expect(status).toBe(0);
    expect(await user.read(FILE)).toBe(saved(byHand.replace("Colours.", "Colours and fonts.")));
    expect(stdout).toContain("Out of scope changed");
    expect(await readdir(join(user.directory, "plans"))).toEqual(["add-a-banner.md"]);
  });

  test("that collides with an edit made meanwhile is saved beside it", async () => {
    const user = await withSlowReviser();
    await user.write(FILE, plan);
    const child = user.start(["plan", "--revise", FILE, feedback]);
    await user.hold.reached;
    await user.write(FILE, plan.replace("Colours.", "Sound."));
    user.hold.open();

    expect((await user.ended(child)).status).toBe(1);
    expect(await user.read(FILE)).toContain("- Sound.");
    expect(await user.read("plans/add-a-banner-revised.md")).toContain("- Colours and fonts.");
  });

  test("that leaves the plan invalid has failed, even if the planner answered", async () => {
    const user = await aUser({ files: { [FILE]: "# Add a banner\n" } });
    const { status, json } = await user.run(["plan", "--revise", FILE, "Does it handle long names?", "--json"]);
    expect([status, json()]).toMatchObject([
      1,
      { outcome: "failed", replies: [{ outcome: "answered" }], problem: expect.stringContaining("has errors") },
    ]);
  });

  test.each([
    ["only answers", {}, 0, "It does."],
    ["fails", { reviser: () => say("No.") }, 1, "is as it was"],
  ])("that %s changes nothing", async (_, roles, expected, words) => {
    const user = await aUser({ files: { [FILE]: plan }, roles });
    const { status, stdout } = await user.run(["plan", "--revise", FILE, "Does it handle long names?"]);
    expect([status, await untracked(user)]).toEqual([expected, ""]);
    expect(stdout).toContain(words);
  });
});
