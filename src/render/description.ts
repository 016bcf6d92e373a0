import { isImplementation, type Situation } from "../run/situation.ts";
import { keepStart } from "../text/cut.ts";
import { code } from "../text/escape.ts";
import { commitText } from "../text/triggers.ts";
import { describeEnding } from "./headline.ts";
import { planUrl } from "./links.ts";
import { blocks, bullets, folded, line, named, type Part, section } from "./markdown.ts";
import { summary } from "./summary.ts";
import { tokensUsed } from "./tokens.ts";

const APPROACH_LINES = 5;

/** Leaves room for what people add around the app's block. */
const MAX_BYTES = 45_000;

/** Stands before the title where GitHub has no drafts. */
export const NOT_READY = "[Plan only] ";

export function pullTitle({ run, snapshot }: Situation): string {
  const title = commitText(keepStart(snapshot.branch?.plan?.plan?.title ?? run.intent.request.issue.title, 200));
  return title || "Plan";
}

/** The app's block of the pull request's description. Null when it is to be left as it is. */
export function description(situation: Situation): string | null {
  const { stage, ref, snapshot, run } = situation;
  if (stage.phase === "ended" && stage.ending.verifiedHead !== null) return null;

  const plan = run.intent.approval?.plan ?? snapshot.branch?.plan?.plan;
  const approach = section(
    "## Approach",
    (plan?.approachPoints ?? []).slice(0, APPROACH_LINES).map((point) => line(point)),
  );
  const outcome = plan && line(plan.outcome);
  if (stage.phase === "ended") {
    return blocks([
      `Planned for #${ref.number}. ${describeEnding(stage.ending, run.intent.request.label)}`,
      outcome,
      approach,
    ]);
  }
  if (!isImplementation(stage)) {
    const intro = `The plan for #${ref.number}, in ${code(run.intent.planPath)}. No code is written for it until it is approved.`;
    return blocks(
      [notReadyNote(situation), intro, outcome, plannerNote(situation), approach, ...yourMove, tokensUsed(situation)],
      MAX_BYTES,
    );
  }

  const { approval } = stage;
  const approved = `[The plan](${planUrl(situation, approval.commit)}) was approved by ${named(...approval.approvers)}.`;
  if (!stage.summary) {
    const intro = `Implementing #${ref.number}. ${approved} Each task reports in its own check.`;
    return blocks([notReadyNote(situation), intro, outcome, approach], MAX_BYTES);
  }
  const partial = stage.tasks.some(({ work }) => work.state === "skipped");
  const intro = `${partial ? "Part of" : "Closes"} #${ref.number}. ${approved}`;
  return blocks([intro, outcome, approach, ...summary(situation, stage), tokensUsed(situation)], MAX_BYTES);
}

function notReadyNote({ snapshot }: Situation): Part {
  return (
    snapshot.pull?.draft === false &&
    "**Do not merge yet.** This pull request is not a draft, but its work is not finished."
  );
}

function plannerNote({ stage, snapshot }: Situation): Part {
  if (stage.phase !== "in_review" || stage.plannerFailure === null || snapshot.branch?.plan?.plan) return null;
  return `**The planner did not finish this plan.** ${line(stage.plannerFailure, 1_500)} Finish it by hand, give feedback, or comment \`/plan quit\`.`;
}

const yourMove = [
  section("## Your move", [
    "**Comment** on the plan's lines, under Files changed. One review gives one revision, and every comment gets a reply.",
    "**Approve** to start the work. That approves this plan, not the code to come.",
    "**Close** this pull request if the work is not worth doing. That is a fine outcome.",
  ]),
  folded(
    "What to check",
    bullets([
      "**Scope:** it covers the issue, and nothing else.",
      "**Approach:** you would build it this way.",
      "**Reuse:** it builds on what the repository has.",
      "**Risks:** migrations, breaking changes and rollout are dealt with.",
      "**Verification:** the commands would fail if the work were wrong.",
      "**Size:** you could review each task in one sitting.",
    ]),
  ),
];
