import type { Login } from "../issue.ts";
import type { NoticeContent } from "../notice.ts";
import { type ChoiceCommand, type Command, mayBeText } from "../parse-command.ts";
import type { Facts } from "../situation.ts";
import { end } from "./ending.ts";
import { choose, isRefusal, resume, type Steered } from "./steer.ts";
import { type IssueFacts, tell, withIntent } from "./update.ts";

/** Who gave a command, and where. One in a review has neither `on` nor `commentId`. */
export type Caller = { key: string; by: Login; on?: number; commentId?: number };

/** Carries a maintainer's command out, or says why not. Null if its words are feedback after all. */
export function obey(facts: Facts, command: Command, caller: Caller): Facts | null {
  if (command.verb === "help") return answer(facts, caller, { kind: "help" });
  if (command.verb === "status" || command.verb === "bare") return answer(facts, caller, { kind: "status" });

  const steered = steer(facts, command, caller.by);
  if (steered === null) return null;
  if (!isRefusal(steered)) return acknowledge(steered, caller);
  return mayBeText(command) ? null : answer(facts, caller, { kind: "cannot", refusal: steered });
}

function steer(facts: Facts, command: Command, by: Login): Steered | null {
  switch (command.verb) {
    case "quit":
      return end(facts, "quit", by);
    case "stop":
      return withIntent(facts, { stoppedBy: by });
    case "resume":
      return resume(facts);
    case "retry":
    case "skip":
    case "accept":
      return chooseEach(facts, command, by);
    default:
      return null;
  }
}

/** For all of the targets, or if one is refused, for none. */
function chooseEach(facts: Facts, { verb, targets, remark }: ChoiceCommand, by: Login): Steered {
  let steered: Steered = facts;
  for (const target of targets.length > 0 ? targets : [null]) {
    if (!isRefusal(steered)) steered = choose(steered, { verb, target, remark, by });
  }
  return steered;
}

export function acknowledge(facts: Facts, caller: Caller): Facts {
  const { commentId } = caller;
  return commentId === undefined ? facts : answer(facts, caller, { kind: "received", commentId });
}

export function answer<F extends IssueFacts>(facts: F, { key, by, on }: Caller, says: NoticeContent): F {
  return tell(facts, { topic: key, to: [by], on }, says);
}
