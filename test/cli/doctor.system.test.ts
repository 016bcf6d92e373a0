import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { expect, inject, onTestFinished, test } from "vitest";
import { serveDocs } from "../acp/docs-server.ts";
import { smallAgent } from "../acp/small-agent.ts";
import { aWorld } from "../journeys/journey.ts";
import { call, say } from "../scripted-model/replies.ts";
import { startScriptedModel } from "../scripted-model/server.ts";
import { aFolder, aGitHub, aRepository, commitFiles } from "../stand-in/fixture.ts";
import { serveOnLoopback } from "../world/loopback.ts";
import { gate, until } from "../world/until.ts";
import { hangingGit } from "./hanging-git.ts";

const echo = () => call("echo", { text: "ready" });

function start(cwd: string, env: object, args: string[]) {
  return execa(process.execPath, [inject("planfirst"), "doctor", ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: process.env.HOME, PLANFIRST_SANDBOX: "none", ...env },
    extendEnv: false,
    reject: false,
  });
}

/** The report, and for each check its findings as lines of text. */
async function doctor(env: object, ...args: string[]) {
  const cwd = await aFolder();
  const { exitCode, stdout, stderr } = await start(cwd, env, ["--json", "--timeout", "100", ...args]);
  expect(stderr).toBe("");
  expect(await readdir(cwd)).toEqual([]);
  const { ok, checks } = JSON.parse(stdout);
  expect(exitCode).toBe(ok ? 0 : 1);
  const about = (wanted: string) =>
    checks
      .filter(({ name }) => name === wanted)
      .map(({ status, message, fix = "" }) => `${status}: ${message} ${fix}`)
      .join("\n");
  const namesOf = (wanted: string) => [
    ...new Set(checks.filter(({ status }) => status === wanted).map(({ name }) => name)),
  ];
  return { stdout, about, failed: namesOf("failed"), skipped: namesOf("skipped") };
}

async function aGitHubWith(settings: string) {
  const from = await aRepository();
  await commitFiles(from, { ".github/planfirst.yml": settings });
  return aGitHub(from);
}

test("beside a working server everything passes, and nothing of the server's or on GitHub changes", async () => {
  const world = await aWorld({ settings: "setup: test -f README.md", model: { helper: echo } });
  await world.github.install();
  await world.settled();
  await until("the server's canary has cleaned up", () => /Commands run in|SANDBOX is none/.test(world.log()));
  const dataDir = world.settings.PLANFIRST_DATA_DIR;
  const [files, writes] = [await readdir(dataDir, { recursive: true }), world.writes()];

  const report = await doctor(world.settings, "--repo", world.github.repo);

  expect(report, report.stdout).toMatchObject({ failed: [], skipped: [] });
  expect(report.about("store")).toContain("ok: SQLite is up to date");
  expect(report.about("setup")).toContain("ok: Ran on a clean checkout: test -f README.md");
  expect(world.model.requests).toHaveLength(1);
  expect(await readdir(dataDir, { recursive: true })).toEqual(files);
  expect(world.writes()).toEqual(writes);
});

test("it tries the configured agent on one edit, and the operator's MCP servers", async () => {
  let edit = call("write_file", { path: "greeting.txt", content: "Hello\n" });
  const model = await startScriptedModel(({ tools, step }) =>
    tools.includes("echo") ? echo() : step === 0 ? edit : say("Done."),
  );
  const { close, ...docs } = await serveDocs();
  onTestFinished(() => Promise.all([model.close(), close()]));
  const env = { ...smallAgent, OPENAI_API_KEY: model.apiKey, OPENAI_BASE_URL: model.baseUrl };

  const report = await doctor({
    ...env,
    PLANFIRST_MCP_SERVERS: JSON.stringify({ docs: { ...docs, planner: ["search", "serach"] } }),
  });
  expect(report.about("agent")).toMatch(/^ok: acp over ACP made a small edit/);
  expect(report.about("mcp")).toMatch(/^ok: The planner gets docs__search\..*\nfailed: .* has no tool named serach/);

  edit = call("run", { command: "true" });
  expect((await doctor(env)).about("agent")).toMatch(/^failed: .* without making the edit/);
  const missing = await doctor({ ...env, PLANFIRST_AGENT_COMMAND: "no-such-agent" });
  expect(missing.about("agent")).toMatch(/^failed: .* is not installed.*command not found/);
});

test("with no key it contacts nothing, checks the machine, and says what each skipped check needs", async () => {
  let requests = 0;
  const url = await serveOnLoopback((_, response) => response.end(String(++requests)));

  const report = await doctor({ GITHUB_API_URL: url, OPENAI_BASE_URL: url, APP_ID: "1" }, "--repo", "a/b");

  expect(requests).toBe(0);
  expect(report.failed).toEqual(["settings"]);
  expect(report.about("git")).toMatch(/^ok/);
  expect(report.about("credentials")).toContain("skipped: This needs a valid PRIVATE_KEY.");
  expect(report.about("model")).toContain("skipped: This needs a valid OPENAI_API_KEY.");
});

test("one fault hides no other, and each configured model is tried", async () => {
  const { standIn } = await aGitHubWith("approvals: 1\nkeepPlan: perhaps\n");
  standIn.faults.rejectRefUpdates = true;
  const model = await startScriptedModel(echo);
  onTestFinished(model.close);
  const models = { OPENAI_BASE_URL: model.baseUrl, OPENAI_API_KEY: model.apiKey, PLANFIRST_PLANNER_MODEL: "thinker" };

  const report = await doctor({ ...standIn.env, ...models, WEBHOOK_SECRET: "", PORT: "x" }, "--repo", standIn.repo);

  expect(report.failed).toEqual(["settings", "settings-file", "branch-rules"]);
  expect(report.about("settings")).toMatch(/WEBHOOK_SECRET.*\n.*PORT/);
  expect(report.about("settings-file")).toContain(".github/planfirst.yml:2: ");
  expect(report.about("branch-rules")).toContain('"People only" forbids creating a branch such as planfirst/1-example');
  expect(report.about("model")).toMatch(/^ok: thinker .*\nok: /);
});

test("a failing setup is quoted, with no secret in any finding", async () => {
  const { standIn } = await aGitHubWith('setup:\n  - echo "no luck with $REGISTRY_TOKEN"; exit 3\n');
  const [key, token] = ["sk-a-key-that-is-wrong", "a-registry-token"];
  const provider = await serveOnLoopback(({ headers }, response) => {
    const error = { message: `Bad header ${headers.authorization}` };
    response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ error }));
  });
  const env = {
    OPENAI_BASE_URL: provider,
    OPENAI_API_KEY: key,
    PLANFIRST_SETUP_ENV: "REGISTRY_TOKEN",
    REGISTRY_TOKEN: token,
  };

  const report = await doctor({ ...standIn.env, ...env }, "--repo", standIn.repo);

  expect(report.failed).toEqual(["model", "setup"]);
  expect(report.about("setup")).toContain("exited with 3.\nno luck with [hidden]");
  expect(report.stdout).not.toMatch(new RegExp(`${key}|${token}`));
});

test("GitHub's refusals are told apart: credentials, suspension, a repository without the App", async () => {
  const { standIn } = await aGitHub();
  expect((await doctor({ ...standIn.env, APP_ID: "7" })).about("credentials")).toMatch(/^failed: .*APP_ID with this/);

  standIn.changeInstallation("suspend");
  const report = await doctor(standIn.env, "--repo", "example-org/other");
  expect(report.about("installations")).toMatch(/^failed: The installation on example-org is suspended/);
  expect(report.about("repository")).toMatch(/^failed: The App is not installed on example-org\/other/);
});

test("a GitHub and a model that never answer end at the deadline", async () => {
  const { standIn } = await aGitHub();
  const url = await serveOnLoopback(() => {});
  const env = { ...standIn.env, GITHUB_API_URL: url, OPENAI_BASE_URL: url, OPENAI_API_KEY: "none" };

  const report = await doctor(env, "--timeout", "1");

  expect(report.about("credentials")).toMatch(/^failed: .*No answer came within 1 s/);
  expect(report.about("model")).toMatch(/^failed: .*No answer came within 1 s/);
});

test("an interruption leaves nothing behind", async () => {
  const [cwd, asked] = [await aFolder(), gate()];
  const env = { OPENAI_BASE_URL: await serveOnLoopback(asked.pass), OPENAI_API_KEY: "none", PLANFIRST_DATA_DIR: cwd };
  const { PATH, started } = await hangingGit("PLANFIRST_DATA_DIR");
  const running = start(cwd, { ...env, PATH }, ["--timeout", "100"]);
  await Promise.all([asked.reached, started()]);

  running.kill("SIGINT");

  expect((await running).exitCode).toBe(130);
  expect(await readdir(cwd)).toEqual([]);
});

test("it reads .env, and as text gives each failure its fix", async () => {
  const cwd = await aFolder();
  await writeFile(join(cwd, ".env"), "PLANFIRST_DATA_DIR=.\n");
  await writeFile(join(cwd, "planfirst.db"), "not a database, but long enough to be taken for one".repeat(9));

  const { stdout, exitCode } = await start(cwd, {}, []);

  expect(stdout).toMatch(/^failed +store +The database cannot be read: .*\n +Fix: Stop the server and restore/m);
  expect(stdout).toMatch(/\n\d+ failures, .* checks skipped\.$/);
  expect(exitCode).toBe(1);
  expect(await readFile(join(cwd, "planfirst.db"), "utf8")).toMatch(/^not a database/);
});

test.each([
  [["--repo", "https://example.com/a/b"], "--repo must be owner/name"],
  [["--timeout", "0"], "--timeout must be a whole number"],
])("%s is a wrong call", async (args, message) => {
  const result = await start(await aFolder(), {}, args);
  expect(result).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringContaining(message) });
});
