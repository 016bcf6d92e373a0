import { expect, test } from "vitest";
import { chosenSeeds, expectInvariantsToHold, timeLimitFor } from "./many-histories.ts";

const USUAL_COUNT = 250;
/** It reaches a state that only about one history in 400 does. */
const ON_HOLD_SEED = 389;
const seeds = [...chosenSeeds(USUAL_COUNT), ON_HOLD_SEED];

/** Each state, by what GitHub shows of it. A check reads `name (state): title`. */
const everyState = {
  planning: /^### Planning/,
  asking: /^### Waiting for an answer/,
  "in review": /^### Waiting for review of the plan/,
  revising: /^### Revising the plan/,
  implementing: /^### Implementing: /,
  blocked: /^### Blocked: (T\d|Follow-up|the last verification)/,
  "three failed attempts": /^### Blocked: \S+ failed three times/,
  done: /^### Verified/,
  ended: /^### Ended/,
  stopped: /^### Stopped/,
  "broken settings": /^### Blocked: the settings file has problems/,
  "a job's fault": /^### Blocked: a job could not run/,
  quit: /ended because \S+ quit it/,
  merged: /ended because its pull request was merged/,
  "pull request closed": /ended because its pull request was closed/,
  "branch deleted": /ended because its branch was deleted/,
  "issue closed": /ended because the issue was closed/,
  "label removed": /ended because the label was removed/,
  "answering in mid-run": /^### Answering feedback/,
  "held by a request for changes": /^### On hold/,
  "resolving conflicts": /^### Resolving conflicts/,
  "merging for a rule": /^### Merging the base/,
  "out of merges": /This run has had its 5 merges/,
  "repairing CI": /^### Repairing a failure of CI/,
  "out of repairs": /This run has had its 3 repairs/,
  "verification passed": /Verification \(success\)/,
  "verification being repaired": /Verification \(in_progress\): .*repair/i,
  "verification not repaired": /failed on a clean checkout, and was not repaired/,
  "verification fails on the base": /failed, and fails on the base too/,
  "verification failed after a push": /failed after the push of/,
};

test(`the invariants hold in ${seeds.length} histories, which reach every state`, timeLimitFor(seeds), async () => {
  let unreached = Object.keys(everyState);
  await expectInvariantsToHold(seeds, ({ shown }) => {
    unreached = unreached.filter((state) => ![...shown].some((text) => everyState[state].test(text)));
  });
  if (seeds.length > USUAL_COUNT) expect(unreached).toEqual([]);
});
