import { closingComment, handoverComment } from "../render/messages.ts";
import { comment, type Effect } from "../run/effect.ts";
import type { Ending } from "../run/intent.ts";
import { effectKey } from "../run/keys.ts";
import { spellingsOf } from "../run/label.ts";
import type { Situation } from "../run/situation.ts";

/** The label goes first, so that whoever sees the pull request close can put it on again. */
export function endingEffects(situation: Situation, ending: Ending): Effect[] {
  return [...labelEffects(situation, ending), ...pullEffects(situation, ending)];
}

function pullEffects(situation: Situation, ending: Ending): Effect[] {
  const { run, snapshot } = situation;
  const { pull, branch } = snapshot;
  // Whoever closed the pull request and opened it again wants it open.
  if (pull?.state !== "open" || !branch || ending.cause === "pull-closed") return [];

  const key = effectKey(run, "ended");
  const holdsCode = branch.changedPaths.some((path) => path !== run.intent.planPath);
  if (holdsCode) return comment(snapshot, key, pull.number, handoverComment(situation, ending));
  return [
    ...comment(snapshot, key, pull.number, closingComment(situation, ending)),
    { kind: "close-pull", key: effectKey(run, "close-pull"), pull: pull.number },
  ];
}

/** The label comes off, so that putting it on again starts the next run. */
function labelEffects({ run, snapshot, inbox }: Situation, { cause }: Ending): Effect[] {
  const stays = inbox.next !== null || ["label-removed", "issue-closed", "issue-gone", "merged"].includes(cause);
  if (stays) return [];
  // Recorded even if the label is already off, or it would be taken off a later request.
  const labels = spellingsOf(snapshot, run.intent.request.label);
  return [{ kind: "remove-labels", key: effectKey(run, "unlabel"), labels }];
}
