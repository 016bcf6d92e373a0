import { expect, test } from "vitest";
import { findRun, runId } from "../../../src/render/runs/report.ts";

const name = (repo: string, issue: number, number: number, pull: number) => ({
  issue: { repositoryId: repo.length, owner: "Acme", repo, number: issue },
  number,
  pull,
});
const names = [name("shop", 1, 1, 2), name("web.js", 1, 1, 7), name("shop", 1, 2, 3)];

test.each([
  ["acme/shop#1/1", "Acme/shop#1/1"],
  ["Acme/shop#1", "Acme/shop#1/2"],
  ["2", "Acme/shop#1/1"],
  ["#7", "Acme/web.js#1/1"],
  ["1/2", "Acme/shop#1/2"],
])("%s is %s", (given, id) => {
  expect(runId(findRun(names, given).name)).toBe(id);
});

test.each([
  ["1", "malformed", "Choose one: Acme/shop#1/2, Acme/web.js#1/1."],
  ["acme/shop", "malformed", "does not name a run"],
  ["acme/shop#1/3", "missing", "There is no run acme/shop#1/3."],
  ["acme/other#1", "missing", "There is no run"],
])("%s is %s", (given, kind, words) => {
  expect(findRun(names, given)).toEqual({ kind, problem: expect.stringContaining(words) });
});
