import { expect, test } from "vitest";
import { judgeGitHubFault } from "../../src/doctor/github-fault.ts";
import { judgeFailedSetup, judgeRepository } from "../../src/doctor/repository.ts";
import { told } from "./told.ts";

test.each([
  [{}, /^$/],
  [{ owner: { login: "other" } }, /^failed: PLANFIRST_OWNERS does not name other/],
  [{ archived: true }, /^failed: .*archived/],
  [{ has_issues: false }, /^failed: .*issues turned off/],
  [{ head: undefined }, /^failed: .*first commit/],
])("a repository with %j", (facts, expected) => {
  const repository = { owner: { login: "Acme" }, has_issues: true, head: "abc", ...facts };
  expect(told(judgeRepository(repository, repository.head, ["acme"]))).toMatch(expected);
});

test.each([
  [{ exitCode: 127 }, /Install the missing program/],
  [{ exitCode: null, timedOut: true }, /time limit.*limits\.minutes/s],
  [{ exitCode: 1, output: `${"x".repeat(5000)}\nthe end\n` }, /exited with 1\.\nthe end Fix/],
])("a failed setup's fix follows from how it ended: %#", (facts, expected) => {
  expect(told(judgeFailedSetup({ command: "make", output: "", ...facts }))).toMatch(expected);
});

test.each([
  [401, "'Expiration time' claim ('exp') is too far in the future", {}, /clock/],
  [403, "API rate limit exceeded", { "retry-after": "90" }, /Try again in 90 s/],
  [403, "Resource not accessible by integration", {}, /refused: Resource.*app\.yml/],
  [502, "Bad Gateway", {}, /cannot be reached: Bad Gateway/],
])("GitHub's %i, %s, has a fix of its own", (status, message, headers, expected) => {
  const error = Object.assign(new Error(message), { status, response: { headers, data: { message } } });
  expect(told(judgeGitHubFault(error, 0))).toMatch(expected);
});
