import { type Halt, type Implementation, isImplementation, namedWork, type Situation } from "../run/situation.ts";
import { listed } from "../text/wording.ts";

const halts: Record<Halt["kind"], string> = {
  stopped: "Stopped",
  settings: "Blocked: the settings file has problems",
  fault: "Blocked: a job could not run",
  "pull-refused": "Blocked: GitHub refused the pull request",
  "ready-refused": "Verified, but still a draft",
};

const blocks = {
  attempts: "failed three times",
  removed: "is no longer on the branch",
  undone: "was undone by a later commit",
  workflow: "needs a workflow change by hand",
  unsupported: "must be done by hand",
};

/** The most important reason why nothing runs. A pull request's list of checks shows no more than this. */
export function idleTitle({ halt, stage }: Situation): string {
  if (halt) return halts[halt.kind];
  return (isImplementation(stage) && implementationTitle(stage)) || "Blocked";
}

function implementationTitle(stage: Implementation): string | null {
  const { verification, doubts, strayApprovals } = stage;
  for (const { name, work } of namedWork(stage)) {
    if (work.state === "blocked") return `Blocked: ${name} ${blocks[work.cause]}`;
  }
  if (verification.state === "fails-on-base") return "Waiting for a maintainer to accept a failure that the base has";
  if (verification.state === "failed" || verification.state === "unrepaired") {
    return "Blocked: the last verification failed";
  }

  const doubted = new Set(doubts.flatMap(({ target, acceptedBy }) => (acceptedBy === null ? target : [])));
  if (doubted.size > 0) return `Waiting for a maintainer to accept ${listed([...doubted], 3)}`;
  return strayApprovals.length > 0 ? "Blocked: an approval could not be dismissed" : null;
}
