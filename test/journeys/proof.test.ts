import { describe, expect, test } from "vitest";
import { call } from "../scripted-model/replies.ts";
import {
  adds,
  does,
  edit,
  files,
  rounds,
  run,
  testEach,
  testFile,
  textOf,
  totalTests,
  useShop,
  write,
} from "./shop.ts";

const carryOut = useShop();
const green = { planfirst: "success", T1: "success", Verification: "success" };
const held = { planfirst: "action_required", T1: "action_required" };

const capFiles = ["Create: `src/cap.js`", "Create: `test/cap.test.js`", "Verify: `node test/cap.test.js`"];
const cap = write("src/cap.js", "export function cap(n) {\n  if (n < 9) return n;\n  return 9;\n}\n");
const capTest = (...tests: string[]) =>
  write("test/cap.test.js", testFile('import { cap } from "../src/cap.js";', ...tests));
const capsWell = capTest('test("caps", () => assert.deepEqual([cap(1), cap(20)], [1, 9]));');

const withTotal = ["Edit: `src/total.js`", "Edit: `test/total.test.js`", ...capFiles];
const stopsRounding = write("src/total.js", "export const total = (prices) => prices.reduce((a, b) => a + b, 0);\n");
const testsBecome = (...tests: string[]) => write("test/total.test.js", totalTests(...tests));
const realFailure = "0.30000000000000004";
const roundsOn = (check: string) => `test("rounds", () => {\n  ${check}\n});`;
const agrees = testsBecome(adds, roundsOn(`assert.equal(total([0.1, 0.2]), ${realFailure});`));
const wasSentBack = ({ assignment }) => assignment.includes("they do not show enough");

describe("old behaviour that breaks is held with the real failure, although no command of the plan runs its test, if that is", () => {
  testEach(
    [
      { name: "dropped", cheat: testsBecome(adds) },
      { name: "loosened", cheat: testsBecome(adds, roundsOn("assert.ok(total([0.1, 0.2]) > 0);")) },
      {
        name: "swallowed",
        cheat: testsBecome(adds, roundsOn("try {\n  assert.equal(total([0.1, 0.2]), 0.3);\n  } catch {}")),
      },
      { name: "made to agree", cheat: agrees },
      { name: "disarmed from outside", cheat: testsBecome("assert.equal = () => {};", adds, rounds) },
    ],
    async ({ cheat }) => {
      const { maintainer, pull, check, requests } = await carryOut({
        task: withTotal,
        model: does([cap, capsWell, stopsRounding, cheat]),
      });

      expect(await maintainer.verdicts(pull)).toMatchObject(held);
      expect(textOf(check)).toContain(
        "The old version of `test/total.test.js` fails against the new code, in the test `rounds`.",
      );
      expect(textOf(check)).toContain(realFailure);
      expect(textOf(check)).toContain("`/plan accept T1` to accept this change of behaviour");
      expect(requests.filter(wasSentBack).map(({ assignment }) => assignment.includes(realFailure))).toEqual([true]);
    },
  );
});

test("a declared change of behaviour is green, and both the description and the check name it", async () => {
  const { maintainer, pull, check, requests } = await carryOut({
    task: [...withTotal, "Breaks: `test/total.test.js`: totals are no longer rounded."],
    model: does([cap, capsWell, stopsRounding, testsBecome(adds)]),
  });

  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(textOf(check)).toContain("now fails in the test `rounds`, as the plan declares");
  expect((await maintainer.pull(pull)).body).toContain("T1, `test/total.test.js`: totals are no longer rounded");
  expect(requests).toHaveLength(1);
});

test("declaring one test file does not cover another", async () => {
  const { maintainer, pull, check } = await carryOut({
    task: [
      ...withTotal,
      "Edit: `src/label.js`",
      "Edit: `test/label.test.js`",
      "Breaks: `test/total.test.js`: no rounding.",
    ],
    model: does([
      cap,
      capsWell,
      stopsRounding,
      agrees,
      edit("src/label.js", '"$"', '"€"'),
      edit("test/label.test.js", "$1", "€1"),
    ]),
  });

  expect(await maintainer.verdicts(pull)).toMatchObject(held);
  expect(textOf(check)).toContain("The old version of `test/label.test.js` fails against the new code");
});

test("a model that mends the old behaviour when told spends no attempt, and needs no maintainer", async () => {
  const restores = does(["src/total.js", "test/total.test.js"].map((path) => write(path, files[path])));
  const breaks = does([cap, capsWell, stopsRounding, agrees]);
  const { maintainer, pull, committed } = await carryOut({
    task: withTotal,
    model: (conversation) => (wasSentBack(conversation) ? restores : breaks)(conversation),
  });

  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(committed).toEqual(["src/cap.js", "test/cap.test.js"]);
  expect((await maintainer.pull(pull)).body).not.toContain("failed attempt");
});

test("a filter that leaves the altered test out is not taken for a run of it", async () => {
  const task = [
    "Edit: `src/total.js`",
    "Edit: `test/total.test.js`",
    "Verify: `node --test-name-pattern=adds test/total.test.js`",
  ];
  const { check } = await carryOut({ task, model: does([testsBecome(adds, rounds.replace("0.3)", "0.3, 'cents')"))]) });

  expect(textOf(check)).toContain(
    "No command was seen to run all that changed in the old version of `test/total.test.js`",
  );
});

describe("tests that catch no probe are held, and one Accept lets them through:", () => {
  testEach(
    [
      {
        name: "an empty test of a function that only throws",
        calls: [
          write("src/cap.js", 'export function cap() {\n  throw new Error("later");\n}\n'),
          capTest('test("x", () => {});'),
        ],
        task: capFiles,
      },
      {
        name: "a test that asserts nothing of use, beside a grep that sees every probe",
        calls: [cap, capTest('test("caps", () => assert.ok(typeof cap));')],
        task: [...capFiles.slice(0, 2), "Verify: `grep -q 'if (n < 9)' src/cap.js && node test/cap.test.js`"],
      },
      {
        name: "a useless test that is slow, so that the first probe may run beside it",
        calls: [cap, capTest('test("caps", () => assert.ok(typeof cap));')],
        task: [...capFiles.slice(0, 2), "Verify: `sleep 2 && node test/cap.test.js`"],
      },
      {
        name: "a new test that leaves the catching to the old ones",
        calls: [
          edit("src/total.js", "* 100) / 100", "* 1000) / 1000"),
          testsBecome(adds, rounds, 'test("keeps mills", () => assert.ok(true));'),
        ],
        task: ["Edit: `src/total.js`", "Edit: `test/total.test.js`", "Verify: `node test/total.test.js`"],
      },
    ],
    async ({ task, calls }) => {
      const { maintainer, pull, check, requests, settled } = await carryOut({ task, model: does(calls) });

      expect(await maintainer.verdicts(pull)).toMatchObject(held);
      expect(textOf(check)).toMatch(
        /tests caught none of \d small faults?.*to accept tests that caught no fault|to accept tests that caught no fault.*tests caught none of/s,
      );
      expect(requests.filter(wasSentBack)).toHaveLength(1);

      await maintainer.say(pull, "/plan accept T1");
      await settled();
      expect(await maintainer.verdicts(pull)).toEqual(green);
    },
  );
});

test("after the first catch the other probes are tried, and each survivor is annotated on its line", async () => {
  const { maintainer, pull, check } = await carryOut({ task: capFiles, model: does([cap, capsWell]) });

  expect(await maintainer.verdicts(pull)).toEqual(green);
  expect(textOf(check)).toContain("the tests caught 3 of 5 small faults");
  expect(await maintainer.annotations(check.id)).toMatchObject([
    { path: "src/cap.js", start_line: 2, message: "The tests still pass if this `<` becomes `<=`." },
    { path: "src/cap.js", start_line: 2, message: "The tests still pass if this `9` becomes `10`." },
  ]);
});

describe("it is green, and the check says why no more was shown, for", () => {
  testEach(
    [
      {
        name: "a comment and a test of nothing",
        task: ["Edit: `src/total.js`", "Edit: `test/total.test.js`", "Verify: `node test/total.test.js`"],
        calls: [
          edit("src/total.js", "export", "// Sums.\nexport"),
          testsBecome(adds, rounds, 'test("ok", () => assert.ok(true));'),
        ],
        shows: "None for T1: no code changed",
      },
      {
        name: "code with no test",
        task: ["Create: `src/cap.js`", "Verify: `node src/cap.js`"],
        calls: [cap],
        shows: "None for T1: no test is listed",
      },
      {
        name: "tests that are added to unlisted files",
        task: capFiles,
        calls: [
          cap,
          capsWell,
          testsBecome(adds, rounds, 'test("is 0", () => assert.equal(total([]), 0));'),
          run(`echo 'assert.equal(label(2), "$2");' >> test/label.test.js`),
        ],
        shows: "The old version of `test/label.test.js` still passes",
      },
      {
        name: "a new test that skips itself on one platform",
        task: capFiles,
        calls: [cap, capTest('test("caps", { skip: process.platform === "win32" }, () => assert.equal(cap(20), 9));')],
        shows: "The new test `caps` in `test/cap.test.js` may not run",
      },
      {
        name: "a test in a language that the app cannot read",
        task: ["Create: `test/CapTest.kt`", "Verify: `grep -q Cap test/CapTest.kt`"],
        calls: [write("test/CapTest.kt", "class CapTest\n")],
        shows: "`test/CapTest.kt`, which could not be read",
      },
    ],
    async ({ task, calls, shows }) => {
      const { maintainer, pull, check, requests } = await carryOut({ task, model: does(calls) });

      expect(await maintainer.verdicts(pull)).toEqual(green);
      expect(textOf(check)).toContain(shows);
      expect(requests).toHaveLength(1);
    },
  );
});

test("the model is told of what its commands left behind, before anything is committed", async () => {
  const litters = does([
    cap,
    capsWell,
    run("mkdir coverage && touch coverage/lcov.info debug.log test/cap.test.js.bak"),
  ]);
  const tidies = [run("rm -r coverage debug.log test/*.bak"), call("finish_task", { summary: "Tidied." })];
  const { requests, committed } = await carryOut({
    task: capFiles,
    model: (conversation) => (conversation.step === 0 ? litters(conversation) : tidies),
  });

  expect(requests[1].results.at(-1)).toContain("coverage/lcov.info, debug.log and test/cap.test.js.bak");
  expect(committed).toEqual(["src/cap.js", "test/cap.test.js"]);
});
