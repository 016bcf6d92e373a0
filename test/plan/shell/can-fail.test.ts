import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { canFail } from "../../../src/plan/shell/can-fail.ts";

test.each([
  "true",
  ":",
  "/bin/true",
  "exit 0",
  "exit",
  "echo ok",
  "printf 'ok\\n'",
  "sleep 1",
  "ls -la",
  "CI=1 env true",
  "# npm test",
  "true # npm test",
  "echo 'a || b' > out.txt",
  "echo $(npm test)",
  "echo a && echo b",
  "echo a | cat",
  "[ 1 = 1 ]",
  "! false",
  "npm test || true",
  "npm test||:",
  "npm test || exit 0",
  "npm test || echo failed",
  "npm test 2>&1 || true",
  "npm test a#b || true",
  "npm test; true",
  "npm test; echo done",
  "npm test; exit 0",
  "npm test &",
  "npm test & wait",
  "npm test && echo ok || echo failed",
  "true || npm test",
  "exit 0; npm test",
  "(npm test || true)",
  "{ npm test; true; }",
  "(npm test || true) | cat",
  "if npm test; then echo ok; else echo failed; fi",
  "if npm test; then echo ok; fi",
  "for f in a b; do node $f || true; done",
  "bash -c 'npm test || true'",
  "sh -c 'npm test | cat'",
  "set +o pipefail; npm test | cat",
  "set -e; npm test || true",
  "trap 'exit 0' EXIT; npm test",
  "node -e ''",
  'node -e "process.exit(0)"',
  "python3 -c pass",
])("%s cannot fail", (command) => {
  expect(canFail(command)).toBe(false);
});

test.each([
  "npm test",
  "false",
  "exit 1",
  "ls dist/main.js",
  "./scripts/true",
  "echo hi | grep hi",
  "test -f x && echo ok",
  "! grep -r foo src",
  "node -e \"if (a || true) process.exit(1); console.log('ok')\"",
  "npm test | tee log",
  "npm test | true",
  "npm test || exit 1",
  "npm test || { echo failed; exit 1; }",
  "npm test || (echo failed && false)",
  "npm test # || true",
  "grep -q 'a || true' x",
  "rm -f x || true; npm test",
  "npm start & npm test",
  "npm start & wait $!",
  "test -f x || exit 1; echo ok",
  "set -euo pipefail; npm test; echo ok",
  "bash -ec 'npm test; echo ok'",
  "npm test; code=$?; rm x; exit $code",
  "npm test; exit $?",
  "[[ -f x ]] || exit",
  "if grep -q foo x; then exit 1; fi",
  "grep -q foo x && exit 1 || exit 0",
  "for f in *.js; do node --check $f || exit 1; done; echo ok",
  "out=$(npm test)",
  '[ "$(cat x)" = "$(cat y)" ]',
  "diff <(echo a) <(./run)",
  "command -v jq",
  "find . -name x -exec true \\;",
  "case $(./run) in ok) true;; *) false;; esac",
  "echo ${",
  "echo (",
])("%s can fail", (command) => {
  expect(canFail(command)).toBe(true);
});

test.each(["npm test &>/dev/null || true", "echo `a; b`", "case x in x) a;; esac; true", "ls 2>/dev/null"])(
  "%s is let through, since the rules do not judge it",
  (command) => {
    expect(canFail(command)).toBe(true);
  },
);

test("a long command is judged too, up to 500 words and operators", () => {
  const testing = (files) => `npx vitest run ${"test/some/long/path.test.ts ".repeat(files)}`;
  expect(canFail(testing(495))).toBe(true);
  expect(canFail(`${testing(495)}|| true`)).toBe(false);
  expect(canFail(`${testing(496)}|| true`)).toBe(true);
});

const failsInBash = (command) => spawnSync("bash", ["-o", "pipefail", "-c", command]).status !== 0;

/** Lines built from commands whose status is known. `branches` adds `exit`, `set -e`, `!` and `if`. */
function lines({ branches }) {
  const only = (...items) => (branches ? items : []);
  const operator = fc.constantFrom(" && ", " || ", "; ", " | ", ...only(" && ! "));
  return fc.letrec<{ line: string; command: string }>((tie) => ({
    line: fc
      .tuple(tie("command"), fc.array(fc.tuple(operator, tie("command")), { maxLength: 2 }))
      .map((parts) => parts.flat(2).join("")),
    command: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom("true", "false", ...only("exit 0", "exit 3", "set -e")),
      tie("line").map((body) => `( ${body} )`),
      tie("line").map((body) => `{ ${body}; }`),
      ...only(fc.tuple(tie("line"), tie("line")).map(([condition, body]) => `if ${condition}; then ${body}; fi`)),
    ),
  })).line;
}

test("bash agrees on lists, pipelines and groups", () => {
  fc.assert(
    fc.property(lines({ branches: false }), (command) => {
      expect(canFail(command)).toBe(failsInBash(command));
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("a line that is said not to fail passes in bash, also with exits and conditions", () => {
  const refused = lines({ branches: true }).filter((command) => !canFail(command));
  fc.assert(
    fc.property(refused, (command) => {
      expect(failsInBash(command)).toBe(false);
    }),
    { seed: 1, numRuns: 100 },
  );
});
