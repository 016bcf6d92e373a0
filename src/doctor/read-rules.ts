import picomatch from "picomatch";
import { z } from "zod";
import type { Api } from "../github/client.ts";
import { orRefusal, refusalOf, statusOf } from "../github/errors.ts";
import { branchHeads } from "../github/repository.ts";

// GitHub has two systems, rulesets and branch protection, and a branch obeys both.

const ruleSchema = z.object({
  type: z.string(),
  ruleset_id: z.number(),
  parameters: z
    .object({
      operator: z.string(),
      pattern: z.string(),
      negate: z.boolean(),
      restricted_file_paths: z.array(z.string()),
      restricted_file_extensions: z.array(z.string()),
      required_status_checks: z.array(z.object({ context: z.string(), integration_id: z.number().nullish() })),
      dismiss_stale_reviews_on_push: z.boolean(),
      dismissal_restriction: z.object({
        enabled: z.boolean(),
        allowed_actors: z.array(z.object({ id: z.number(), type: z.string() })).optional(),
      }),
    })
    .partial()
    .default({}),
});

/** All of a protection rule that can be read without the administration permission. */
const protectionSchema = z.object({
  pattern: z.string(),
  blocksCreations: z.boolean(),
  requiredApprovingReviewCount: z.number().nullable(),
  requiredStatusCheckContexts: z.array(z.string().nullable()).nullable(),
  requiresLinearHistory: z.boolean(),
  viewerAllowedToDismissReviews: z.boolean(),
  viewerCanPush: z.boolean(),
});

const protectionQuery = `query ($owner: String!, $repo: String!, $ref: String!) {
  repository(owner: $owner, name: $repo) {
    ref(qualifiedName: $ref) { refUpdateRule { ${Object.keys(protectionSchema.shape).join(" ")} } }
  }
}`;

const protectionReply = z.object({
  repository: z.object({ ref: z.object({ refUpdateRule: protectionSchema.nullable() }).nullable() }),
});

type Ruleset = { name: string; bypassed: boolean };
export type BranchRule = Omit<z.infer<typeof ruleSchema>, "ruleset_id"> & { ruleset: Ruleset };
export type Protection = z.infer<typeof protectionSchema>;
export type BranchRules = { branch: string; rules: BranchRule[]; protection: Protection | null };

/** `appId` is null if any source may pass it. */
export type RequiredCheck = { name: string; appId: number | null };
export type BaseRules = BranchRules & { requiredChecks: RequiredCheck[] };

export async function readBaseRules(api: Api, branch: string): Promise<BaseRules> {
  const [rules, { protection, requiredChecks: checks }] = await Promise.all([
    readRules(api, branch),
    readProtection(api, branch),
  ]);
  const fromRulesets = rules
    .flatMap(({ parameters }) => parameters.required_status_checks ?? [])
    .map(({ context, integration_id }) => ({ name: context, appId: integration_id ?? null }));
  const distinct = new Map([...checks, ...fromRulesets].map((check) => [`${check.appId} ${check.name}`, check]));
  return { branch, rules, protection, requiredChecks: [...distinct.values()] };
}

/**
 * The rules for a branch such as the next plan would get. Protection shows only on a branch that exists, so it is
 * taken from an earlier plan's, or else from the base, if its pattern reaches this far.
 */
export async function readPlanBranchRules(api: Api, prefix: string, base: BranchRules): Promise<BranchRules> {
  const existing = [...(await branchHeads(api, prefix)).keys()];
  const start = `${prefix}${existing.includes(prefix) ? "-" : "/"}`;
  const branch = `${start}1-example`;
  const earlier = existing.find((name) => name.startsWith(start));
  const { protection } = earlier ? await readProtection(api, earlier) : base;
  const applies = protection !== null && picomatch.isMatch(branch, protection.pattern);
  return { branch, rules: await readRules(api, branch), protection: applies ? protection : null };
}

async function readRules(api: Api, branch: string): Promise<BranchRule[]> {
  const listed = await api.octokit
    .paginate("GET /repos/{owner}/{repo}/rules/branches/{branch}", { ...api.at, branch, per_page: 100 })
    .catch((error: unknown) => {
      // A private repository on a free plan has no rulesets, and neither has an old GitHub Enterprise Server.
      const refusal = refusalOf(error);
      if (refusal && (statusOf(error) === 404 || /^Upgrade to/.test(refusal.reason))) return [];
      throw error;
    });
  const rules = z.array(ruleSchema).parse(listed);
  const bySet = [...new Set(rules.map(({ ruleset_id }) => ruleset_id))].map(async (id) => {
    const ruleset = await readRuleset(api, id);
    return rules
      .filter(({ ruleset_id }) => ruleset_id === id)
      .map(({ type, parameters }) => ({ type, parameters, ruleset }));
  });
  return (await Promise.all(bySet)).flat();
}

/** A branch's rules are listed whether or not the one who asks may bypass them. */
async function readRuleset({ octokit, at }: Api, id: number): Promise<Ruleset> {
  const reply = await orRefusal(octokit.rest.repos.getRepoRuleset({ ...at, ruleset_id: id }));
  if (reply.kind === "refused") return { name: String(id), bypassed: false };
  const { name, current_user_can_bypass: bypass } = reply.value.data;
  return { name: `"${name}"`, bypassed: bypass === "always" || bypass === "exempt" };
}

async function readProtection(
  { octokit, at }: Api,
  branch: string,
): Promise<Pick<BaseRules, "protection" | "requiredChecks">> {
  const { data } = await octokit.rest.repos.getBranch({ ...at, branch });
  if (!data.protected) return { protection: null, requiredChecks: [] };
  const reply = protectionReply.parse(await octokit.graphql(protectionQuery, { ...at, ref: `refs/heads/${branch}` }));
  const checks = (data.protection.required_status_checks?.checks ?? []).map(({ context, app_id }) => ({
    name: context,
    // Any source is also written as -1.
    appId: app_id !== null && app_id > 0 ? app_id : null,
  }));
  return { protection: reply.repository.ref?.refUpdateRule ?? null, requiredChecks: checks };
}
