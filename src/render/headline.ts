import type { Ending } from "../run/intent.ts";
import type { InReview, Situation } from "../run/situation.ts";
import { code } from "../text/escape.ts";
import { counted, short } from "../text/wording.ts";
import { idleTitle } from "./idle-title.ts";
import { line, named, type Part, sentences } from "./markdown.ts";
import { needsOf } from "./needs.ts";
import { describeObstacle, isWorthSaying } from "./obstacles.ts";

/** What the run is doing or waiting for. `title` is plain text. */
export type Headline = { title: string; text: Part[] };

/** Nothing runs, and nothing will until a person acts. */
export function isIdle({ jobs, halt, stage }: Situation): boolean {
  return stage.phase === "blocked" || (halt !== null && jobs.length === 0);
}

export function headline(situation: Situation): Headline {
  const needs = needsOf(situation).map(({ text }) => text);
  if (isIdle(situation)) return { title: idleTitle(situation), text: needs };
  const { title, text } = stageHeadline(situation);
  return { title, text: [...text, ...needs] };
}

function stageHeadline(situation: Situation): Headline {
  const { stage, run, snapshot } = situation;
  switch (stage.phase) {
    case "planning":
      return {
        title: "Planning",
        text: [
          "The planner is reading the repository. A draft pull request with the plan follows; no code is written until you approve it.",
        ],
      };
    case "asking":
      return {
        title: "Waiting for an answer",
        text: [
          "The planner cannot write a sensible plan without an answer to its questions below. A maintainer's reply on this issue continues the run.",
        ],
      };
    case "revising": {
      const { waiting } = run.intent;
      const count = stage.round.feedback.length;
      const text = sentences(
        count > 0 ? `The planner is working through ${counted(count, "comment")}.` : "The planner is trying again.",
        waiting.length > 0 && `The next revision will cover ${counted(waiting.length, "later comment")}.`,
      );
      return { title: "Revising the plan", text: [text] };
    }
    case "in_review":
      return reviewHeadline(stage);
    case "implementing":
    case "blocked": {
      const verified = stage.tasks.filter(({ work }) => work.state === "verified").length;
      return { title: `Implementing: ${verified} of ${counted(stage.tasks.length, "task")} verified`, text: [] };
    }
    case "done": {
      const skipped = stage.tasks.filter(({ work }) => work.state === "skipped").length;
      const what = skipped > 0 ? `Apart from ${counted(skipped, "skipped task")}, everything` : "Everything";
      return {
        title: skipped > 0 ? `Verified, with ${counted(skipped, "task")} skipped` : "Verified",
        text: [
          `${what} passed on a clean checkout of ${short(snapshot.branch?.head ?? "")}. Review the code; a review that requests changes, or \`/plan <text>\`, gets a verified follow-up commit.`,
        ],
      };
    }
    case "ended":
      return {
        title: "Ended",
        text: [describeEnding(stage.ending, run.intent.request.label), blockedMerge(situation, stage.ending)],
      };
  }
}

function reviewHeadline({ obstacles, plannerFailure }: InReview): Headline {
  const invalid = obstacles.some(({ kind }) => kind === "lint" || kind === "no-plan");
  const failure =
    plannerFailure !== null &&
    `The planner did not finish. ${line(plannerFailure, 1_500)} Comment \`/plan retry\` to try again, give feedback, edit the plan by hand, or \`/plan quit\`.`;
  const moves = "Comment on the plan's lines to change it, approve this pull request to start the work, or close it.";
  return {
    title: invalid ? "The plan needs mending" : "Waiting for review of the plan",
    text: [failure, !invalid && moves, ...obstacles.filter(isWorthSaying).map(describeObstacle)],
  };
}

function blockedMerge({ snapshot }: Situation, { by, verifiedHead }: Ending): Part {
  const { settingsFile, pull, branch } = snapshot;
  const blocks = settingsFile.settings.requiredCheck && pull?.state === "open" && verifiedHead !== branch?.head;
  return (
    blocks &&
    by === null &&
    "The `planfirst` check does not pass for unverified work. To merge it anyway, comment `/plan quit` before the next run starts."
  );
}

const endings: Record<Ending["cause"], string> = {
  quit: "a maintainer quit it",
  merged: "its pull request was merged",
  "pull-closed": "its pull request was closed",
  "branch-deleted": "its branch was deleted",
  "issue-closed": "the issue was closed",
  "issue-gone": "the issue was transferred or deleted",
  "label-removed": "the label was removed",
};

export function describeEnding(ending: Ending, label: string): string {
  const why = ending.by ? `${named(ending.by)} quit it` : endings[ending.cause];
  return sentences(`This run ended because ${why}.`, howToStartAgain(ending, label));
}

/** A merge, and closing the issue, leave the label on, so it cannot be put on again. */
function howToStartAgain({ cause, verifiedHead }: Ending, label: string): Part {
  if (cause === "merged") return verifiedHead === null && "To plan what is left, comment `/plan` on the issue.";
  if (cause === "issue-closed") return "To start afresh, reopen the issue and comment `/plan`.";
  if (cause === "issue-gone") return "If it was transferred, comment `/plan` on it in its new repository.";
  return `To start afresh, label the issue ${code(label)} again.`;
}
