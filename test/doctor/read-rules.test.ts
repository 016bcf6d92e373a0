import { readFileSync } from "node:fs";
import { buildSchema, parse, validate } from "graphql";
import nock from "nock";
import { afterEach, expect, test } from "vitest";
import { readBaseRules, readPlanBranchRules } from "../../src/doctor/read-rules.ts";
import { plainOctokit } from "../../src/github/client.ts";

const origin = "http://127.0.0.1:9";
const api = {
  octokit: plainOctokit(origin, "t", new AbortController().signal),
  at: { owner: "o", repo: "r" },
};
const reply = (path: string, status: number, body: object) =>
  nock(origin).get(`/repos/o/r/${path}`).query(true).reply(status, body);

const protection = {
  pattern: "**/*",
  blocksCreations: false,
  requiredApprovingReviewCount: null,
  requiredStatusCheckContexts: ["ci"],
  requiresLinearHistory: false,
  viewerAllowedToDismissReviews: true,
  viewerCanPush: true,
};

afterEach(() => nock.cleanAll());

test("required checks come from rulesets and from protection, through a query that GitHub's schema accepts", async () => {
  const parameters = { required_status_checks: [{ context: "planfirst", integration_id: 7 }] };
  reply("rules/branches/main", 200, [{ type: "required_status_checks", ruleset_id: 5, parameters }]);
  reply("rulesets/5", 200, { name: "Main", current_user_can_bypass: "always" });
  const checks = [{ context: "ci", app_id: -1 }];
  reply("branches/main", 200, { protected: true, protection: { required_status_checks: { checks } } });
  let query = "";
  nock(origin)
    .post("/graphql")
    .reply(200, (_, body) => {
      query = body.query;
      return { data: { repository: { ref: { refUpdateRule: protection } } } };
    });

  expect(await readBaseRules(api, "main")).toMatchObject({
    rules: [{ ruleset: { name: '"Main"', bypassed: true } }],
    protection,
    requiredChecks: [
      { name: "ci", appId: null },
      { name: "planfirst", appId: 7 },
    ],
  });
  const schema = readFileSync(
    new URL("../../node_modules/@octokit/graphql-schema/schema.graphql", import.meta.url),
    "utf8",
  );
  expect(validate(buildSchema(schema, { assumeValid: true }), parse(query))).toEqual([]);
});

test("a plan without rulesets has no rules, but any other refusal is not taken for that", async () => {
  reply("branches/main", 200, { protected: false }).persist();
  reply("rules/branches/main", 403, { message: "Upgrade to GitHub Pro or make this repository public." });
  expect((await readBaseRules(api, "main")).rules).toEqual([]);
  reply("rules/branches/main", 403, { message: "Resource not accessible by integration" });
  await expect(readBaseRules(api, "main")).rejects.toThrow("not accessible");
});

test.each([
  ["**/*", [], "planfirst/1-example", true],
  ["*", [], "planfirst/1-example", false],
  ["*", ["planfirst"], "planfirst-1-example", true],
])("the base's protection %s, beside the branches %j, reaches %s: %s", async (pattern, branches, branch, reaches) => {
  const refs = branches.map((name) => ({ ref: `refs/heads/${name}`, object: { sha: "a" } }));
  reply("git/matching-refs/heads%2Fplanfirst", 200, refs);
  reply(`rules/branches/${encodeURIComponent(branch)}`, 200, []);
  const base = { protection: { ...protection, pattern } };

  const rules = await readPlanBranchRules(api, "planfirst", base);

  expect(rules).toEqual({ branch, rules: [], protection: reaches ? base.protection : null });
});
