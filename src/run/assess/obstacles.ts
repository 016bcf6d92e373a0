import type { Verdict } from "../intent.ts";
import type { Login } from "../issue.ts";
import type { Obstacle } from "../notice.ts";
import type { Facts } from "../situation.ts";

/** Everything that keeps the plan at the head from counting as approved. With none, implementation starts. */
export function obstaclesToApproval(facts: Facts): Obstacle[] {
  const { branch, settingsFile } = facts.snapshot;
  const obstacles: Obstacle[] = [];

  const errors = branch?.plan?.problems.filter(({ severity }) => severity === "error").length ?? 0;
  if (!branch?.plan) obstacles.push({ kind: "no-plan" });
  if (errors > 0) obstacles.push({ kind: "lint", errors });
  if (settingsFile.problems.length > 0) obstacles.push({ kind: "settings" });

  const objectors = latestVerdicts(facts).flatMap(({ kind, by }) => (kind === "changes-requested" ? [by] : []));
  if (objectors.length > 0) obstacles.push({ kind: "changes-requested", by: objectors });

  const approvers = approversOf(facts);
  const needed = settingsFile.settings.approvals;
  if (approvers.length < needed) {
    obstacles.push({ kind: "quorum", approvers, needed, unconfirmed: approversOf(facts, "unconfirmed") });
  }
  return obstacles;
}

export function approversOf(facts: Facts, standing: "counts" | "unconfirmed" = "counts"): Login[] {
  return latestVerdicts(facts)
    .filter((verdict) => verdict.kind === "approved" && verdict.standing === standing)
    .map(({ by }) => by);
}

/** As on GitHub: a person's latest verdict replaces their earlier ones, even once it is dismissed. */
function latestVerdicts({ run, snapshot }: Facts): Verdict[] {
  const inOrder = run.intent.verdicts.toSorted((a, b) => a.reviewId - b.reviewId);
  const latest = new Map(inOrder.map((verdict) => [verdict.by, verdict]));
  const dismissed = snapshot.pull?.reviews.filter(({ state }) => state === "dismissed").map(({ id }) => id) ?? [];
  return [...latest.values()].filter(({ reviewId }) => !dismissed.includes(reviewId));
}
