import { expect, test } from "vitest";
import { whereCommandsRun } from "../../../src/jobs/plan/prompt.ts";

test("the planner is told what setup installs, or that nothing is installed", () => {
  const setup = { install: [{ command: "npm ci" }], build: [{ command: "make tools" }], tests: ["npm test"] };
  expect(whereCommandsRun(setup)).toMatch(/npm ci\nmake tools\n.*npm test/s);
  expect(whereCommandsRun(setup)).not.toContain("No setup runs");
  expect(whereCommandsRun({ install: [], build: [], tests: [] })).toMatch(/No setup runs.*a Setup line/s);
});
