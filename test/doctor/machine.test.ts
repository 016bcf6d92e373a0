import { expect, test } from "vitest";
import { judgeDataDirectory, judgeGit, judgeNode, judgeSandbox } from "../../src/doctor/machine.ts";
import { told } from "./told.ts";

test("Node must be one that the package supports", () => {
  const versions = ["18.20.0", "20.19.9", "20.20.0", "21.7.0", "22.0.0", "24.1.0"];
  expect(versions.filter((version) => judgeNode(version).status === "ok")).toEqual(["20.20.0", "22.0.0", "24.1.0"]);
});

test.each([
  ["git version 2.39.5 (Apple Git-154)", /^ok: git 2\.39\.5/],
  ["git version 3.0.0", /^ok/],
  ["git version 2.9.5", /^failed: .*too old/],
  [null, /^failed: .*Install git/],
])("git says %s", (output, expected) => expect(told(judgeGit(output))).toMatch(expected));

test.each([
  [null, /^failed: .*PLANFIRST_DATA_DIR/],
  [5 * 2 ** 20, /^warning: .*5 MB free/],
])("a data directory with %s bytes to write", (freeBytes, expected) => {
  expect(told(judgeDataDirectory({ path: "data", freeBytes }))).toMatch(expected);
});

test.each([
  [{ kind: "missing", reason: "Install it." }, /^failed: .*Fix: Install it\.$/],
  [{ kind: "ready", sandbox: { name: "none", confines: false } }, /^warning: .*unconfined/],
])("a sandbox that protects nothing never passes: %j", (choice, expected) => {
  expect(told(judgeSandbox(choice))).toMatch(expected);
});
