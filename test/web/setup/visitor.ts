import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { onTestFinished } from "vitest";
import { readAppManifest } from "../../../src/cli/app-manifest.ts";
import { EnvFile } from "../../../src/web/setup/env-file.ts";
import { listen } from "../../../src/web/setup/routes.ts";
import { createSetupFlow } from "../../../src/web/setup/setup.ts";
import { aFolder } from "../../stand-in/fixture.ts";
import { createApp } from "../../stand-in/web/create-app.ts";

export const GOOD_KEY = "sk-the-key-that-works";

const entities = { "&quot;": '"', "&amp;": "&", "&lt;": "<", "&gt;": ">", "&#39;": "'" };
const asText = (markup: string) => markup.replace(/&#?\w+;/g, (entity) => entities[entity]);

const testModel = async ({ apiKey }) => (apiKey === GOOD_KEY ? null : `The key ${apiKey} was refused.`);
const findSandbox = async () => ({ kind: "ready", name: "bubblewrap", confines: true });
const tryStorage = async () => null;

/** The setup page in this process, and someone who has its link and does over HTTP what a browser would. */
export async function aVisitor(apiUrl: string, { dotEnv = null, environment = {}, folder = null, ...parts } = {}) {
  const directory = folder ?? (await aFolder());
  const path = join(directory, ".env");
  if (dotEnv !== null) writeFileSync(path, dotEnv, { mode: 0o644 });
  const file = new EnvFile(path, environment);
  const setup = createSetupFlow({
    file,
    template: readAppManifest(),
    apiUrl,
    testModel,
    findSandbox,
    tryStorage,
    ...parts,
  });
  const server = await listen(setup, "127.0.0.1", 0);
  onTestFinished(server.close);
  const { origin } = new URL(server.link);
  let cookie = "";

  async function post(action: string, fields = {}, headers = {}) {
    const response = await fetch(server.link + action, { method: "POST", body: new URLSearchParams(fields), headers });
    cookie = response.headers.get("set-cookie")?.split(";")[0] ?? cookie;
    return response.text();
  }

  const submitApp = (fields = {}, headers = {}) => post("app", { address: origin, ...fields }, headers);

  /** The form that would be posted to GitHub. */
  async function handover(fields = {}, headers = {}) {
    const page = await submitApp(fields, headers);
    const [, action, manifest] = /action="(.*?)"><input type="hidden" name="manifest" value="(.*?)"/.exec(page) ?? [];
    if (!manifest) throw new Error(/role="alert">(.*)/.exec(page)?.[1]);
    return { action: asText(action), manifest: JSON.parse(asText(manifest)) };
  }

  async function goToGitHub(fields = {}) {
    const { action, manifest } = await handover(fields);
    return createApp(apiUrl, action, manifest);
  }

  const comeBack = (url: URL) => fetch(url, { headers: { cookie } });
  const text = () => (existsSync(path) ? readFileSync(path, "utf8") : null);

  return {
    ...{ ...server, directory, path, file, origin, post, submitApp, handover, goToGitHub, comeBack, text },
    register: async (fields = {}) => (await comeBack(await goToGitHub(fields))).text(),
    page: async () => (await fetch(server.link)).text(),
    saved: () => ({ ...parseEnv(text() ?? "") }),
  };
}
