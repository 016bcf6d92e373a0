import { settingsPath } from "../config/settings.ts";
import type { Obstacle } from "../run/notice.ts";
import { counted } from "../text/wording.ts";
import { named, sentences } from "./markdown.ts";

/** The cause, and the next move. */
export function describeObstacle(obstacle: Obstacle): string {
  switch (obstacle.kind) {
    case "no-plan":
      return "The plan file is missing from the branch. Restore it, or comment `/plan <text>` to have it written again.";
    case "lint":
      return `The plan has ${counted(obstacle.errors, "error")}, marked on its lines by the \`planfirst\` check. Edit the file or comment on it, then approve the mended plan.`;
    case "settings":
      return `\`${settingsPath}\` has problems, listed in the status comment. Mend them on the default branch.`;
    case "changes-requested":
      return `${named(...obstacle.by)} requested changes. They must approve, or their review must be dismissed.`;
    case "quorum": {
      const { approvers, needed, unconfirmed } = obstacle;
      const who = approvers.length > 0 ? ` (${named(...approvers)})` : "";
      return sentences(
        `The plan has ${approvers.length} of ${counted(needed, "approval")}${who}; ${counted(needed - approvers.length, "more maintainer")} must approve.`,
        unconfirmed.length > 0 &&
          `It changed around the time that ${named(...unconfirmed)} approved, and GitHub has not said which version was read, so that approval must be given again.`,
      );
    }
  }
}

/** One plain approval is what every plan waits for, and needs no explaining. */
export function isWorthSaying(obstacle: Obstacle): boolean {
  if (obstacle.kind === "quorum") return obstacle.needed > 1 || obstacle.unconfirmed.length > 0;
  return obstacle.kind !== "settings";
}
