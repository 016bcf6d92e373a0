import { settingsPath } from "../config/settings.ts";
import type { BaseRules, RequiredCheck, Rule } from "../github/read-rules.ts";
import { freePass } from "../render/checks.ts";
import { type Finding, failed, warning } from "./finding.ts";

type Self = { appId: number; installationId: number };

const STAYS_DRAFT = "so a pull request stays a draft until a person dismisses the approval of its plan";

/** What would keep pull requests into the default branch from merging, or let unverified work merge. */
export function judgeBaseBranch(base: BaseRules, requiredCheck: boolean, self: Self): (Finding | false)[] {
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

function judgeRequired(
  { name, appId }: RequiredCheck,
  branch: string,
  requiredCheck: boolean,
  self: Self,
): (Finding | false)[] {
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

function judgeDismissals({ parameters, ruleset }: Rule, { appId, installationId }: Self): Finding | false {
  const { enabled = false, allowed_actors: actors = [] } = parameters.dismissal_restriction ?? {};
  const isAllowed = actors.some(
    ({ type, id }) => type.startsWith("Integration") && [appId, installationId].includes(id),
  );
  return (
    enabled &&
    !isAllowed &&
    failed(
      `The ruleset ${ruleset.name} does not let the App dismiss reviews, ${STAYS_DRAFT}.`,
      "Add the App to those who may dismiss reviews in that ruleset, or have stale approvals dismissed.",
    )
  );
}
