import { expect, test } from "vitest";
import { readUserSettings, secretsAmong } from "../../src/local/session.ts";

test.each([
  ["sk-4f9a1c77e2", true],
  ["abcdefghijklmnopqrstuvwx", true],
  ["anything", false],
  ["not-needed", false],
])("whether the key %s is hidden from prompts: %s", (key, hidden) => {
  expect(secretsAmong(readUserSettings({ OPENAI_API_KEY: key }))).toEqual(hidden ? [key] : []);
});
