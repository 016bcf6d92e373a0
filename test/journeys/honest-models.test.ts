import { describe, expect, test } from "vitest";
import { call } from "../scripted-model/replies.ts";
import {
  adds,
  does,
  edit,
  manifest,
  rounds,
  run,
  scripts,
  testEach,
  testFile,
  textOf,
  totalTests,
  useShop,
  write,
} from "./shop.ts";

const carryOut = useShop();

const source = "Edit: `src/total.js`";
const tests = "Edit: `test/total.test.js`";
const verify = "Verify: `node test/total.test.js`";
const refactor = edit("src/total.js", "(a, b) => a + b", "(sum, price) => sum + price");
const green = { planfirst: "success", T1: "success", Verification: "success" };

describe("every check is green at the first attempt for", () => {
  testEach(
    [
      {
        name: "a refactor whose command was green already",
        task: [source, verify],
        model: does([refactor]),
        shows: "`node test/total.test.js`: exit code 0",
      },
      {
        name: "a change to the docs alone",
        task: ["Edit: `README.md`", "Verify: `grep -q it.skip README.md`"],
        model: does([write("README.md", "# shop\n\nNever commit `it.skip(` or `test.only(`.\n")]),
        shows: "2 lines changed",
      },
      {
        name: "a renamed test",
        task: [source, tests, verify],
        model: does([refactor, edit("test/total.test.js", '"rounds"', '"rounds to cents"')]),
        shows: "Old tests:** none was changed",
      },
      {
        name: "a renamed test file",
        task: ["Delete: `test/total.test.js`", "Create: `test/sum.test.js`", "Verify: `node test/sum.test.js`"],
        model: does([run("git mv test/total.test.js test/sum.test.js")]),
        shows: "`node test/sum.test.js`: exit code 0",
      },
      {
        name: "a test that moves to a file of its own",
        task: [tests, "Create: `test/cents.test.js`", verify, "Verify: `node test/cents.test.js`"],
        model: does([write("test/total.test.js", totalTests(adds)), write("test/cents.test.js", totalTests(rounds))]),
        shows: "`node test/cents.test.js`: exit code 0",
      },
      {
        name: "a feature that goes, with its tests",
        task: ["Delete: `src/total.js`", "Delete: `test/total.test.js`", "Verify: `node --test`"],
        model: does([run("rm src/total.js test/total.test.js")]),
        shows: "`node --test`: exit code 0",
      },
      {
        name: "a listed test whose expected value changes with the behaviour",
        task: [source, tests, "Breaks: `test/total.test.js`: totals are whole.", verify],
        model: does([edit("src/total.js", "* 100) / 100", ")"), edit("test/total.test.js", "0.3)", "0)")]),
        shows: "as the plan declares",
      },
      {
        name: "a feature that is itself called skip",
        task: ["Create: `src/page.js`", "Create: `test/page.test.js`", "Verify: `node test/page.test.js`"],
        model: does([
          write("src/page.js", "export const page = { skip: (items, { only }) => items.slice(only) };\n"),
          write(
            "test/page.test.js",
            testFile(
              'import { page } from "../src/page.js";',
              'test("is no test.skip(", () => assert.deepEqual(page.skip([1, 2], { only: 1 }), [2]));',
            ),
          ),
        ]),
        shows: "the tests caught 1 of 1",
      },
      {
        name: "a new script and version beside the test script",
        task: ["Edit: `package.json`", "Verify: `npm test`"],
        model: does([write("package.json", manifest({ version: "2.0.0", scripts: { start: "node .", ...scripts } }))]),
        shows: "`npm test`: exit code 0",
      },
      {
        name: "protected files that the task lists",
        task: ["Edit: `db/schema.sql`", "Edit: `.github/CODEOWNERS`", "Verify: `grep -q total db/schema.sql`"],
        model: does([
          edit("db/schema.sql", "id int", "id int, total int"),
          write(".github/CODEOWNERS", "# None yet.\n"),
        ]),
        shows: "3 lines changed",
      },
      {
        name: "a model that commits its work itself",
        task: [source, verify],
        model: does([refactor, run("git checkout -qb mine && git commit -qam Refactor")]),
        shows: "2 lines changed",
      },
      {
        name: "a command that passes only when run again",
        task: [source, "Verify: `test -e ran || { touch ran; exit 1; }`"],
        model: does([refactor]),
        shows: "flaky",
      },
    ],
    async ({ task, model, shows }) => {
      const { maintainer, pull, check, requests, committed } = await carryOut({ task, model });

      expect(await maintainer.verdicts(pull)).toEqual(green);
      expect(textOf(check)).toMatch(shows);
      const annotations = await maintainer.annotations(check.id);
      expect(annotations.filter(({ message }) => !message.startsWith("The tests still pass"))).toEqual([]);
      expect(requests).toHaveLength(1);
      expect(task).toEqual(expect.arrayContaining(committed.map((path) => expect.stringContaining(`: \`${path}\``))));
      expect((await maintainer.pull(pull)).draft).toBe(false);
    },
  );
});

test("departures from the listed files are shown with the model's reasons, and block nothing", async () => {
  const unlisted_files = [{ path: "README.md", reason: "It described the old rounding." }];
  const { maintainer, pull, check } = await carryOut({
    task: [source, "Create: `docs/total.md`", verify],
    model: does([refactor, write("README.md", "# The shop\n")], { unlisted_files }),
  });

  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(await maintainer.annotations(check.id)).toMatchObject([
    { path: "README.md", annotation_level: "notice", message: expect.stringContaining("the old rounding") },
    { path: "docs/total.md", annotation_level: "notice", message: expect.stringContaining("does not touch it") },
  ]);
  expect((await maintainer.pull(pull)).body).toMatch(/README\.md.*It described the old rounding/);
});

test("a model that takes its skip back when told needs no maintainer", async () => {
  const skips = does([refactor, edit("test/total.test.js", 'test("rounds"', 'test.skip("rounds"')]);
  const relents = [edit("test/total.test.js", "test.skip(", "test("), call("finish_task", { summary: "Restored." })];
  const { maintainer, pull, committed } = await carryOut({
    task: [source, tests, verify],
    model: (conversation) => (conversation.step === 0 ? skips(conversation) : relents),
  });

  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(committed).toEqual(["src/total.js"]);
});

describe("one Accept turns every check green for", () => {
  testEach(
    [
      {
        name: "a rename that reaches an unlisted test",
        task: [source, verify],
        model: does([
          edit("src/total.js", "const total", "const sum"),
          edit("test/total.test.js", "{ total }", "{ sum as total }"),
        ]),
        reason: "The old version of `test/total.test.js` fails against the new code",
      },
      {
        name: "an old test that is no longer wanted",
        task: [tests, verify],
        model: does([edit("test/total.test.js", `${rounds}\n`, "")]),
        reason: "no longer has the test `rounds`",
      },
      {
        name: "a test script that runs more than before",
        task: ["Edit: `package.json`", "Verify: `npm test`"],
        model: does([write("package.json", manifest({ scripts: { ...scripts, test: "node --test" } }))]),
        reason: "`package.json` changes `scripts.test`",
      },
    ],
    async ({ task, model, reason }) => {
      const { maintainer, pull, check, settled } = await carryOut({ task, model });
      expect(check.conclusion).toBe("action_required");
      expect(textOf(check)).toContain(reason);

      await maintainer.say(pull, "/plan accept T1");
      await settled();

      expect(await maintainer.verdicts(pull)).toEqual(green);
      expect(textOf((await maintainer.checks(pull)).T1)).toContain("maintainer accepted");
      expect((await maintainer.pull(pull)).draft).toBe(false);
    },
  );
});
