import { describe, expect, test } from "vitest";
import { judgeBaseBranch, judgePlanBranch } from "../../src/doctor/branch-rules.ts";
import { told } from "./told.ts";

const rule = (type, parameters = {}, bypassed = false) => ({ type, parameters, ruleset: { name: "R", bypassed } });
const protection = (facts) => ({ pattern: "**/*", viewerCanPush: true, viewerAllowedToDismissReviews: true, ...facts });
const nothing = /^$/;

describe("on a plan's branch", () => {
  const judge = (facts) =>
    told(judgePlanBranch({ branch: "planfirst/1-a", rules: [], protection: null, ...facts }, "plans/1-a.md"));
  const naming = (operator, pattern, negate = false) => rule("branch_name_pattern", { operator, pattern, negate });

  test.each([
    [rule("creation"), /^failed: .*forbids creating.*bypass list/],
    [rule("creation", {}, true), nothing],
    [rule("pull_request"), /^failed/],
    [rule("required_status_checks"), /^failed/],
    [rule("required_linear_history"), /^warning: .*up to date/],
    [rule("required_signatures"), nothing],
    [rule("non_fast_forward"), nothing],
    [naming("starts_with", "feature/"), /^failed: .*refuses the name/],
    [naming("starts_with", "feature/", true), nothing],
    [naming("regex", "^(fix|planfirst)/"), nothing],
    [naming("regex", "(?P<kind>fix)/"), /^warning: .*may refuse/],
    [rule("commit_message_pattern", { operator: "regex", pattern: "^feat" }), /^warning: .*commit messages/],
    [rule("file_path_restriction", { restricted_file_paths: ["plans/**/*"] }), /^failed: .*planDir/],
    [rule("file_path_restriction", { restricted_file_paths: ["secrets/*"] }), nothing],
    [rule("file_extension_restriction", { restricted_file_extensions: ["*.md"] }), /^failed: .*Markdown/],
  ])("the rule %j", (each, expected) => expect(judge({ rules: [each] })).toMatch(expected));

  test.each([
    [{}, nothing],
    [{ viewerCanPush: false, requiredApprovingReviewCount: 1 }, /^failed: .*App push and requires reviews/],
    [{ requiresLinearHistory: true }, /^warning/],
  ])("the protection %j", (facts, expected) => expect(judge({ protection: protection(facts) })).toMatch(expected));
});

describe("on the default branch", () => {
  const judge = (facts, requiredCheck = false) => {
    const base = { branch: "trunk", rules: [], protection: null, requiredChecks: [], ...facts };
    return told(judgeBaseBranch(base, requiredCheck, { appId: 7, installationId: 70 }));
  };

  test.each([
    ["planfirst", 7, true, nothing],
    ["ci", null, false, nothing],
    ["planfirst", 7, false, /^failed: .*Set `requiredCheck: true`/],
    ["planfirst", null, true, /^warning: .*any source/],
    ["planfirst", 8, true, /^failed: .*another App/],
    ["planfirst / Verification", 7, false, /^failed: .*Require only/],
    ["ci", null, true, /^warning: .*unverified work can merge/],
  ])("requiring %s from %s, with requiredCheck %s", (name, appId, requiredCheck, expected) => {
    expect(judge({ requiredChecks: [{ name, appId }] }, requiredCheck)).toMatch(expected);
  });

  const restricting = (allowed_actors, dismiss_stale_reviews_on_push = false) => ({
    rules: [
      rule("pull_request", { dismissal_restriction: { enabled: true, allowed_actors }, dismiss_stale_reviews_on_push }),
    ],
  });

  test.each([
    ["open to all", { rules: [rule("pull_request")] }, nothing],
    ["for a team", restricting([{ type: "Team", id: 7 }]), /^failed: .*stays a draft/],
    ["for the App", restricting([{ type: "IntegrationInstallation", id: 70 }]), nothing],
    ["for nobody, but a push dismisses", restricting([], true), nothing],
    ["restricted by protection", { protection: protection({ viewerAllowedToDismissReviews: false }) }, /^warning/],
  ])("dismissals %s", (_, facts, expected) => expect(judge(facts)).toMatch(expected));
});
