import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileStorage } from "../src/file-storage.js";
import { createStore, openStore } from "../src/store.js";
import { newFile } from "./client.js";

const draft = (code) => ({ code, url: "https://example.com/", custom: true, createdAt: "2025-01-01T00:00:00.000Z" });
const link = (code, visits = 0) => ({ ...draft(code), visits });

function recordingStorage(links) {
  return {
    loads: 0,
    saved: [],
    load() {
      this.loads += 1;
      return links;
    },
    save(all) {
      this.saved.push(structuredClone(all));
    },
  };
}

test("the store loads once, and saves nothing while nothing changes", () => {
  const storage = recordingStorage([link("wiki")]);
  const store = createStore(storage);
  assert.equal(storage.loads, 1);
  assert.deepEqual([store.find("wiki"), store.all(), store.remove("none")], [link("wiki"), [link("wiki")], false]);
  assert.deepEqual([storage.loads, storage.saved], [1, []]);
});

test("each change saves every link", () => {
  const storage = recordingStorage([link("wiki")]);
  const store = createStore(storage);
  store.add(draft("jobs"));
  store.countVisit("wiki");
  store.remove("wiki");
  assert.deepEqual(storage.saved, [[link("wiki"), link("jobs")], [link("wiki", 1), link("jobs")], [link("jobs")]]);
});

test("the file keeps its format", () => {
  const file = newFile();
  assert.deepEqual(fileStorage(file).load(), []);
  fileStorage(file).save([link("wiki")]);
  assert.deepEqual(JSON.parse(readFileSync(file, "utf8")), { links: [link("wiki")] });
  assert.deepEqual(fileStorage(file).load(), [link("wiki")]);
  assert.deepEqual(openStore(file).all(), [link("wiki")]);
});

test("the store does not import the file system", () => {
  const source = readFileSync(new URL("../src/store.js", import.meta.url), "utf8");
  assert.doesNotMatch(source, /(from|import)\s*\(?["'](node:)?fs["'/]/);
});
