import { expect, test } from "vitest";
import { parse } from "../../src/jobs/proof/parse.ts";
import { changedTests } from "../../src/proof/changed-tests.ts";
import { commandsFor, tripwiresFor, withOldInlineTests } from "../../src/proof/old-tests.ts";
import { aParsedFile } from "./changes.ts";
import { samples } from "./samples.ts";

test.each(samples)(
  "in $path, only the altered test gets a tripwire, and its word is not in the text",
  async (sample) => {
    const { path, file, aTest, check } = sample;
    const [adds, rounds] = [aTest("adds", check(1)), aTest("rounds", check(2))];
    const [change] = changedTests([
      await aParsedFile(path, file(adds + rounds), file(adds + aTest("rounds", check(3)))),
    ]);
    const { text, words } = tripwiresFor(change, new Set());

    expect(words).toHaveLength(1);
    expect(tripwiresFor(change, new Set(words))).toBeNull();
    expect(text).not.toContain(words[0]);
    expect(text).toContain(adds);
    expect(text).toMatch(/rounds.*tripwire.*2/s);
    expect((await parse(path, text)).hasErrors).toBe(false);
  },
);

test("a Rust file's old tests go with its new code", async () => {
  const source = (code: string, check: string) =>
    `fn f() -> u8 { ${code} }\n\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn a() { ${check} }\n}\n`;
  const [change] = changedTests([await aParsedFile("src/lib.rs", source("1", "old();"), source("2", "new();"))]);
  expect(withOldInlineTests(change)).toBe(source("2", "old();"));
});

test.each([
  ["node test/old.js", ["node test/old.js", "npm test"]],
  ["node test/new.js", ["node test/old.js", "npm test"]],
  ["jest -t adds", ["jest -t adds", "npm test"]],
  ["CI=1 jest './test/new.js' test/old.js", ["CI=1 jest test/old.js test/old.js", "npm test"]],
  ["node test/other.js", ["node test/old.js", "npm test", "node test/other.js"]],
])("with the task's command %s, an old test is tried with %j", (own, expected) => {
  const commands = { own: [own], others: ["npm test"] };
  expect(commandsFor(["test/old.js"], commands, (path) => path === "test/new.js")).toEqual(expected);
});

test("a file's name stays one word of the command", () => {
  const [command] = commandsFor(["-test/it's $(a).test.js"], { own: ["node test/a.js"], others: [] }, () => false);
  expect(command).toBe(String.raw`node './-test/it'\''s $(a).test.js'`);
});
