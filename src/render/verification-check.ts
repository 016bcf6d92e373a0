import type { Check } from "../run/check.ts";
import { type Implementation, VERIFICATION } from "../run/situation.ts";
import { listed } from "../text/wording.ts";
import { accept, CHECK_NAME, PAUSED, retry } from "./check-parts.ts";
import { attemptHistory, command, evidence } from "./evidence.ts";
import { annotationsOf, doubtNote } from "./findings.ts";
import { blocks } from "./markdown.ts";
import { describeVerificationBlock, openDoubts, verificationState } from "./work.ts";

export function verificationCheck(stage: Implementation, idle: boolean): Check {
  const { verification, excused } = stage;
  const doubts = stage.doubts.filter(({ target }) => target === VERIFICATION);
  const open = openDoubts(stage, VERIFICATION);
  const check: Check = {
    name: `${CHECK_NAME} / ${VERIFICATION}`,
    target: VERIFICATION,
    state: "queued",
    title: verificationState(verification, open),
    summary: blocks([
      describeVerificationBlock(verification),
      ...doubts.map(doubtNote),
      excused.length > 0 &&
        `Not run, since a maintainer accepted that it fails on the base: ${listed(excused.map(command))}.`,
      ...("verified" in verification
        ? evidence(verification.verified)
        : ["Every task's commands and the plan's own run on a clean checkout of the head."]),
      ...("work" in verification ? attemptHistory(verification.work.failed) : []),
    ]),
    annotations: doubts.flatMap(({ change }) => annotationsOf(change)),
    buttons: [],
  };
  switch (verification.state) {
    case "waiting":
      return idle ? { ...check, state: "cancelled" } : check;
    case "running":
    case "repairing":
      return idle ? { ...check, ...PAUSED } : { ...check, state: "in_progress" };
    case "passed":
      return open.length > 0
        ? { ...check, state: "action_required", buttons: [accept] }
        : { ...check, state: "success" };
    case "fails-on-base":
      return { ...check, state: "action_required", buttons: [retry, accept] };
    default:
      return { ...check, state: "failure", buttons: [retry] };
  }
}
