import { expect, test } from "vitest";
import { playHistory } from "./history.ts";
import { chosenSeeds, expectInvariantsToHold, timeLimitFor } from "./many-histories.ts";

const seeds = chosenSeeds(30);

test(`the invariants hold in ${seeds.length} histories`, timeLimitFor(seeds), () => expectInvariantsToHold(seeds));

test("a seed always gives the same history", async () => {
  const [once, again, other] = [await playHistory(7), await playHistory(7), await playHistory(8)];
  expect(again.story).toEqual(once.story);
  expect(other.story).not.toEqual(once.story);
});
