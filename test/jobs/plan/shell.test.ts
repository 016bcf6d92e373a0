import { expect, test } from "vitest";
import { readOnlyShell } from "../../../src/jobs/plan/plan.ts";
import { SandboxError } from "../../../src/sandbox/sandbox.ts";

test("a workspace that does not open is the planner's news, and no fault of the job", async () => {
  const sandbox = { confines: true, open: () => Promise.reject(new SandboxError("The image lacks git.")) };
  const context = { sandbox: { kind: "ready", sandbox }, clone: {}, settings: {} };
  const [run] = readOnlyShell({ commit: "commit", planPath: "plan.md" }, context).tools;
  expect(await run.call({ command: "ls" })).toContain("The image lacks git. Go on");
});
