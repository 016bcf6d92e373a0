import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { newFile, startApp } from "./client.js";

const urlOf = (code) => `https://example.com/${code}`;

function startWith({ aliases = [], random = [] }) {
  const link = (code, custom) => ({ code, url: urlOf(code), custom, createdAt: "2025-01-01T00:00:00.000Z", visits: 0 });
  const links = [...aliases.map((code) => link(code, true)), ...random.map((code) => link(code, false))];
  const file = newFile();
  writeFileSync(file, JSON.stringify({ links }));
  return startApp({ file });
}

test("a new alias is followed in any case, and shown as it was written", () => {
  const app = startApp();
  assert.equal(app.create({ url: urlOf("wiki"), alias: "TeamWiki" }).body.code, "TeamWiki");
  for (const typed of ["teamwiki", "TEAMWIKI"]) assert.equal(app.follow(typed).headers?.location, urlOf("wiki"));
  const [{ code, visits }] = app.list();
  assert.deepEqual([code, visits], ["TeamWiki", 2]);
});

test("a stored alias is followed in any case, and taken in any case", () => {
  const app = startWith({ aliases: ["handbook"] });
  assert.equal(app.follow("Handbook").headers?.location, urlOf("handbook"));
  assert.equal(app.create({ url: urlOf("other"), alias: "HANDBOOK" }).status, 409);
});

test("stored links that differ only by case keep their own targets", () => {
  const stored = { aliases: ["Jobs", "jobs", "menu"], random: ["aB3x", "Ab3X", "MeNu"] };
  const app = startWith(stored);
  for (const code of [...stored.aliases, ...stored.random]) {
    assert.equal(app.follow(code).headers?.location, urlOf(code));
  }
});

test("a random code matches exactly", () => {
  assert.equal(startWith({ random: ["aB3x"] }).follow("ab3x").status, 404);
});
