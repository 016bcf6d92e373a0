import { createPublicKey, generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readServerSettings, variableNames } from "../../src/config/server-settings.ts";

const keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
const pem = keys.privateKey.export({ type: "pkcs1", format: "pem" });
const valid = { APP_ID: "12", PRIVATE_KEY: pem, WEBHOOK_SECRET: "secret", OPENAI_API_KEY: "key" };

const files = { "app.pem": pem, "notes.txt": "hello" };
const read = (environment) =>
  readServerSettings(environment, (path) => {
    if (path in files) return files[path];
    throw Object.assign(new Error("No such file"), { code: "ENOENT" });
  });

test("four settings are enough", () => {
  expect(read(valid).settings).toMatchObject({
    github: { appId: 12, apiUrl: "https://api.github.com" },
    port: 3000,
    sandbox: { wanted: "auto", setup: { hosts: [], env: {} } },
    owners: null,
  });
});

test("lists are split at commas and spaces, and setup gets only the variables that are named", () => {
  const lists = { PLANFIRST_OWNERS: "Example-Org, other", PLANFIRST_SETUP_HOSTS: "npm.internal,[::1]:4873" };
  const { settings } = read({ ...valid, ...lists, PLANFIRST_SETUP_ENV: "NPM_TOKEN", NPM_TOKEN: "t", OTHER: "o" });
  expect(settings.owners).toEqual(["example-org", "other"]);
  expect(settings.sandbox.setup).toEqual({ hosts: ["npm.internal", "[::1]:4873"], env: { NPM_TOKEN: "t" } });
});

test("all missing settings are named at once, and an empty one is missing", () => {
  expect(read({ WEBHOOK_SECRET: " " }).problems.map((problem) => problem.split(" is not set. ")[0])).toEqual([
    "APP_ID",
    "WEBHOOK_SECRET",
    "PRIVATE_KEY or PRIVATE_KEY_PATH",
    "OPENAI_API_KEY",
  ]);
});

test.each([
  [{ APP_ID: "Iv1.8a61f9b3" }, /^APP_ID must be a number/],
  [{ PORT: "70000" }, /^PORT must be a port number/],
  [{ PLANFIRST_MAX_MEMORY_MB: "256" }, /^PLANFIRST_MAX_MEMORY_MB must be at least 1024/],
  [{ PORT: "0x50" }, /^PORT must be a port number/],
  [{ GITHUB_API_URL: "github.example.com" }, /^GITHUB_API_URL must be a URL/],
  [{ OPENAI_BASE_URL: "localhost:11434" }, /^OPENAI_BASE_URL must be a URL/],
  [{ PLANFIRST_SANDBOX: "docker" }, /^PLANFIRST_SANDBOX must be one of auto, bubblewrap, container, none/],
  [{ PLANFIRST_WRITES_PER_MINUTE: "-1" }, /^PLANFIRST_WRITES_PER_MINUTE must be a whole number/],
  [{ PLANFIRST_MODEL_API: "completions" }, /^PLANFIRST_MODEL_API must be one of responses, chat/],
  [{ DATABASE_URL: "mysql://user:hunter2@db/app" }, /^DATABASE_URL must be a PostgreSQL URL/],
  [{ PLANFIRST_OWNERS: "example-org/sample" }, /^PLANFIRST_OWNERS must be a comma-separated list of accounts/],
  [{ PLANFIRST_SETUP_HOSTS: "https://npm.internal" }, /^PLANFIRST_SETUP_HOSTS must be a comma-separated list of hosts/],
  [{ PLANFIRST_SETUP_ENV: "hunter2" }, /^PLANFIRST_SETUP_ENV names a variable that is not set/],
  [{ PLANFIRST_SETUP_ENV: "OPENAI_API_KEY" }, /^PLANFIRST_SETUP_ENV names OPENAI_API_KEY, which is the server's own/],
  [{ PRIVATE_KEY: pem.slice(0, 400) }, /^PRIVATE_KEY is not an RSA private key/],
  [{ PRIVATE_KEY: "", PRIVATE_KEY_PATH: "gone.pem" }, /^PRIVATE_KEY_PATH .* cannot be read \(ENOENT\)/],
  [{ PRIVATE_KEY: "", PRIVATE_KEY_PATH: "notes.txt" }, /^PRIVATE_KEY_PATH names a file that is not/],
])("a wrong setting is named, and its value is not repeated: %#", (wrong, message) => {
  const { problems } = read({ ...valid, ...wrong });
  expect(problems).toEqual([expect.stringMatching(message)]);
  expect(problems[0]).not.toMatch(/hunter2|Iv1|MII/);
});

test.each([
  ["in a file", { PRIVATE_KEY: "", PRIVATE_KEY_PATH: "app.pem" }],
  ["with \\n for its line breaks", { PRIVATE_KEY: pem.replaceAll("\n", "\\n") }],
  ["with spaces for them", { PRIVATE_KEY: pem.replaceAll("\n", " ") }],
  ["with CRLF and quotes", { PRIVATE_KEY: `"${pem.replaceAll("\n", "\r\n")}"` }],
  ["in base64", { PRIVATE_KEY: Buffer.from(pem).toString("base64") }],
])("the private key is the same %s", (_, given) => {
  const { privateKey } = read({ ...valid, ...given }).settings.github;
  expect(createPublicKey(privateKey).equals(keys.publicKey)).toBe(true);
});

test("the manual lists every setting, and no other", () => {
  const manual = readFileSync(new URL("../../docs/setup.md", import.meta.url), "utf8");
  const listed = [...manual.matchAll(/^\| `([A-Z_]+)` \|/gm)].map(([, name]) => name);
  expect(listed.sort()).toEqual([...variableNames].sort());
});
