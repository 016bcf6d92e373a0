import { expect, test } from "vitest";
import { readMergeChecks } from "../../src/github/merge-checks.ts";

const aRun = (id: number, suite: number, conclusion: string | null, app = 2) => ({
  ...{ id, name: "test", status: conclusion ? "completed" : "queued", conclusion },
  ...{ check_suite: { id: suite }, app: { id: app, slug: "ci" }, output: { annotations_count: 0 } },
});

test.each([
  ["a re-run has passed", [aRun(1, 1, "failure"), aRun(2, 1, "success")], 0],
  ["a re-run is under way", [aRun(1, 1, "failure"), aRun(2, 1, null)], 0],
  ["another workflow's job of that name has passed", [aRun(1, 1, "timed_out"), aRun(2, 2, "success")], 1],
  ["it was cancelled", [aRun(1, 1, "cancelled")], 0],
  ["it is the app's own", [aRun(1, 1, "failure", 1)], 0],
])("the failures where %s", async (_, runs, count) => {
  const octokit = { rest: { checks: {} }, paginate: async () => runs };
  const api = { octokit, app: { id: 1 }, permissions: async () => [], redact: String };
  expect((await readMergeChecks(api, 1, { head: "a", behind: false })).ci.failures).toHaveLength(count);
});
