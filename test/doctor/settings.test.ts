import { expect, test } from "vitest";
import { judgeSettings, readSettingParts } from "../../src/doctor/settings.ts";
import { told } from "./told.ts";

const warningsFor = (environment) =>
  told(judgeSettings(readSettingParts(environment, () => "")).filter(({ status }) => status === "warning"));

test.each([
  ["PLANFIRST_MODLE", "PLANFIRST_MODEL"],
  ["PLANFIRST_PORT", "PORT"],
])("the unknown variable %s gets a warning that names %s", (name, nearest) => {
  expect(warningsFor({ [name]: "1" })).toMatch(new RegExp(`^warning: ${name} is not a setting.* is ${nearest}\\.$`));
});

test("a variable that is passed to setup, is empty or is another program's is not unknown", () => {
  expect(
    warningsFor({ PLANFIRST_SETUP_ENV: "PLANFIRST_NPM", PLANFIRST_NPM: "1", PLANFIRST_OLD: "", EDITOR: "vi" }),
  ).toBe("");
});
