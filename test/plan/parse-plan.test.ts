import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parsePlan, parsePlanBytes } from "../../src/plan/parse-plan.ts";
import { edited, example, planOf, repository, section } from "./example.ts";

test("a complete plan is read in full", () => {
  expect(parsePlan(example, repository)).toEqual({
    problems: [],
    plan: {
      title: "Export invoices as CSV",
      outcome: "An accountant downloads a month of invoices as one CSV file.",
      questions: [
        {
          id: "Q1",
          text: "Which separator should the file use?",
          answer: "A comma.",
          answered: false,
          answerLine: 8,
          answerEndLine: 8,
          options: ["A semicolon.", "A tab."],
        },
        {
          id: "Q2",
          text: "Are drafts exported?",
          answer: "No, only invoices that were sent.",
          answered: true,
          answerLine: 13,
          answerEndLine: 13,
          options: [],
        },
      ],
      context:
        "- Invoices can be read only one at a time, through `src/routes.ts`.\n- The largest month has about *forty* thousand of them.",
      approach:
        "- Stream rows from the database to the response.\n- Rejected: a nightly job, because its file would be a day old.",
      approachPoints: [
        "Stream rows from the database to the response.",
        "Rejected: a nightly job, because its file would be a day old.",
      ],
      outOfScope: ["Spreadsheet formats other than CSV."],
      reuse: [{ path: "src/money.ts", line: 31, text: "`formatAmount` rounds as the invoices do." }],
      risks: [
        {
          text: "A customer's name may be read as a formula.",
          mitigations: ["T1 escapes cells that start with `=`."],
          accepted: [],
        },
        { text: "A long export holds a connection.", mitigations: [], accepted: ["Exports are rare."] },
      ],
      tasks: [
        {
          id: "T1",
          title: "Write rows as CSV",
          line: 42,
          description: "Quote cells that need it. Tests cover quotes, line breaks and formulas.",
          files: [
            { action: "create", path: "src/csv.ts" },
            { action: "create", path: "test/csv.test.ts" },
          ],
          dependsOn: [],
          estimatedLines: 80,
          setup: ["npm install csv-stringify"],
          commands: ["npx vitest run test/csv.test.ts"],
          expectations: { "npx vitest run test/csv.test.ts": "Every kind of cell survives a round trip." },
        },
        {
          id: "T2",
          title: "Serve the export",
          line: 54,
          description: "Replace the unused report with the new route.",
          files: [
            { action: "edit", path: "src/routes.ts" },
            { action: "edit", path: "docs/**/*.md" },
            { action: "delete", path: "src/report.ts" },
          ],
          dependsOn: ["T1"],
          estimatedLines: 120,
          setup: [],
          commands: ["npm run typecheck"],
          expectations: {},
        },
      ],
      verification: {
        commands: ["npm test"],
        expectations: {},
        manual: [{ step: "Open an export in a spreadsheet.", expect: "One row for each invoice." }],
      },
      notes: [],
    },
  });
});

test("the example in the documentation has no problem", () => {
  const page = readFileSync(new URL("../../docs/plan-format.md", import.meta.url), "utf8");
  const { plan, problems } = parsePlan(/^```markdown\n([\s\S]*?)^```$/m.exec(page)?.[1] ?? "");
  expect(problems).toEqual([]);
  expect(plan?.tasks).not.toHaveLength(0);
});

test.each(["None.", "none", "- None.", "_None._", "N/A"])("%s is an empty section", (none) => {
  const text = ["Open questions", "Context", "Out of scope", "Reuse", "Risks"].reduce(
    (text, name) => edited(section(name), `## ${name}\n\n${none}\n`, text),
    example,
  );
  expect(parsePlan(text)).toMatchObject({
    problems: [],
    plan: { questions: [], context: "", outOfScope: [], reuse: [], risks: [] },
  });
});

test("a section that a person adds is kept as a note", () => {
  const { notes } = planOf(`${example}\n## Rollout\n\nShip on a\nMonday.\n\n## Links\n`);
  expect(notes).toEqual([
    { heading: "Rollout", text: "Ship on a Monday." },
    { heading: "Links", text: "" },
  ]);
});

test("a code fence keeps its lines, and nothing in it is a heading, a field or a comment", () => {
  const code = "## Tasks\n###T9: no\n  - Verify: `true`\n\n<!-- shown -->";
  const plan = planOf(edited("## Out of scope", `~~~md\n${code}\n~~~\n\n## Out of scope`));
  expect(plan.approachPoints.at(-1)).toContain(`\n\n\`\`\`md\n${code}\n\`\`\``);
  expect(plan.tasks).toHaveLength(2);
});

test("bullets before a task's fields are its description", () => {
  const plan = planOf(
    edited("Replace the unused report with the new route.", "- Add the route.\n- The tests cover: months."),
  );
  expect(plan.tasks[1]?.description).toBe("- Add the route.\n- The tests cover: months.");
});

test("a wrapped answer gives its first and last line", () => {
  const [question] = planOf(edited("A comma.", "A\n    comma.")).questions;
  expect(question).toMatchObject({ answer: "A comma.", answerLine: 8, answerEndLine: 9 });
});

test.each([
  ["`grep  -c 'a  b' *_x_* &amp; \\* <!-- x`", "grep  -c 'a  b' *_x_* &amp; \\* <!-- x"],
  ["`` test `cat n` = 1 ``", "test `cat n` = 1"],
  ["`npm run\n  lint`", "npm run lint"],
  ["`pytest -k 'cafe\u0301'`", "pytest -k 'cafe\u0301'"],
  ["`__proto__`", "__proto__"],
])("the command in %j is what the page shows", (span, command) => {
  const { verification } = planOf(edited("`npm test`", `${span}\n  - Expect: Fine.`));
  expect(verification.commands).toEqual([command]);
  expect(Object.entries(verification.expectations)).toEqual([[command, "Fine."]]);
});

test.each([
  ["./src//csv.ts", "src/csv.ts"],
  ["lib/../src/csv.ts", "src/csv.ts"],
  ["src\\csv.ts", "src/csv.ts"],
  ["app/(shop)/[...slug]/page.tsx", "app/(shop)/[...slug]/page.tsx"],
  [".github/a b.yml", ".github/a b.yml"],
  ["{{name}}/..rc", "{{name}}/..rc"],
])("the path %s is %s", (written, path) => {
  expect(planOf(edited("src/csv.ts", written)).tasks[0]?.files[0]?.path).toBe(path);
});

test.each([
  "Return a List<string> when a < b.",
  "See <https://example.com/a?b=c> and `<a href=x>`.",
  "Edit: only what the issue names.",
  "می\u200Cخواهم \u200Fשלום 👩\u200D💻 ❤\uFE0F\u200D🔥 🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}",
])("the prose %j is no problem", (prose) => {
  expect(parsePlan(edited("Stream rows from the database to the response.", prose))).toMatchObject({
    problems: [],
    plan: { approachPoints: [prose, expect.any(String)] },
  });
});

test("all problems come at once, by line", () => {
  const text = edited("`npm test`", "`true`", edited("80 lines", "900", edited("  - Default: A comma.\n", "")));
  expect(parsePlan(text).problems.map(({ line, severity }) => `${line} ${severity}`)).toEqual([
    "7 error",
    "48 warning",
    "66 error",
  ]);
});

test("the size limit counts bytes, and is all that is reported", () => {
  const padded = (bytes: number) => `${example}\n## Notes\n\né`.padEnd(bytes - 1, "x");
  const refusal = {
    plan: null,
    problems: [
      { line: 1, severity: "error", message: "The plan is larger than 64 KB. Shorten it, or plan a first slice." },
    ],
  };
  expect(parsePlanBytes(Buffer.from(padded(65_536))).problems).toEqual([]);
  expect(parsePlan(padded(65_537))).toEqual(refusal);
  expect(parsePlanBytes(Buffer.alloc(65_537, 0xff))).toEqual(refusal);
});
