import type { Verdict } from "../intent.ts";
import type { Login } from "../issue.ts";
import type { Facts } from "../situation.ts";

export function objectorsOf(facts: Facts): Login[] {
  return latestVerdicts(facts).flatMap(({ kind, by }) => (kind === "changes-requested" ? by : []));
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
