import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import type { Page } from "playwright-core";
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
import { aBrowser, chromiumMissing, look, press } from "../browser.ts";
import { aSmee } from "./smee.ts";

/** A machine on which nothing is set up, and its operator's browser. `start` ends the process before it. */
async function aNewMachine() {
  const repository = await createRepository(sample.files);
  const webhookUrl = `http://127.0.0.1:${await freePort()}/`;
  const github = await startStandIn({ from: repository.directory, webhookUrl, validate: true });
  const model = await startScriptedModel(
    byRole({
      ...sample.honestModel,
      helper: () => call("echo", { text: "ready" }),
      planner: (conversation) =>
        conversation.assignment.includes('"remember"')
          ? call("remember", { note: "ready" })
          : sample.honestModel.planner(conversation),
    }),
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
  let server;
  let output = "";
  const stop = () => server?.kill() && server;
  onTestFinished(async () => {
    await stop();
    await Promise.all([github.close(), model.close(), repository.remove()]);
  });

  async function start(more = {}) {
    await stop();
    const options = { cwd, env: { ...env, ...more }, extendEnv: false, all: true, buffer: false, reject: false };
    server = execa(process.execPath, [inject("planfirst"), "serve"], options);
    output = "";
    server.all.on("data", (chunk) => {
      output += chunk;
    });
    return until("the link is printed", () => {
      if (server.exitCode !== null || /Listening/.test(output)) throw new Error(output);
      return /(http:\S+\/setup\/\S+)\n/.exec(output)?.[1];
    });
  }
  const page = await (await aBrowser()).newPage();
  return { github, model, cwd, page, start, output: () => output };
}

async function testModel(page: Page, fields: Record<string, string>) {
  for (const [label, value] of Object.entries(fields)) await page.getByLabel(label).fill(value);
  await Promise.all([page.waitForEvent("load"), press(page, "Test and save")]);
  return page.locator("#model").innerText();
}

test.skipIf(chromiumMissing)(
  "a first start leads to a first plan, through a smee channel, in one process",
  async () => {
    const [{ github, model, cwd, page, start, output }, smee] = await Promise.all([aNewMachine(), aSmee()]);
    const toGitHub = [];
    page.context().on("request", (request) => {
      if (request.url().startsWith(github.apiUrl))
        toGitHub.push([request.url(), request.headers(), request.postData()]);
    });
    const link = await start({ npm_command: "start" });

    await page.goto(link);
    await page.getByLabel("Organisation").fill("example-org");
    await page.getByText(/commands run (in bubblewrap|unconfined)/).waitFor();
    expect(await page.getByLabel("Organisation").inputValue()).toBe("example-org");
    await page.getByLabel("Through a smee channel").check();
    await page.getByRole("textbox", { name: "Channel" }).fill(`${smee.origin}/new`);
    await look(page, "setup-1-start");
    await press(page, "Register the App");
    await page.getByText(smee.channel).waitFor();
    await look(page, "setup-2-handover");
    await press(page, "Continue to GitHub");
    await press(page, "Create GitHub App for example-org");
    await page.getByText(`planfirst acts as App ${github.env.APP_ID}`).waitFor();
    expect(await page.locator("#app dd").allTextContents()).toEqual([
      "planfirst (App 4242)",
      "example-org",
      smee.channel,
    ]);

    const wrongKey = await testModel(page, {
      "API key": "sk-a-wrong-key",
      "Base URL": model.baseUrl,
      "Model name": "scripted",
    });
    expect(wrongKey).toContain("did not accept the API key");
    expect(wrongKey).not.toContain("restart");
    await look(page, "setup-3-wrong-key");
    expect(await testModel(page, { "API key": model.apiKey })).toContain("scripted called a tool");
    await look(page, "setup-4-ready");

    github.faults.failNext({ route: "GET /app", status: 502 });
    await press(page, "Start planfirst");
    await page.getByText("planfirst is running.").waitFor();
    await page.getByText("npx planfirst doctor").waitFor();
    const installUrl = `${github.apiUrl}/apps/planfirst/installations/new`;
    expect(await page.getByRole("link", { name: "Install on GitHub" }).getAttribute("href")).toBe(installUrl);
    await look(page, "setup-5-done");

    await page.reload();
    await page.getByText("None has arrived.").waitFor();
    await page.goto(link);
    await page.getByText("None has arrived.").waitFor();
    await until("the server has joined the channel", smee.isHeard);
    const onGitHub = await page.context().newPage();
    await onGitHub.goto(await page.getByRole("link", { name: "Install on GitHub" }).getAttribute("href"));
    await press(onGitHub, "Install");
    await page.getByText("None has arrived.").waitFor({ state: "detached" });

    const maintainer = person(github, "maintainer");
    const issue = await maintainer.openIssue(sample.issue.title, sample.issue.body, ["plan first"]);
    expect((await maintainer.plan(await maintainer.awaitPull(issue))).text).toContain("# Add a banner");

    await press(page, "Sign out");
    await page.getByRole("link", { name: "Sign in with GitHub" }).click();
    await press(page, "Authorize as reviewer");
    await page.getByRole("link", { name: sample.issue.title }).waitFor();

    expect(statSync(join(cwd, ".env")).mode & 0o777).toBe(0o600);
    expect(github.violations).toEqual([]);
    expect(toGitHub).not.toEqual([]);
    expect(JSON.stringify(toGitHub)).not.toContain(link.split("/").at(-2));
    const { WEBHOOK_SECRET, PRIVATE_KEY } = github.env;
    for (const secret of [
      model.apiKey,
      WEBHOOK_SECRET,
      PRIVATE_KEY.split("\n")[2],
      github.oauth.GITHUB_CLIENT_SECRET,
      smee.channel,
    ]) {
      expect(output()).not.toContain(secret);
    }
  },
);

test.skipIf(chromiumMissing)(
  "setup loses nothing to a restart or a mistake, and claims nothing that is not so",
  async () => {
    const { model, cwd, page, start, output } = await aNewMachine();
    const dotEnv = join(cwd, ".env");

    await page.goto(await start({ OPENAI_API_KEY: "sk-a-stale-key" }));
    await press(page, "Register the App");
    await press(page, "Continue to GitHub");
    await page.getByRole("button", { name: /Create GitHub App/ }).waitFor();
    await start({ OPENAI_API_KEY: "sk-a-stale-key" });
    await press(page, /Create GitHub App/);
    await page.getByText("planfirst acts as App").waitFor();

    await page.goto(await start({ OPENAI_API_KEY: "sk-a-stale-key" }));
    expect(await page.locator(".status").allTextContents()).toEqual(
      expect.arrayContaining(["✓ Registered", "Not tested yet"]),
    );

    appendFileSync(dotEnv, `OPENAI_API_KEY=sk-an-old-key\nOPENAI_BASE_URL=${model.baseUrl}\n`);
    await page.goto(await start());
    const overTls = {
      "API key": model.apiKey,
      "Base URL": model.baseUrl.replace("http:", "https:"),
      "Model name": "scripted",
    };
    const failed = await testModel(page, overTls);
    expect(failed).toContain("begin its URL with http://");
    expect(failed).not.toMatch(/SSL routines|Tested/);
    expect(await testModel(page, { "Base URL": model.baseUrl })).toContain("Tested");
    expect(readFileSync(dotEnv, "utf8")).toContain(`OPENAI_API_KEY=${model.apiKey}\n`);

    await page.getByText("Change the model").click();
    expect(await testModel(page, { "API key": "sk-a-wrong-key" })).toMatch(/Not saved.*planfirst keeps scripted/s);

    writeFileSync(join(cwd, "a-file"), "");
    appendFileSync(dotEnv, "PLANFIRST_DATA_DIR=a-file/data\n");
    await page.goto(await start());
    await page.getByText("scripted called a tool").waitFor();
    await press(page, /^Start/);
    expect(await page.getByRole("alert").textContent()).toContain("PLANFIRST_DATA_DIR");
    expect(output()).not.toContain("complete");

    appendFileSync(dotEnv, "PLANFIRST_DATA_DIR=data\n");
    await press(page, /^Start/);
    await page.getByText("planfirst is running.").waitFor();
    expect(readFileSync(dotEnv, "utf8")).not.toContain("# ");
  },
);
