import picomatch from "picomatch";
import type { BranchRules, Protection, Rule } from "../github/read-rules.ts";
import { type Finding, failed, warning } from "./finding.ts";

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

const NO_MERGES = "forbids merge commits on plan branches, so the app cannot bring one up to date with its base.";

/** What would stop the app from committing to `branch`, which stands for any plan's, with its plan at `planPath`. */
export function judgePlanBranch({ branch, rules, protection }: BranchRules, planPath: string): (Finding | false)[] {
  return [
    ...rules.filter(({ ruleset }) => !ruleset.bypassed).map((rule) => judgeRule(rule, branch, planPath)),
    protection !== null && judgeProtection(protection),
  ];
}

function judgeRule({ type, parameters, ruleset }: Rule, branch: string, planPath: string): Finding | false {
  const subject = `The ruleset ${ruleset.name}`;
  const bypass = "add the App to that ruleset's bypass list.";
  const fix = `Exclude planfirst/**/* and planfirst-* from its target branches, or ${bypass}`;

  if (blocking[type]) return failed(`${subject} ${blocking[type]} a branch such as ${branch}.`, fix);
  if (type === "required_linear_history") return warning(`${subject} ${NO_MERGES}`, fix);
  if (parameters.restricted_file_paths?.some((glob) => matchesGlob(glob, planPath))) {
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
  return !allowed && failed(`${subject} refuses the name ${branch}, by "${demand}".`, fix);
}

function judgeProtection(protection: Protection): Finding | false {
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

function matchesGlob(glob: string, path: string): boolean {
  return glob !== "" && picomatch.isMatch(path, glob, { dot: true });
}

/** Null where it cannot be told: GitHub's regular expressions are RE2's, and not all of them are JavaScript's. */
function allows({ operator, pattern = "", negate = false }: Rule["parameters"], text: string): boolean | null {
  if (operator === "starts_with") return text.startsWith(pattern) !== negate;
  if (operator === "ends_with") return text.endsWith(pattern) !== negate;
  if (operator === "contains") return text.includes(pattern) !== negate;
  try {
    return new RegExp(pattern, "u").test(text) !== negate;
  } catch {
    return null;
  }
}
