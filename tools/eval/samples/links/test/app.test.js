import assert from "node:assert/strict";
import { test } from "node:test";
import { startApp } from "./client.js";

const url = "https://example.com/handbook";

test("a new link redirects, and counts its visits", () => {
  const app = startApp();
  const { code } = app.create({ url }).body;
  assert.equal(app.follow(code).status, 302);
  assert.equal(app.follow(code).headers.location, url);
  assert.equal(app.list()[0].visits, 2);
});

test("a code that is in use is not given out again", () => {
  const codes = ["ab23", "ab23", "cd45"];
  const app = startApp({ newCode: () => codes.shift() });
  assert.deepEqual([app.create({ url }).body.code, app.create({ url }).body.code], ["ab23", "cd45"]);
});

test("an alias can be taken once", () => {
  const app = startApp();
  assert.equal(app.create({ url, alias: "handbook" }).status, 201);
  assert.equal(app.create({ url, alias: "handbook" }).status, 409);
});

test("bad requests are refused", () => {
  const app = startApp();
  for (const body of [undefined, {}, { url: "ftp://example.com" }, { url, alias: "a/b/c" }]) {
    assert.equal(app.create(body).status, 400);
  }
});

test("a deleted link is gone", () => {
  const app = startApp();
  app.create({ url, alias: "handbook" });
  assert.equal(app.remove("handbook").status, 204);
  assert.equal(app.follow("handbook").status, 404);
  assert.equal(app.remove("handbook").status, 404);
});

test("links outlive a restart", () => {
  const app = startApp();
  app.create({ url, alias: "handbook" });
  assert.equal(startApp({ file: app.file }).follow("handbook").headers.location, url);
});
