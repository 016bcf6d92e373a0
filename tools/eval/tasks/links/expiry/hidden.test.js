import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { newFile, startApp } from "./client.js";

const url = "https://example.com/offer";
const expiresAt = "2025-03-03T12:00:00.000Z";

function startWithOffer() {
  const clock = { time: "2025-03-01T12:00:00.000Z" };
  const now = () => new Date(clock.time);
  const app = startApp({ now });
  return { app, clock, now, created: app.create({ url, alias: "offer", expiresInDays: 2 }).body };
}

test("a link works until the moment that it expires", () => {
  const { app, clock, now, created } = startWithOffer();
  assert.equal(created.expiresAt, expiresAt);
  clock.time = "2025-03-03T11:59:59.999Z";
  assert.equal(app.follow("offer").status, 302);
  assert.equal(app.list()[0].expiresAt, expiresAt);
  clock.time = expiresAt;
  assert.deepEqual(app.list(), []);
  assert.equal(app.follow("offer").status, 410);
  assert.equal(startApp({ file: app.file, now }).follow("offer").status, 410);
});

test("following an expired link counts no visit", () => {
  const { app, clock } = startWithOffer();
  clock.time = expiresAt;
  assert.equal(app.follow("offer").status, 410);
  clock.time = "2025-03-02T12:00:00.000Z";
  assert.equal(app.list()[0].visits, 0);
});

test("expiresInDays is a whole number from 1 to 365", () => {
  const app = startApp();
  for (const expiresInDays of [1, 365]) assert.equal(app.create({ url, expiresInDays }).status, 201);
  for (const expiresInDays of [0, -1, 366, 1.5, "7", true])
    assert.equal(app.create({ url, expiresInDays }).status, 400);
});

test("other links, old and new, never expire", () => {
  const file = newFile();
  const old = { code: "aB3x", url, custom: false, createdAt: "2020-01-01T00:00:00.000Z", visits: 3 };
  writeFileSync(file, JSON.stringify({ links: [old] }));
  const app = startApp({ file });
  assert.equal(app.create({ url }).body.expiresAt, null);
  assert.equal(app.list()[0].expiresAt, null);
  assert.equal(app.follow("aB3x").status, 302);
});

test("an expired alias makes a new link", () => {
  const { app, clock } = startWithOffer();
  app.follow("offer");
  app.create({ url, alias: "other" });
  assert.equal(app.create({ url, alias: "offer" }).status, 409);
  clock.time = expiresAt;
  assert.equal(app.create({ url: `${url}/2`, alias: "offer" }).status, 201);
  const listed = app.list().map(({ code, visits }) => `${code} ${visits}`);
  assert.deepEqual(listed, ["other 0", "offer 0"]);
  assert.equal(app.follow("offer").headers.location, `${url}/2`);
});
