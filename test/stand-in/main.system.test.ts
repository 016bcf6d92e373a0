import { once } from "node:events";
import { readdir } from "node:fs/promises";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { aFolder, aRepository, git } from "./fixture.ts";
import { startStandIn } from "./stand-in.ts";

const MAIN = fileURLToPath(new URL("main.ts", import.meta.url));
const webhookUrl = "http://127.0.0.1:9/never-called";

const run = (args: string[], env = {}) =>
  execa(process.execPath, ["--import", "tsx", MAIN, ...args], { env, reject: false });

test("the command prints one JSON line, serves, and leaves nothing behind when stopped", async () => {
  const TMPDIR = await aFolder();
  const child = run(["--from", await aRepository(), "--webhook-url", webhookUrl], { TMPDIR, TSX_DISABLE_CACHE: "1" });
  onTestFinished(() => void child.kill());
  const [line] = await once(createInterface(child.stdout), "line");
  const printed = JSON.parse(line);
  expect(Object.keys(printed)).toEqual(["apiUrl", "repo", "gitUrl", "env", "tokens"]);
  expect(Object.keys(printed.env)).toEqual(["APP_ID", "PRIVATE_KEY", "WEBHOOK_SECRET", "GITHUB_API_URL"]);
  const repository = await (await fetch(`${printed.apiUrl}/repos/${printed.repo}`)).json();
  expect(repository).toMatchObject({ default_branch: "trunk", clone_url: printed.gitUrl });

  const leftovers = async () => (await readdir(TMPDIR)).filter((name) => name.startsWith("planfirst"));
  expect(await leftovers()).toHaveLength(1);
  child.kill("SIGTERM");
  expect(await child).toMatchObject({ exitCode: 0, stdout: line });
  expect(await leftovers()).toEqual([]);
});

test("a wrong call exits with 2 and names its cause", async () => {
  const missing = await run(["--from", "."]);
  expect(missing).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringContaining("--webhook-url") });
  const notGit = await run(["--from", await aFolder(), "--webhook-url", webhookUrl]);
  expect(notGit).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining("Cannot copy the git repository"),
  });
});

test("a start needs an http URL and a repository that is on a branch", async () => {
  const from = await aRepository();
  await expect(startStandIn({ from, webhookUrl: "localhost:3000" })).rejects.toThrow("must be an http or https URL");
  await git(from, "checkout", "--detach");
  await expect(startStandIn({ from, webhookUrl })).rejects.toThrow("is on no branch");
});
