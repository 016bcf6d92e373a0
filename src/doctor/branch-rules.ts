import picomatch from "picomatch";
import { settingsPath } from "../config/settings.ts";
import { freePass } from "../render/checks.ts";
import { failed, type MaybeFinding, warning } from "./finding.ts";
import type { BaseRules, BranchRule, BranchRules, Protection, RequiredCheck } from "./read-rules.ts";

/** Rules that a direct commit of the app cannot meet, each with what it does to a branch. */
const blocking: Partial<Record<string, string>> = {
  creation: "forbids creating",
  update: "forbids updating",
  pull_request: "requires a pull request for each change to",
  merge_queue: "requires a merge queue for each change to",
  required_status_checks: "requires passing checks before each commit to",
  required_deployments: "requires a deployment before each commit to",
  workflows: "requires a workflow to pass before each commit to",
  code_scanning: "requires a code scan before each commit to",
};

/** Rules on what varies from commit to commit, or from one GitHub to another. */
const patterned: Partial<Record<string, string>> = {
  branch_name_pattern: "branch names",
  commit_message_pattern: 'commit messages, such as the app\'s "Add the plan for #1" and "T1: …",',
  commit_author_email_pattern: "authors' addresses, such as the app's no-reply one,",
  committer_email_pattern: "committers' addresses, such as GitHub's no-reply one,",
};

type AppIds = { appId: number; installationId: number };

const STAYS_DRAFT = "so a pull request stays a draft until a person dismisses the approval of its plan";

const NO_MERGES = "forbids merge commits on plan branches, so the app cannot bring one up to date with its base.";

/** What would stop the app from committing to `branch`, which stands for any plan's, with its plan at `planPath`. */
export function judgePlanBranch({ branch, rules, protection }: BranchRules, planPath: string): MaybeFinding[] {
  return [
    ...rules.filter(({ ruleset }) => !ruleset.bypassed).map((rule) => judgeRule(rule, branch, planPath)),
    protection !== null && judgeProtection(protection),
  ];
}

function judgeRule({ type, parameters, ruleset }: BranchRule, branch: string, planPath: string): MaybeFinding {
  const subject = `The ruleset ${ruleset.name}`;
  const bypass = "add the App to that ruleset's bypass list.";
  const prefix = branch.replace(/[/-]\d[^/]*$/, "");
  const fix = `Exclude ${prefix}/**/* and ${prefix}-* from its target branches, or ${bypass}`;

  if (blocking[type]) return failed(`${subject} ${blocking[type]} a branch such as ${branch}.`, fix);
  if (type === "required_linear_history") return warning(`${subject} ${NO_MERGES}`, fix);
  if (parameters.restricted_file_paths?.some((glob) => glob && picomatch.isMatch(planPath, glob, { dot: true }))) {
    return failed(`${subject} forbids pushing ${planPath}.`, `Set \`planDir\` to another folder, or ${bypass}`);
  }
  if (parameters.restricted_file_extensions?.some((extension) => /^(\*?\.)?md$/i.test(extension))) {
    return failed(`${subject} forbids pushing Markdown, as plans are.`, `Allow *.md, or ${bypass}`);
  }
  if (!patterned[type]) return false;

  const demand = `${parameters.negate ? "not " : ""}${parameters.operator} ${parameters.pattern}`;
  const allowed = type === "branch_name_pattern" ? allows(parameters, branch) : null;
  if (allowed === null)
    return warning(`${subject} may refuse the app: it holds ${patterned[type]} to "${demand}".`, fix);
  return (
    !allowed &&
    failed(`${subject} refuses the name ${branch}, by "${demand}".`, `Set \`branchPrefix\` to fit. Or: ${fix}`)
  );
}

function judgeProtection(protection: Protection): MaybeFinding {
  const subject = `The branch protection rule ${protection.pattern}`;
  const fix = "Narrow its pattern under Settings, Branches, so that it leaves out the app's branches.";
  const demands = [
    protection.blocksCreations && "restricts their creation",
    !protection.viewerCanPush && "does not let the App push",
    (protection.requiredApprovingReviewCount ?? 0) > 0 && "requires reviews",
    (protection.requiredStatusCheckContexts ?? []).length > 0 && "requires passing checks",
  ].filter(Boolean);
  if (demands.length > 0) return failed(`${subject} covers plan branches, and ${demands.join(" and ")}.`, fix);
  return protection.requiresLinearHistory && warning(`${subject} ${NO_MERGES}`, fix);
}

/** Null where it cannot be told: GitHub's regular expressions are RE2's, and not all of them are JavaScript's. */
function allows({ operator, pattern = "", negate = false }: BranchRule["parameters"], text: string): boolean | null {
  if (operator === "starts_with") return text.startsWith(pattern) !== negate;
  if (operator === "ends_with") return text.endsWith(pattern) !== negate;
  if (operator === "contains") return text.includes(pattern) !== negate;
  try {
    return new RegExp(pattern, "u").test(text) !== negate;
  } catch {
    return null;
  }
}

/** What would keep pull requests into the default branch from merging, or let unverified work merge. */
export function judgeBaseBranch(base: BaseRules, requiredCheck: boolean, self: AppIds): MaybeFinding[] {
  const { branch, rules, protection, requiredChecks } = base;
  const dismissesStale = rules.some(({ parameters }) => parameters.dismiss_stale_reviews_on_push);
  return [
    ...requiredChecks.flatMap((check) => judgeRequired(check, branch, requiredCheck, self)),
    requiredCheck &&
      !requiredChecks.some(({ name }) => name === freePass.name) &&
      warning(
        `\`requiredCheck\` is on, but no rule on ${branch} requires the planfirst check, so unverified work can merge.`,
        "Add planfirst, from this App, to the branch's required status checks.",
      ),
    // Where a push dismisses approvals, the app's first commit of code does that for it.
    ...rules.map((rule) => !dismissesStale && judgeDismissals(rule, self)),
    !dismissesStale &&
      protection?.viewerAllowedToDismissReviews === false &&
      warning(
        `The branch protection rule ${protection.pattern} may not let the App dismiss reviews, ${STAYS_DRAFT}.`,
        'Add the App under "Restrict who can dismiss pull request reviews", or have stale approvals dismissed.',
      ),
  ];
}

function judgeRequired(required: RequiredCheck, branch: string, requiredCheck: boolean, self: AppIds): MaybeFinding[] {
  const { name, appId } = required;
  if (name.startsWith(`${freePass.name} / `)) {
    const message = `${branch} requires the check "${name}", which other pull requests never get.`;
    return [failed(message, "Require only the check named planfirst, which covers every task.")];
  }
  if (name !== freePass.name) return [];
  const chooseSource = "Choose this App as that check's source in the branch's rules.";
  return [
    !requiredCheck &&
      failed(
        `${branch} requires the planfirst check, which pull requests without a plan never get, so they cannot merge.`,
        `Set \`requiredCheck: true\` in ${settingsPath}, or stop requiring the check.`,
      ),
    appId === null
      ? warning(`${branch} accepts the planfirst check from any source, so any writer can pass it.`, chooseSource)
      : appId !== self.appId && failed(`${branch} requires the planfirst check from another App.`, chooseSource),
  ];
}

function judgeDismissals({ parameters, ruleset }: BranchRule, { appId, installationId }: AppIds): MaybeFinding {
  const { enabled = false, allowed_actors: actors = [] } = parameters.dismissal_restriction ?? {};
  const isAllowed = actors.some(
    ({ type, id }) => type.startsWith("Integration") && [appId, installationId].includes(id),
  );
  if (!enabled || isAllowed) return false;
  return failed(
    `The ruleset ${ruleset.name} does not let the App dismiss reviews, ${STAYS_DRAFT}.`,
    "Add the App to those who may dismiss reviews in that ruleset, or have stale approvals dismissed.",
  );
}
