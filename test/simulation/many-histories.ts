import { expect } from "vitest";
import { describeFailure, type History, playHistory } from "./history.ts";

/** The seeds to play: `usualCount` of them from 1, unless the environment chooses others. */
export function chosenSeeds(usualCount: number) {
  const first = setting("SIMULATION_SEED", 1);
  return Array.from({ length: setting("SIMULATION_HISTORIES", usualCount) }, (_, index) => first + index);
}

/** Plays them all, and then fails with the shortest history that has an error. */
export async function expectInvariantsToHold(seeds: number[], onHistory = (_: History) => {}) {
  const failures: History[] = [];
  for (const seed of seeds) {
    const history = await playHistory(seed);
    onHistory(history);
    if (history.error) failures.push(history);
  }

  const [shortest] = failures.toSorted((a, b) => a.story.length - b.story.length);
  const failing = failures.map(({ seed }) => seed).join(", ");
  if (shortest) expect.fail(`These seeds fail: ${failing}. The shortest history:\n\n${describeFailure(shortest)}`);
}

/** Catches a hang, and measures nothing. */
export const timeLimitFor = (seeds: number[]) => ({ timeout: 300_000 + seeds.length * 3_000 });

function setting(name: string, otherwise: number) {
  const text = process.env[name] ?? String(otherwise);
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`${name} must be a whole number above 0, not "${text}".`);
  return Number(text);
}
