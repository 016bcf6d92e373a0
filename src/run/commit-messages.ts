import type { PlanChange, Task } from "../plan/plan.ts";
import { type CommitStyle, inStyle, typeOf } from "../project/commit-style.ts";
import { keepStart } from "../text/cut.ts";
import { commitText } from "../text/triggers.ts";
import { listed } from "../text/wording.ts";
import { firstDraftKey } from "./keys.ts";
import { resultOf } from "./run.ts";
import type { Facts } from "./situation.ts";

/** The setting, or else what the repository did when the plan was first drafted. */
export function commitStyle(facts: Facts): CommitStyle | undefined {
  const learnt = resultOf(facts.run, firstDraftKey(facts), "planned")?.customs?.commitStyle;
  return facts.snapshot.settingsFile.settings.commitStyle ?? learnt;
}

export function planCommitMessage(facts: Facts): string {
  return inStyle(commitStyle(facts), "docs", `Add the plan for #${facts.ref.number}`);
}

export function revisionCommitMessage(facts: Facts, changes: PlanChange[]): string {
  const subjects = listed(
    changes.map(({ subject }) => subject),
    4,
  );
  return inStyle(commitStyle(facts), "docs", subjects ? commitText(`Revise the plan: ${subjects}`) : "Revise the plan");
}

export function taskCommitMessage(facts: Facts, { id, title, files }: Task): string {
  const style = commitStyle(facts);
  const paths = files.map(({ path }) => path);
  const subject = style === "conventional" ? inStyle(style, typeOf(title, paths), title) : `${id}: ${title}`;
  return `${commitText(keepStart(subject, 200))}\n\nPlan-Task: ${id}`;
}

/** In git's own words, which commit linters let pass. */
export function mergeCommitMessage(baseBranch: string, conflicts: string[]): string {
  const resolved = conflicts.length > 0 ? `\n\n${commitText(`Conflicts in ${listed(conflicts, 20)}.`)}` : "";
  return commitText(`Merge branch '${baseBranch}'`) + resolved;
}

const fixed = {
  repair: ["fix", "Repair what the last verification found"],
  review: ["fix", "Repair what the review found"],
  ci: ["fix", "Repair what CI found"],
  followUp: ["fix", "Make the changes asked for in review"],
  planRemoval: ["docs", "Remove the plan file"],
} as const;

export function commitMessage(facts: Facts, purpose: keyof typeof fixed): string {
  const [type, subject] = fixed[purpose];
  return inStyle(commitStyle(facts), type, subject);
}
