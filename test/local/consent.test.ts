import { expect, test } from "vitest";
import { defaultSettings } from "../../src/config/repository-settings.ts";
import { commandsToRun } from "../../src/local/consent.ts";
import { parsePlan } from "../../src/plan/parse-plan.ts";
import { oneTaskPlan } from "../journeys/sample.ts";

const { plan } = parsePlan(oneTaskPlan.replace("- Estimate", "- Setup: `npm install chalk`\n$&"));
const bubblewrap = { name: "bubblewrap", confines: true };

test("every command is shown, with those that have a network marked", () => {
  const settings = { ...defaultSettings, services: ["redis-server"], verify: ["npm run lint"], env: { CI: "1" } };
  expect(commandsToRun(plan, settings, ["npm ci"], bubblewrap).split("\n\n").slice(1, -1)).toEqual([
    "The repository's setup, before every step, with a network:\n  npm ci",
    "Services, beside every command:\n  redis-server",
    "Variables, for every command:\n  CI=1",
    "T1: Add shout\n  Setup, with a network: npm install chalk\n  Verify: node test/shout.test.js",
    "Verification, at the end:\n  node test/greet.test.js\n  npm run lint",
  ]);
});

test("a character that a terminal would hide is spelled out", () => {
  expect(commandsToRun(plan, defaultSettings, ["make\r\x1b[2K\u202Etest"], bubblewrap)).toContain(
    "make<U+000D><U+001B>[2K<U+202E>test",
  );
});

test("with no protection, the user is told so before being asked", () => {
  expect(commandsToRun(plan, defaultSettings, [], { name: "none", confines: false })).toMatch(/unconfined, as you\.$/);
});
