import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { defaultSettings, parseSettings } from "../../src/config/repository-settings.ts";

const read = (text: string) => parseSettings(Buffer.from(text));

const everything = {
  label: "needs plan",
  planDir: "docs/plans",
  keepPlan: false,
  approvals: 2,
  suggest: true,
  requiredCheck: true,
  instructions: "Prefer small modules.\nSee issue #12: it explains why.",
  protectedPaths: ["*.pem", "db/migrations"],
  verify: ["npm run lint", "grep -q 'a: #b' notes.txt"],
  setup: ["npm ci"],
  services: ["redis-server --port 6390"],
  env: { PORT: "3000", EMPTY: "" },
  image: "node:22",
  limits: { tokens: 500000, minutes: 20 },
};

test("without a file, the defaults apply", () => {
  expect(parseSettings(null)).toEqual({ settings: defaultSettings, problems: [] });
  expect(defaultSettings).toMatchObject({
    label: "plan first",
    planDir: "plans",
    keepPlan: true,
    approvals: 1,
    setup: null,
  });
});

test.each([
  ["", {}],
  ["# nothing yet\n", {}],
  ["---\napprovals: 2\n...\n---\n", { approvals: 2 }],
  ["label:\nverify:\nsetup: ~\nenv:\nlimits: null\nimage: ''\napprovals: # later", {}],
  ["keepPlan: No\nsuggest: on\nrequiredCheck: 'TRUE'", { keepPlan: false, suggest: true, requiredCheck: true }],
  ["approvals: '2'\nlimits: { tokens: 1_000_000 }", { approvals: 2, limits: { tokens: 1000000, minutes: null } }],
  ["limits:\n  Tokens: 2,000,000", { limits: { tokens: 2000000, minutes: null } }],
  ["plan_dir: ./docs//plans/", { planDir: "docs/plans" }],
  ["Plan-Dir: .\\docs\\plans", { planDir: "docs/plans" }],
  ["planDir: .github/plans", { planDir: ".github/plans" }],
  ["verify:\u00A0\n\u00A0\u00A0-\u00A0npm\u00A0test", { verify: ["npm test"] }],
  ["```yaml\napprovals: 2\n```\n", { approvals: 2 }],
  ["label: 2024", { label: "2024" }],
  ["verify: npm test # the unit tests", { verify: ["npm test"] }],
  ["verify: >\n  npm test\n  --silent\n", { verify: ["npm test --silent"] }],
  ["verify:\n- npm test\n-\n", { verify: ["npm test"] }],
  ["setup: []", { setup: [] }],
  ["setup: |\n  cd web\n  npm ci\n", { setup: ["cd web\nnpm ci"] }],
  ["setup: &both [make]\nverify: *both", { setup: ["make"], verify: ["make"] }],
  ["instructions: Don't add\n  packages. # policy", { instructions: "Don't add packages." }],
  ["env: { A: 1.10, B: 007, C: no, D: null, E: }", { env: { A: "1.10", B: "007", C: "no", D: "null", E: "" } }],
])("%j is read as meant", (text, expected) => {
  expect(read(text)).toEqual({ settings: { ...defaultSettings, ...expected }, problems: [] });
});

test.each([
  ["aprovals: 2", 1, "`aprovals` is not a setting. Did you mean `approvals`?"],
  ["limits:\n  token: 5", 2, "`limits.token` is not a setting. Did you mean `tokens`?"],
  ["limits:\n  euros: 5", 2, "Use one of `tokens`, `dollars`, `minutes`."],
  ["limits:\n  dollars: $5", 2, "must be a number of dollars above 0"],
  ["limits:\n  dollars: 0", 2, "must be a number of dollars above 0"],
  ["planDir: plans\nplan_dir: b", 2, "`planDir` is already set on line 1"],
  ["limits:\n\ttokens: 5", 2, "indented with a tab"],
  ["approvals: 1\n---\napprovals: 2", 2, "second YAML document"],
  ["approvals:2", 1, "must be lines of the form `key: value`"],
  ["- label: a", 1, "must be lines of the form `key: value`"],
  ["env: { PORT }", 1, "`env.PORT` has no value"],
  ["label: 'a\nkeepPlan: true\n", 1, "not valid YAML"],
  ["keepPlan: maybe", 1, "`keepPlan` must be `true` or `false`, not `maybe`."],
  ["approvals: 0", 1, "whole number from 1 to 10. Found `0`."],
  ["approvals: 1.5", 1, "whole number"],
  ["limits:\n  tokens: 500.000", 2, "whole number"],
  ["limits:\n  minutes: 2h", 2, "whole number"],
  ["label: [a, b]", 1, "single value, not a list"],
  ["label: “plan it”", 1, "typographic quotes"],
  ["label: plan\u200Bit", 1, "invisible character"],
  ["label: #plan", 1, "cut short by ` #`"],
  ["instructions: See issue #12", 1, "cut short by ` #`"],
  ["env:\n  COLOR: #fff", 2, "cut short by ` #`"],
  ['verify:\n  - grep "a # b" notes.txt', 2, "cut short by ` #`"],
  ["verify:\n  - echo a: b", 2, "reads as keys and values"],
  ["verify: echo a: b", 1, "Put quotes around"],
  ["verify:\n  - ! grep -r TODO src", 2, "reads as a tag"],
  ["verify: [ -f dist/app.js ]", 1, "starts with `-`"],
  ["verify:\n  npm test\n  npm run lint", 2, "several lines"],
  ["verify: |\n  npm test\n  npm run lint", 1, "only the last could fail"],
  ["verify:\n  - npm test || true", 2, "cannot fail"],
  ["setup:\n  - [a, b]", 2, "single value"],
  ["protectedPaths:\n  - *.pem", 2, "reads as an alias"],
  ["protectedPaths: '!docs'", 1, "exceptions"],
  ["protectedPaths: db, keys", 1, "several globs"],
  ["env:\n  - A=1", 2, "`key: value`"],
  ["env:\n  MY-VAR: 1", 2, "`env.MY-VAR` is not a variable name"],
  ["env:\n  __proto__: 1", 2, "is not a variable name"],
  ["planDir: docs/../../plans", 1, "inside the repository"],
  ["planDir: /plans", 1, "inside the repository"],
  ["planDir: C:\\plans", 1, "inside the repository"],
  ["planDir: ./", 1, "not the root"],
  ["planDir: pläne", 1, "ASCII"],
  ["planDir: a/.GIT/b", 1, "cannot be under"],
  ["planDir: .github/./workflows/", 1, "cannot be under"],
])("%j is a problem, and sets nothing", (text, line, cause) => {
  expect(read(text)).toEqual({
    settings: defaultSettings,
    problems: [{ line, message: expect.stringContaining(cause) }],
  });
});

test("all problems are reported at once, and the valid part is kept", () => {
  const { settings, problems } = read(
    "lable: a\napprovals: 2\nimage: a: b\nverify:\n  - true\n  - npm test\nsuggest: 7",
  );
  expect(problems.map(({ line }) => line)).toEqual([1, 3, 5, 7]);
  expect(settings).toEqual({ ...defaultSettings, approvals: 2, verify: ["npm test"] });
});

test.each([
  ["above 64 KB", Buffer.from(`approvals: 2\n#${"a".repeat(65536)}`), "the limit is 64 KB"],
  ["that is not text", Buffer.from([0x61, 0x3a, 0x20, 0xff, 0xfe, 0xfd]), "UTF-8"],
  ["nested without end", Buffer.from(`verify: ${"[".repeat(20000)}`), "nested too deeply"],
  ["of aliases", Buffer.from(`verify: [&a make, ${"*a,".repeat(101)}]`), "more than 100 aliases"],
])("a file %s is refused", (_, bytes, cause) => {
  const { settings, problems } = parseSettings(bytes);
  expect(settings).toEqual(defaultSettings);
  expect(problems[0]?.message).toContain(cause);
});

test("aliases that multiply or loop are not followed", () => {
  const levels = Array.from({ length: 30 }, (_, level) => `  - &a${level + 1} [*a${level}, *a${level}, *a${level}]`);
  const { problems } = read(`setup: &loop\n  - &a0 make\n${levels.join("\n")}\n  - *loop`);
  expect(problems).toHaveLength(31);
});

describe("whatever the file", () => {
  test("nothing is thrown, and each problem is on one of its lines", () => {
    const fragments = [
      ...Object.keys(everything).map((key) => `\n${key}: `),
      ..."\n|\n  |\n  - |\t| |: |? |a|1|#|'|\"|[|]|{|}|,|&a |*a|!|!!int |!!set |!!binary |!!omap |>|\n---\n|%YAML 1.1|<<|\\|./".split(
        "|",
      ),
    ];
    const texts = fc
      .array(fc.constantFrom(...fragments), { maxLength: 16, size: "max" })
      .map((parts) => Buffer.from(parts.join("")));
    const property = fc.property(fc.oneof({ arbitrary: texts, weight: 9 }, fc.uint8Array()), (bytes) => {
      const lines = Buffer.from(bytes)
        .toString("latin1")
        .split(/[\r\n]/).length;
      for (const { line } of parseSettings(bytes).problems) expect(line >= 1 && line <= lines).toBe(true);
    });
    fc.assert(property, { seed: 7, numRuns: 1500 });
  });

  test("respelling never changes the result", () => {
    const habits = fc.record({
      entries: fc.shuffledSubarray(Object.entries(everything)),
      separator: fc.constantFrom("", "_", "-", " "),
      upperCase: fc.boolean(),
      booleans: fc.constantFrom(["true", "false"], ["Yes", "No"], ["on", "off"]),
      style: fc.record({
        indent: fc.integer({ min: 1, max: 6 }),
        indentSeq: fc.boolean(),
        collectionStyle: fc.constantFrom("block", "flow"),
        defaultStringType: fc.constantFrom("PLAIN", "QUOTE_SINGLE", "QUOTE_DOUBLE"),
        lineWidth: fc.constant(0),
      }),
      header: fc.constantFrom("", "\uFEFF", "---\n", "# Settings\n\n"),
      lineEnd: fc.constantFrom("\n", "\r\n", "\r"),
      utf16: fc.boolean(),
    });
    const property = fc.property(
      habits,
      ({ entries, separator, upperCase, booleans, style, header, lineEnd, utf16 }) => {
        const respelled = entries.map(([key, value]) => {
          const name = key.replace(/(?=[A-Z])/g, separator);
          const single = Array.isArray(value) && value.length === 1 ? value[0] : value;
          return [upperCase ? name.toUpperCase() : name, typeof value === "boolean" ? booleans[value ? 0 : 1] : single];
        });
        const text = (header + stringify(Object.fromEntries(respelled), style)).replaceAll("\n", lineEnd);
        const bytes = utf16 ? Buffer.from(text.replace(/^\uFEFF?/, "\uFEFF"), "utf16le") : Buffer.from(text);
        expect(parseSettings(bytes)).toEqual({
          settings: { ...defaultSettings, ...Object.fromEntries(entries) },
          problems: [],
        });
      },
    );
    fc.assert(property, { seed: 7, numRuns: 200 });
  });
});

test.each(["2.50", '"2.5"'])("a budget in dollars can have cents: %s", (amount) => {
  expect(parseSettings(Buffer.from(`limits:\n  dollars: ${amount}\n`)).settings.limits.dollars).toBe(2.5);
});
