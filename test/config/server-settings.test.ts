import { createPublicKey, generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { environmentSchema, readServerSettings } from "../../src/config/server-settings.ts";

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
    sandbox: "auto",
  });
});

test("all missing settings are named at once, and an empty one is missing", () => {
  expect(read({ WEBHOOK_SECRET: " " }).problems.map((problem) => problem.split(" is not set. ")[0])).toEqual([
    "APP_ID",
    "WEBHOOK_SECRET",
    "OPENAI_API_KEY",
    "PRIVATE_KEY or PRIVATE_KEY_PATH",
  ]);
});

test.each([
  [{ APP_ID: "Iv1.8a61f9b3" }, /^APP_ID must be a number/],
  [{ PORT: "70000" }, /^PORT must be a port number/],
  [{ PORT: "0x50" }, /^PORT must be a port number/],
  [{ GITHUB_API_URL: "github.example.com" }, /^GITHUB_API_URL must be a URL/],
  [{ OPENAI_BASE_URL: "localhost:11434" }, /^OPENAI_BASE_URL must be a URL/],
  [{ PLANFIRST_SANDBOX: "docker" }, /^PLANFIRST_SANDBOX must be one of auto, bubblewrap, container, none/],
  [{ PLANFIRST_WRITES_PER_MINUTE: "-1" }, /^PLANFIRST_WRITES_PER_MINUTE must be a whole number/],
  [{ PLANFIRST_MODEL_API: "responses" }, /^PLANFIRST_MODEL_API must be chat/],
  [{ DATABASE_URL: "postgres://user:hunter2@db/app" }, /^DATABASE_URL is set, but/],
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
  const manual = readFileSync(new URL("../../docs/server.md", import.meta.url), "utf8");
  const listed = [...manual.matchAll(/^\| `([A-Z_]+)` \|/gm)].map(([, name]) => name);
  expect(listed.sort()).toEqual(Object.keys(environmentSchema.shape).sort());
});
