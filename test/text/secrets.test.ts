import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { paragraph } from "../../src/text/escape.ts";
import { Secrets } from "../../src/text/secrets.ts";

const secret = 'dummy_s3cret "a/b\\c" ~~~???';
const base64 = (text: string) => Buffer.from(text).toString("base64");

test.each([
  ["as it is", secret],
  ["in JSON", JSON.stringify(secret).slice(1, -1)],
  ["in Markdown", secret.replace(/[_\\~]/g, "\\$&")],
  ["in a URL's path", encodeURIComponent(secret)],
  ["in a form", new URLSearchParams({ key: secret }).toString().slice("key=".length)],
  ["in base64", base64(secret)],
  ["in base64url", Buffer.from(secret).toString("base64url")],
])("a secret is hidden %s", (_, form) => {
  expect(new Secrets([secret]).redact(`a ${form} b ${form}`)).toBe("a [hidden] b [hidden]");
});

test.each(["x-access-token:", "a:", "user"])("a secret is hidden in the base64 of %s and itself", (prefix) => {
  const redacted = new Secrets([secret]).redact(base64(`${prefix}${secret}\n`));
  expect(redacted).toContain("[hidden]");
  expect(redacted.replace("[hidden]", "").length).toBeLessThanOrEqual(base64(prefix).length + 4);
});

test("any value of eight characters or more is hidden, and a log line stays JSON", () => {
  const values = fc.string({ minLength: 8, unit: "grapheme-ascii" }).filter((value) => value.trim() === value);
  fc.assert(
    fc.property(values, (value) => {
      const line = new Secrets([value]).redact(JSON.stringify({ msg: `é${value}é` }));
      expect(JSON.parse(line)).toEqual({ msg: "é[hidden]é" });
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("each line of a key is hidden, but not the armour that every key has", () => {
  const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).toString();
  const [armour, line] = pem.split("\n");
  const secrets = new Secrets([pem]);
  expect(secrets.redact(pem)).toBe("[hidden]\n");
  expect(secrets.redact(`${armour} ${line}`)).toBe(`${armour} [hidden]`);
});

test("the password in a URL is hidden on its own", () => {
  const secrets = new Secrets(["postgres://app:dummy%40password@db.example/app"]);
  expect(secrets.redact("app, dummy@password, dummy%40password")).toBe("app, [hidden], [hidden]");
});

test("a secret is hidden after the view has made it safe for Markdown", () => {
  const marked = "dummy_@team#12&<b>*key";
  expect(new Secrets([marked]).redact(paragraph([{ kind: "text", value: marked }]))).toBe("[hidden]");
});

test("a secret that holds another is hidden whole", () => {
  expect(new Secrets(["dummy-one", "dummy-one-and-more"]).redact("dummy-one-and-more")).toBe("[hidden]");
});

test("a stand-in for a key leaves text alone", () => {
  const text = "x: none, nonetheless ollama";
  expect(new Secrets(["", "x", "none", "ollama"]).redact(text)).toBe(text);
});

test("only what has expired is forgotten", () => {
  const secrets = new Secrets(["dummy-key"]);
  secrets.add("dummy-old", 100);
  secrets.add("dummy-new", 200);
  secrets.forgetExpired(150);
  expect(secrets.redact("dummy-key dummy-old dummy-new")).toBe("[hidden] dummy-old [hidden]");
});

test("a password that everyone knows leaves the app's markers whole, and its URL is still hidden", () => {
  const url = "postgres://planfirst:planfirst@db/planfirst";
  expect(new Secrets([url]).redact(`${url} <!-- planfirst:end -->`)).toBe("[hidden] <!-- planfirst:end -->");
});
