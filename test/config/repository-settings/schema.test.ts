import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { settingsSchema } from "../../../src/config/repository-settings/schema.ts";
import { parseSettings } from "../../../src/config/repository-settings.ts";

const jsonSchema = z.toJSONSchema(settingsSchema, { io: "input", target: "draft-7" });
const page = readFileSync(new URL("../../../docs/repository-settings.md", import.meta.url), "utf8");
const example = /```yaml\n(.*?)```/s.exec(page)?.[1] ?? "";

test("the published JSON Schema is the one that the app uses (update it with `vitest -u`)", async () => {
  await expect(`${JSON.stringify(jsonSchema, null, 2)}\n`).toMatchFileSnapshot("../../../schema/planfirst.schema.json");
});

test("editors accept the documented example and common habits, and flag a misspelled key", () => {
  const isValid = new Ajv({ allowUnionTypes: true }).compile(jsonSchema);
  const files = [example, "verify: npm test\nenv: { PORT: 3000 }", "verfy: [npm test]"];
  expect(files.map((file) => isValid(parse(file)))).toEqual([true, true, false]);
});

test("the documented example has no problems", () => {
  expect(parseSettings(Buffer.from(example))).toMatchObject({ settings: { approvals: 2 }, problems: [] });
});

test("the documentation lists every key", () => {
  const { limits, ...others } = settingsSchema.shape;
  const keys = [...Object.keys(others), ...Object.keys(limits.unwrap().shape).map((key) => `limits.${key}`)];
  expect(page.match(/(?<=^\| `)[\w.]+/gm)).toEqual(keys);
});
