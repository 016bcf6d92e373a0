import {
  appendFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { readAppManifest } from "../../../src/cli/app-manifest.ts";
import { createRepository } from "../../git/sample-repository.ts";
import { aFolder } from "../../stand-in/fixture.ts";
import { startStandIn } from "../../stand-in/stand-in.ts";
import { freePort } from "../../world/server.ts";
import { aSmee } from "./smee.ts";
import { aVisitor, GOOD_KEY } from "./visitor.ts";

let github;
let credentials;
const visit = (options = {}) => aVisitor(github.apiUrl, options);

beforeAll(async () => {
  const repository = await createRepository({ "README.md": "# Sample\n" });
  github = await startStandIn({ from: repository.directory, webhookUrl: `http://127.0.0.1:${await freePort()}/` });
  const { APP_ID, PRIVATE_KEY, WEBHOOK_SECRET } = github.env;
  credentials = {
    APP_ID,
    PRIVATE_KEY,
    WEBHOOK_SECRET,
    ...github.oauth,
    PLANFIRST_PUBLIC_URL: expect.stringMatching(/^http:..127.0.0.1:\d+$/),
  };
  await repository.remove();
});
afterAll(() => github.close());

describe("who may use the page", () => {
  test("without the link nothing is shown or done, and health checks and webhooks fail", async () => {
    const { origin, link, text } = await visit();
    const token = link.split("/").at(-2);
    const body = new URLSearchParams({ key: GOOD_KEY });
    for (const [method, path, status] of [
      ["GET", "/setup", 403],
      ["GET", `/setup/${token.slice(1)}/`, 403],
      ["POST", `/setup/${"a".repeat(token.length)}/model`, 403],
      ["GET", "/", 503],
      ["GET", "/healthz", 503],
      ["GET", "/readyz", 503],
      ["POST", "/api/github/webhooks", 503],
    ]) {
      const response = await fetch(origin + path, { method, ...(method === "POST" && { body }) });
      expect([path, response.status]).toEqual([path, status]);
      expect(await response.text()).not.toContain(token);
    }
    expect(text()).toBeNull();
  });

  test("every answer forbids framing and caching, and a form that is too large is refused", async () => {
    const { origin, link } = await visit();
    const post = (key: string) => ({ method: "POST", body: new URLSearchParams({ key }) });
    for (const [url, init, status] of [
      [link, {}, 200],
      [link.slice(0, -1), {}, 303],
      [`${link}model`, {}, 303],
      [`${link}nothing`, post(GOOD_KEY), 404],
      [`${link}model`, post("x".repeat(64 * 1024)), 413],
      [`${origin}/setup/wrong`, {}, 403],
      [`${origin}/setup/wrong/`, {}, 403],
    ]) {
      const response = await fetch(url, { ...init, redirect: "manual" });
      expect([url, response.status, response.headers.get("cache-control")]).toEqual([url, status, "no-store"]);
      expect(response.headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
    }
  });

  test("GitHub's redirect counts only with its state, in the browser that left, and once", async () => {
    const { goToGitHub, comeBack, saved } = await visit();
    const otherTab = await goToGitHub();
    const back = await goToGitHub();
    const wrongState = new URL(back);
    wrongState.searchParams.set("state", "another");

    expect((await comeBack(wrongState)).status).toBe(403);
    expect((await fetch(back)).status).toBe(403);
    expect(saved()).toEqual({});
    expect((await comeBack(back)).status).toBe(200);
    expect((await comeBack(back)).status).toBe(403);
    expect((await comeBack(otherTab)).status).toBe(403);
  });

  test("no page holds a secret, and GitHub is not told the link", async () => {
    const { link, handover, register, post } = await visit();
    const token = link.split("/").at(-2);
    const shown = [
      JSON.stringify(await handover()),
      await register(),
      await post("model", { key: "sk-a-wrong-key" }),
      await post("model", { key: GOOD_KEY }),
      await post("start"),
    ].join();

    expect(shown).toContain("The key [hidden] was refused.");
    expect(shown).toContain("Setup is complete");
    for (const secret of [
      token,
      GOOD_KEY,
      credentials.WEBHOOK_SECRET,
      credentials.GITHUB_CLIENT_SECRET,
      credentials.PRIVATE_KEY.split("\n")[2],
    ]) {
      expect(shown).not.toContain(secret);
    }
  });

  test("what was entered comes back as text", async () => {
    const markup = '"><img src=x>';
    const { post, submitApp } = await visit({ testModel: async ({ model }) => `No model ${model}.` });
    await submitApp({ organisation: markup });
    const page = await post("model", { key: GOOD_KEY, model: markup });
    expect(page).not.toContain("<img");
    expect(page.split("&quot;&gt;&lt;img src=x&gt;")).toHaveLength(4);
  });
});

describe("the App", () => {
  test("the manifest is app.yml, private, with this server's webhook URL", async () => {
    const { handover, origin } = await visit();
    const { action, manifest } = await handover();
    expect(action).toMatch(new RegExp(`^${github.apiUrl}/settings/apps/new\\?state=[\\w-]{32}$`));
    expect(manifest).toEqual({
      ...readAppManifest(),
      name: expect.stringMatching(/^planfirst-\w+$/),
      url: `${github.apiUrl}/`,
      public: false,
      hook_attributes: { url: `${origin}/api/github/webhooks` },
      redirect_url: `${origin}/setup/registered`,
      callback_urls: [`${origin}/auth/callback`],
    });
  });

  test("behind a proxy, GitHub sends the browser back to the proxy", async () => {
    const { manifest } = await (await visit()).handover({}, { origin: "https://planfirst.example.com" });
    expect(manifest.redirect_url).toBe("https://planfirst.example.com/setup/registered");
  });

  test("a laptop is offered a smee channel, unless its GitHub is a company's own", async () => {
    expect(await (await aVisitor("https://api.github.com")).page()).toContain('value="smee" checked');
    expect(await (await visit()).page()).toContain('value="direct" checked');
  });

  test("the credentials are saved at once, for the owner alone, beside what was there", async () => {
    const environment = { GITHUB_API_URL: github.apiUrl };
    const { register, saved, text, path, directory } = await visit({ dotEnv: "# Mine\nPORT=4000", environment });
    expect(await register()).toContain(`acts as App ${credentials.APP_ID}`);
    expect(saved()).toEqual({ ...credentials, ...environment, PORT: "4000" });
    expect(text()).toContain("# Mine\nPORT=4000\n");
    expect(statSync(path).mode & 0o777).toBe(0o600);
    expect(readdirSync(directory)).toEqual([".env"]);
  });

  test("a .env that is a link stays one", async () => {
    const { register, saved, path, directory } = await visit();
    writeFileSync(join(directory, "real"), "");
    symlinkSync("real", path);
    await register();
    expect([lstatSync(path).isSymbolicLink(), saved()]).toEqual([true, credentials]);
  });

  test("a public App serves only its owner, here an organisation", async () => {
    const { register, saved } = await visit();
    await register({ organisation: "example-org", public: "yes" });
    expect(github.registrations.at(-1)).toMatchObject({ owner: { login: "example-org" }, manifest: { public: true } });
    expect(saved().PLANFIRST_OWNERS).toBe("example-org");
  });

  test.each(["/new", "/", "/channel"])("smee's %s gives a channel that GitHub and the server share", async (path) => {
    const smee = await aSmee();
    const { register, saved } = await visit();
    await register({ delivery: "smee", channel: smee.origin + path });
    expect(github.registrations.at(-1).manifest.hook_attributes.url).toBe(smee.channel);
    expect(saved().WEBHOOK_PROXY_URL).toBe(smee.channel);
  });

  test("a smee server that opens no channel is named", async () => {
    const channel = `${(await aSmee()).origin}/elsewhere/new`;
    expect(await (await visit()).submitApp({ delivery: "smee", channel })).toContain(
      "answered 404 and opened no channel",
    );
  });

  test("an App is replaced only on request, and its credentials stay as comments", async () => {
    const dotEnv = "APP_ID=7\nPRIVATE_KEY_PATH=old.pem\nWEBHOOK_PROXY_URL=https://example.com/old\n";
    const { submitApp, register, saved, text } = await visit({ dotEnv });
    expect(await submitApp()).toContain("An App is set up already");
    expect(text()).toBe(dotEnv);

    await register({ replace: "yes" });
    expect(saved()).toEqual(credentials);
    expect(text()).toContain("# APP_ID=7\n# PRIVATE_KEY_PATH=old.pem\n");
  });

  test("nobody is sent to GitHub for credentials that could not be saved or would be ignored", async () => {
    const homeless = await visit({ folder: join(await aFolder(), "missing") });
    await expect(homeless.handover()).rejects.toThrow(".env cannot be written (ENOENT)");
    const overruled = await visit({ environment: { APP_ID: "7" } });
    await expect(overruled.handover({ replace: "yes" })).rejects.toThrow("The environment sets APP_ID");
  });

  test("credentials that could not be saved are kept for another try", async () => {
    const { goToGitHub, comeBack, post, saved, directory } = await visit();
    const back = await goToGitHub();
    rmSync(directory, { recursive: true });
    expect(await (await comeBack(back)).text()).toContain("only in memory");
    mkdirSync(directory);
    await post("credentials");
    expect(saved()).toEqual(credentials);
  });

  test("a code that GitHub did not answer is kept for another try", async () => {
    const { register, post, saved } = await visit();
    github.faults.failNext({ route: "POST /app-manifests/{code}/conversions", status: 502 });
    expect(await register()).toContain("GitHub did not give its credentials");
    await post("credentials");
    expect(saved()).toEqual(credentials);
  });

  test("such a code outlasts a restart", async () => {
    const first = await visit();
    github.faults.failNext({ route: "POST /app-manifests/{code}/conversions", status: 502 });
    await first.register();
    const { page, post, saved } = await visit({ folder: first.directory });
    expect(await page()).toContain("Not saved yet");
    await post("credentials");
    expect(saved()).toEqual(credentials);
  });

  test("a code that has expired leads back to the form", async () => {
    const { goToGitHub, comeBack } = await visit();
    const back = await goToGitHub();
    github.registrations.at(-1).expiresAt = 0;
    expect(await (await comeBack(back)).text()).toMatch(/no longer accepts its code.*Register the App/s);
  });
});

describe("the model", () => {
  test("only settings that pass their test are saved", async () => {
    const { post, saved } = await visit();
    const fields = { baseUrl: "http://localhost:11434/v1", model: "small" };
    expect(await post("model", { ...fields, key: "sk-a-wrong-key" })).toContain('value="small"');
    expect(await post("model", { baseUrl: "nowhere", key: GOOD_KEY })).toContain("OPENAI_BASE_URL must be a URL");
    expect(saved()).toEqual({});
    await post("model", { ...fields, key: ` ${GOOD_KEY}\n` });
    expect(saved()).toEqual({ OPENAI_API_KEY: GOOD_KEY, OPENAI_BASE_URL: fields.baseUrl, PLANFIRST_MODEL: "small" });
  });

  test("the environment's key is used, but is neither sent to another provider nor replaced in vain", async () => {
    const { post } = await visit({ environment: { OPENAI_API_KEY: GOOD_KEY } });
    expect(await post("model", { baseUrl: "http://localhost:11434/v1" })).toContain("Enter the key for this provider");
    expect(await post("model", { key: "sk-another-key" })).toContain("The environment sets OPENAI_API_KEY");
    expect(await post("model")).toContain("called a tool");
  });
});

test("a missing sandbox comes with its command, and can be looked for again", async () => {
  const found = [
    { kind: "missing", reason: "No bwrap.", command: "sudo apt-get install bubblewrap" },
    { kind: "ready", name: "bubblewrap", confines: true },
  ];
  const { post } = await visit({ findSandbox: async () => found.shift() });
  expect(await post("sandbox")).toMatch(/<pre>sudo apt-get install bubblewrap<\/pre>.*No bwrap\..*Check again/s);
  expect(await post("sandbox")).toContain("commands run in bubblewrap");
});

const RELEASED_MARK = "# planfirst's setup is not finished. The next start goes on with it.\n";

describe("the start", () => {
  test.each([
    ["", {}, true],
    ["APP_ID=\nPORT=4000", { OPENAI_API_KEY: "key", WEBHOOK_SECRET: "" }, true],
    ["APP_ID=7", {}, false],
    [`APP_ID=7\n${RELEASED_MARK}`, {}, true],
    [`APP_ID=7\nOPENAI_API_KEY=key\n${RELEASED_MARK}`, {}, false],
    ["", { PRIVATE_KEY_PATH: "key.pem" }, false],
  ])("with the .env %j and the environment %j, setup is needed: %s", async (dotEnv, environment, needed) => {
    expect((await visit({ dotEnv, environment })).file.needsSetup()).toBe(needed);
  });

  test("an interrupted setup goes on where it stopped, and ends with the port free", async () => {
    const first = await visit({ environment: { GITHUB_API_URL: github.apiUrl } });
    await first.register();
    await first.close();

    const { file, post, finished, origin, text } = await visit({ folder: first.directory });
    expect(file.needsSetup()).toBe(true);
    await post("model", { key: GOOD_KEY });
    const installUrl = `${github.apiUrl}/apps/planfirst/installations/new`;
    expect(await post("start")).toContain(`href="${installUrl}"`);
    expect(await finished).toBe(installUrl);
    await expect(fetch(origin)).rejects.toThrow();
    expect([file.needsSetup(), text()]).toEqual([false, expect.not.stringContaining("not finished")]);
  });

  test("a change of a finished setup that is abandoned leaves the server to serve", async () => {
    const { post, file } = await visit({ dotEnv: "APP_ID=7\nOPENAI_API_KEY=sk-the-old-key\n" });
    expect(await post("model", { key: GOOD_KEY })).toContain("called a tool");
    expect(file.needsSetup()).toBe(false);
  });

  test("an App that GitHub cannot be asked about gets no guessed install link", async () => {
    const { APP_ID, PRIVATE_KEY, WEBHOOK_SECRET, GITHUB_API_URL } = github.env;
    const { post } = await visit({ environment: { APP_ID, PRIVATE_KEY, WEBHOOK_SECRET, GITHUB_API_URL } });
    await post("model", { key: GOOD_KEY });
    expect(await post("start")).toContain("/apps/planfirst/installations/new");

    const unlucky = await visit({ environment: github.env, dotEnv: `OPENAI_API_KEY=${GOOD_KEY}` });
    for (const _ of [1, 2]) github.faults.failNext({ route: "GET /app", status: 502 });
    expect(await unlucky.post("start")).toContain("install link is not known");
  });

  test("it is refused until the App, the model and every other setting will do", async () => {
    const dotEnv = `GITHUB_API_URL=${github.apiUrl}\nOPENAI_API_KEY=sk-a-wrong-key\nPLANFIRST_JOBS=many\n`;
    const { post, register, path } = await visit({ dotEnv });
    expect(await post("start")).toContain("Register the App first");
    await register();
    expect(await post("start")).toContain("The model must pass its test first");
    await post("model", { key: GOOD_KEY });
    expect(await post("start")).toContain("PLANFIRST_JOBS must be a whole number");
    appendFileSync(path, "PLANFIRST_JOBS=2\nAPP_ID=7\n");
    expect(await post("start")).toContain("GitHub does not accept APP_ID");
  });
});
