import { expect, test } from "vitest";
import { whereCommandsRun } from "../../../src/jobs/plan/prompt.ts";

test("the planner is told what setup installs, or that nothing is installed", () => {
  expect(whereCommandsRun(["npm ci", "make tools"])).toContain("npm ci\nmake tools\n");
  expect(whereCommandsRun(["npm ci"])).not.toContain("No setup runs");
  expect(whereCommandsRun([])).toMatch(/No setup runs.*\.github\/planfirst\.yml/);
});
