import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { chromium, type Page } from "playwright-core";
import { expect, inject, onTestFinished, test } from "vitest";
import { createRepository } from "../../git/sample-repository.ts";
import * as sample from "../../journeys/sample.ts";
import { bubblewrapMissing } from "../../sandbox/bubblewrap-available.ts";
import { call } from "../../scripted-model/replies.ts";
import { startScriptedModel } from "../../scripted-model/server.ts";
import { aFolder } from "../../stand-in/fixture.ts";
import { startStandIn } from "../../stand-in/stand-in.ts";
import { person } from "../../world/person.ts";
import { byRole } from "../../world/script.ts";
import { freePort } from "../../world/server.ts";
import { until } from "../../world/until.ts";
import { aSmee } from "./smee.ts";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((directory) => ["chromium", "chromium-browser"].map((name) => join(directory, name)))
  .find((path) => existsSync(path));

async function aBrowser() {
  const loopbackOnly = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", loopbackOnly] });
  onTestFinished(() => browser.close());
  const context = await browser.newContext({ viewport: { width: 1000, height: 700 } });
  context.setDefaultTimeout(100_000);
  return context;
}

/** Nothing may stick out of a phone's screen. `SETUP_SCREENSHOTS` names a folder for pictures of each page. */
async function look(page: Page, name: string) {
  const folder = process.env.SETUP_SCREENSHOTS;
  for (const [width, colorScheme] of [
    [320, "dark"],
    [1000, "light"],
  ] as const) {
    await page.setViewportSize({ width, height: 700 });
    await page.emulateMedia({ colorScheme });
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
    if (folder) await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`), fullPage: true });
  }
}

async function aFirstStart() {
  const repository = await createRepository(sample.files);
  const github = await startStandIn({
    from: repository.directory,
    webhookUrl: `http://127.0.0.1:${await freePort()}/`,
    validate: true,
  });
  const model = await startScriptedModel(
    byRole({ ...sample.honestModel, helper: () => call("echo", { text: "ready" }) }),
  );
  const cwd = await aFolder();
  const env = {
    PATH: process.env.PATH,
    HOST: "127.0.0.1",
    PORT: String(await freePort()),
    GITHUB_API_URL: github.apiUrl,
    PLANFIRST_SANDBOX: bubblewrapMissing ? "none" : "bubblewrap",
    PLANFIRST_WRITES_PER_MINUTE: "60000",
  };
  const options = { cwd, env, extendEnv: false, all: true, buffer: false, reject: false };
  const server = execa(process.execPath, [inject("planfirst"), "serve"], options);
  let output = "";
  server.all.on("data", (chunk) => {
    output += chunk;
  });
  onTestFinished(async () => {
    server.kill();
    await server;
    await Promise.all([github.close(), model.close(), repository.remove()]);
  });
  const link = await until("the link is printed", () => {
    if (server.exitCode !== null) throw new Error(output);
    return /(http:\S+\/setup\/\S+)\n/.exec(output)?.[1];
  });
  return { github, model, cwd, link, output: () => output };
}

test("a first start leads to a first plan, through a smee channel, in one process", async ({ skip }) => {
  skip(!executablePath, "Chromium is not on PATH");
  const [{ github, model, cwd, link, output }, smee, browser] = await Promise.all([aFirstStart(), aSmee(), aBrowser()]);
  const page = await browser.newPage();
  const complaints = [];
  const toGitHub = [];
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  browser.on("request", (request) => {
    if (request.url().startsWith(github.apiUrl)) toGitHub.push([request.url(), request.headers(), request.postData()]);
  });
  const press = (name: string | RegExp) => page.getByRole("button", { name }).click();

  await page.goto(link);
  await page.getByLabel("Organisation").fill("example-org");
  await page.getByLabel("Through a smee channel").check();
  await page.getByRole("textbox", { name: "Channel" }).fill(`${smee.origin}/new`);
  await look(page, "1-start");
  await press("Register the App");
  await page.getByText(smee.channel).waitFor();
  await look(page, "2-handover");
  await press("Continue to GitHub");
  await press("Create GitHub App for example-org");
  await page.getByText(`planfirst acts as App ${github.env.APP_ID}`).waitFor();

  await page.getByLabel("API key").fill("sk-a-wrong-key");
  await page.getByLabel("Base URL").fill(model.baseUrl);
  await page.getByLabel("Model name").fill("scripted");
  await press("Test and save");
  expect(await page.getByRole("alert").textContent()).toContain("OPENAI_API_KEY");
  await look(page, "3-wrong-key");
  await page.getByLabel("API key").fill(model.apiKey);
  await press("Test and save");
  await page.getByText("scripted called a tool").waitFor();
  await until("the sandbox is found", async () => {
    await page.reload();
    return page.getByText(/commands run (in bubblewrap|unconfined)/).isVisible();
  });
  await look(page, "4-ready");

  await press("Start planfirst");
  await page.getByText("planfirst is running.").waitFor();
  await look(page, "5-done");
  await until("the server has joined the channel", smee.isHeard);
  const opened = browser.waitForEvent("page");
  await page.getByRole("link", { name: "Install on GitHub" }).click();
  await (await opened).getByRole("button", { name: "Install" }).click();

  const maintainer = person(github, "maintainer");
  const issue = await maintainer.openIssue(sample.issue.title, sample.issue.body, ["plan first"]);
  expect((await maintainer.plan(await maintainer.awaitPull(issue))).text).toContain("# Add a banner");
  expect(statSync(join(cwd, ".env")).mode & 0o777).toBe(0o600);
  expect([complaints, github.violations]).toEqual([[], []]);
  expect(toGitHub).not.toEqual([]);
  expect(JSON.stringify(toGitHub)).not.toContain(link.split("/").at(-2));
  for (const secret of [model.apiKey, github.env.WEBHOOK_SECRET, github.env.PRIVATE_KEY.split("\n")[2], smee.channel]) {
    expect(output()).not.toContain(secret);
  }
}, 300_000);
