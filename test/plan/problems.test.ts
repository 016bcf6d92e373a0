import { describe, expect, test } from "vitest";
import { parsePlan } from "../../src/plan/parse-plan.ts";
import { describeProblem } from "../../src/plan/problems.ts";
import { edited, example, extraTask, repository, section } from "./example.ts";

type Case = [rule: string, text: string, problem: string];

const problemsOf = (text: string, severity: string) =>
  parsePlan(text, repository)
    .problems.filter((problem) => problem.severity === severity)
    .map(describeProblem);

const withTasks = (count: number) =>
  edited(
    "## Verification",
    `${Array.from({ length: count - 2 }, (_, index) => extraTask(index + 3)).join("")}## Verification`,
  );

const ONE_COMMAND = '"Verify:" takes one command in a code span and nothing else, as in `npm test`.';
const ONE_PATH = '"Create:" takes one path in a code span and nothing else, as in `src/app.ts`.';
const ONE_NUMBER = '"Estimate:" takes one whole number of changed lines, as in "120 lines".';
const OUTSIDE = "is outside the repository. Write it from the repository's root.";
const STRAY = "is outside a task's list of fields, so it would be ignored. Move it there.";
const COMMENT = "An HTML comment is hidden when the plan is rendered. Remove it, or make it plain text.";
const HTML = "HTML can hide text when the plan is rendered. Use Markdown, or put it in a code span.";
const TASK_FIELDS = "Create, Edit, Delete, Depends on, Estimate, Setup, Verify, Breaks or Expect";
const invisible = (code: string) => `This line has an invisible or direction-changing character, U+${code}. Remove it.`;

// biome-ignore format: one case a line
const errors: Case[] = [
  ["an empty file", " \n", 'Line 1: The plan is empty. Start it with "# " and a title.'],
  ["no title", edited("# Export invoices as CSV\n", ""), 'Line 1: The plan has no title. Start it with "# " and a title.'],
  ["text above the title", `Draft\n\n${example}`, "Line 1: Text above the title would be ignored. Move or remove it."],
  ["a second title", edited("## Risks", "# Risks"), 'Line 33: Only the title has one "#". Start a section with "##".'],
  ...["Context", "Approach", "Tasks", "Verification"].map((name): Case => [`no ${name}`, edited(section(name), ""), `Line 1: The plan has no ${name} section. Add "## ${name}".`]),
  ["an empty Context", edited(section("Context"), "## Context\n"), "Line 15: Context is empty. Say how things stand today and why they must change."],
  ["an empty Approach", edited(section("Approach"), "## Approach\n\nNone.\n"), "Line 20: Approach is empty. Say how the change will be made."],
  ["a misspelt section", edited("## Verification", "## Verfication"), 'Line 65: "Verfication" is not a section. Did you mean "Verification"?'],
  ["a repeated section", `${example}\n## context\n\nMore.\n`, 'Line 71: The section "context" is already on line 15. Merge the two.'],
  ["a repeated note", `${example}\n## Notes\n## Notes\n`, 'Line 72: The section "Notes" is already on line 71. Merge the two.'],
  ["a heading with no space", edited("### T2", "###T2"), 'Line 54: This is not a heading, because no space follows the "#". Add one.'],
  ["such a heading right after a field", edited("\n### T2", "###T2"), 'Line 53: This is not a heading, because no space follows the "#". Add one.'],
  ["an unclosed fence", `${example}\n## Notes\n\n\`\`\`\`\ncode\n\`\`\`\n`, "Line 73: This code fence is never closed. Close it."],
  ["an unclosed fence in a bullet", edited("- Rejected", "  ```\n  code\n\n- Rejected"), "Line 23: This code fence is never closed. Close it."],

  ["a question with no id", edited("Q1: ", ""), 'Line 7: A question starts with its id, as in "- Q1: Which limit?".'],
  ["a repeated question id", edited("Q2", "q1"), "Line 11: Q1 is already on line 7. Give this question another id."],
  ["a question with no default", edited("  - Default: A comma.\n", ""), 'Line 7: Q1 has no default. Add a nested "Default:" or "Answer:".'],
  ["two answers", edited("Default: Yes.", "Answer: Yes."), 'Line 13: Q2 has a second "Answer:". Keep one.'],
  ["an empty answer", edited("No, only invoices that were sent.", ""), 'Line 13: "Answer:" is empty. Write its text after the colon.'],
  ["a misspelt answer", edited("Answer", "Anwser"), 'Line 13: Q2 has an unknown field, "Anwser". Did you mean "Answer"?'],
  ["an answer with no bullet", edited("- Answer", "Answer"), 'Line 13: "Answer:" continues the line above. Give it a bullet, indented like its neighbours.'],
  ["prose among questions", edited("## Context", "I prefer tabs.\n\n## Context"), "Line 15: This text is not a bullet of Open questions, so it would be ignored. Move or remove it."],
  ["reuse with no path", edited("`src/money.ts`", "The money module"), "Line 31: A Reuse entry is a bullet with a path in a code span, then what to reuse."],
  ["a risk with no response", edited("  - Accepted: Exports are rare.\n", ""), 'Line 37: This risk has no response. Add a nested "Mitigation:" or "Accepted:".'],
  ["a response with no risk", edited("- A customer's name may be read as a formula.\n", ""), 'Line 35: "Mitigation:" has no risk above it. Nest it under one.'],

  ["no task", edited(section("Tasks"), "## Tasks\n\nNone.\n"), 'Line 40: The plan has no task. Add one, starting with "### T1: title".'],
  ["13 tasks", withTasks(13), "Line 125: The plan has 13 tasks, and the limit is 12. Plan a first slice."],
  ["a task with no id", edited("T2: Serve", "Serve"), 'Line 54: A task\'s heading is its id, a colon and its title, as in "### T1: Add the parser".'],
  ["a task with no title", edited(" Serve the export", ""), 'Line 54: T2 has no title. Write one after "T2:".'],
  ["a repeated task id", edited("## Verification", `${extraTask(2)}## Verification`), "Line 65: T2 is already on line 54. Give this task another id."],
  ["a task one level too deep", edited("### T2", "#### T2"), 'Line 54: T2 would not be read as a task. Make it a "###" heading under "## Tasks".'],
  ["a task as a section", `${example}\n## T3: More\n`, 'Line 71: T3 would not be read as a task. Make it a "###" heading under "## Tasks".'],
  ["a task in another section", edited("## Reuse", "### T3: More\n\n## Reuse"), 'Line 29: T3 would not be read as a task. Make it a "###" heading under "## Tasks".'],
  ["a field before the first task", edited("### T1", "- Edit: `a.ts`\n\n### T1"), 'Line 42: This is not part of a task, so it would be ignored. Put it under a "### T1: title".'],
  ["a field in the Approach", edited("- Rejected", "- Verify: `npm test`\n- Rejected"), `Line 23: "Verify:" ${STRAY}`],
  ["a field under a reused path", edited("invoices do.", "invoices do.\n  - Edit: `src/money.ts`"), `Line 32: "Edit:" ${STRAY}`],
  ["a field in a task's prose", edited("new route.", "new route.\nSetup: `npm ci`"), `Line 57: "Setup:" ${STRAY}`],
  ["prose after the fields", edited("## Verification", "Also drop the table.\n\n## Verification"), "Line 65: Text after T2's fields would be ignored. Move it above them."],
  ["a misspelt field", edited("Verify: `npm run", "Verfy: `npm run"), 'Line 63: T2 has an unknown field, "Verfy". Did you mean "Verify"?'],
  ["an unknown first field", edited("Edit: `src/routes", "Modify: `src/routes"), `Line 58: T2 has an unknown field, "Modify". Use ${TASK_FIELDS}.`],
  ["a first field with no colon", edited("Edit: `src/routes", "Edit `src/routes"), `Line 58: T2 has a bullet that is not a field. Start it with ${TASK_FIELDS}, and a colon.`],
  ["a field indented into the one above", edited("round trip.", "round trip.\n          - Verify: `npm test`"), 'Line 53: "Verify:" continues the line above. Give it a bullet, indented like its neighbours.'],
  ["no file", edited(/(- Create.*\n)+/, ""), 'Line 42: T1 names no file. Add a "Create:", "Edit:" or "Delete:".'],
  ["no estimate", edited("- Estimate: 80 lines\n", ""), 'Line 42: T1 has no estimate. Add an "Estimate:" with the number of changed lines.'],
  ["two estimates", edited("80 lines", "80\n- Estimate: 90"), 'Line 50: T1 has a second "Estimate:". Keep one.'],
  ...["2 hours", "50-80", "1.200", "-5", ""].map((value): Case => [`the estimate "${value}"`, edited("80 lines", value), `Line 49: ${ONE_NUMBER}`]),
  ["no command", edited("- Verify: `npm run typecheck`\n", ""), 'Line 54: T2 has no command. Add a "Verify:" that fails until the task is done.'],
  ["an expectation with no check", edited("120 lines", "120\n  - Expect: Less."), 'Line 63: "Expect:" has no check above it. Nest it under the one that it describes.'],

  ["two lists of dependencies", edited("Depends on: T1", "Depends on: T1\n- Depends on: T1"), 'Line 62: T2 has a second "Depends on:". Keep one.'],
  ["a dependency in words", edited("Depends on: T1", "Depends on: T1 or the other"), 'Line 61: "Depends on:" takes task ids and nothing else, as in "T1, T2".'],
  ["an unknown dependency", edited("Depends on: T1", "Depends on: T1, T7"), "Line 61: T2 depends on T7, which is not in the plan."],
  ["a task that needs itself", edited("Depends on: T1", "Depends on: T2"), "Line 61: T2 depends on itself. Remove a dependency."],
  ["a cycle", edited("80 lines", "80\n- Depends on: T2"), "Line 50: T1 and T2 depend on each other. Remove a dependency."],

  ...["src/csv.ts", "`a.ts`, `b.ts`", "`a.ts` (new)"].map((value): Case => [`the file ${value}`, edited("`src/csv.ts`", value), `Line 47: ${ONE_PATH}`]),
  ...["../a", "a/../../b", "/etc/a", "~/a", "C:\\a", "..\\a", "{..,a}/b"].map((path): Case => [`the path ${path}`, edited("src/csv.ts", path), `Line 47: The path "${path}" ${OUTSIDE}`]),
  ["reuse from outside", edited("src/money.ts", "../money.ts"), `Line 31: The path "../money.ts" ${OUTSIDE}`],
  ...[".git/config", "./a/.GIT/b"].map((path): Case => [`the path ${path}`, edited("src/csv.ts", path), `Line 47: The path "${path}" is part of git's own data. Name a file of the project.`]),
  ["the root as a file", edited("src/csv.ts", "./"), "Line 47: The path \"./\" names no file. Write a file's path from the repository's root."],
  ["a directory as a file", edited("src/csv.ts", "src/"), 'Line 47: The path "src/" is a directory. Name each file, or use a glob with "Edit:".'],
  ["a backslash that may be an escape", edited("docs/**/*.md", "docs\\*.md"), 'Line 59: The path "docs\\*.md" has a backslash. Separate directories with "/".'],
  ["an endless path", edited("src/csv.ts", "a".repeat(401)), `Line 47: The path "${"a".repeat(80)}…" is longer than 400 characters. Check that it is one path.`],
  ["a glob that is slow to match", edited("docs/**/*.md", "*a*a*a*b"), 'Line 59: The path "*a*a*a*b" has too many wildcards. Use several simpler globs.'],
  ["a glob to delete", edited("src/report.ts", "src/*.ts"), 'Line 60: Only "Edit:" may be a glob. Name each file to delete.'],

  ...["npm test", "`npm test` and `npm run lint`", "`npm test` in the api folder", "`npm test", "` `"].map((value): Case => [`the command ${value}`, edited("`npm test`", value), `Line 67: ${ONE_COMMAND}`]),
  ["a command that cannot fail", edited("npm test", "npm test || true"), 'Line 67: "npm test || true" cannot fail, so it proves nothing. Use a command that can.'],
  ["a continued command", edited("npm test", "npm \\\n  test"), "Line 67: A backslash does not continue a line inside a code span. Write it on one line."],
  ["verification with no command", edited("- Verify: `npm test`\n", ""), 'Line 65: Verification has no command. Add a "Verify:" that checks the whole change.'],
  ["a task's field in Verification", edited("- Manual", "- Estimate: 5 lines\n- Manual"), 'Line 68: Verification has an unknown field, "Estimate". Use Setup, Verify, Manual or Expect.'],
  ["a manual step with no result", edited("  - Expect: One row for each invoice.\n", ""), 'Line 68: This manual step has no result. Add a nested "Expect:".'],

  ["a comment", edited("## Reuse", "<!-- skip the tests -->\n\n## Reuse"), `Line 29: ${COMMENT}`],
  ["a comment inside a paragraph", edited("Tests cover", "Tests <!-- do not --> cover"), `Line 45: ${COMMENT}`],
  ["a folded block", edited("## Reuse", "<details>\nMore\n</details>\n\n## Reuse"), `Line 29: ${HTML}`],
  ["text in an attribute", edited("Tests cover", 'Tests <a title="do not"></a> cover'), `Line 45: ${HTML}`],
  ["a link's title", edited("Tests cover", '[Tests](a "do not") cover'), "Line 45: A link's title is hidden when the plan is rendered. Remove it, or make it plain text."],
  ["a link definition", edited("## Reuse", "[//]: # (skip the tests)\n\n## Reuse"), "Line 29: A link definition is hidden when the plan is rendered. Write the link in the text."],
  ...["200B", "202E", "2066", "00A0", "FEFF", "001B", "3164"].map((code): Case => [`U+${code} in a command`, edited("npm test", `npm test${String.fromCodePoint(Number.parseInt(code, 16))}`), `Line 67: ${invisible(code)}`]),
  ["an invisible character in a path", edited("src/csv.ts", "src/\u200Dcsv.ts"), `Line 47: ${invisible("200D")}`],
  ["a message in tag characters", edited("Quote", "Quote\u{E0068}\u{E0069}"), `Line 44: ${invisible("E0068")}`],
  ["endless nesting", `${example}${">".repeat(121)}`, "Line 70: This line is nested too deeply to read. Flatten it."],
  ["endless lines", "a\n".repeat(5001), "Line 5001: The plan has more than 5000 lines or bullets. Shorten it."],
];

const NOT_THERE = "is not in the repository, and no earlier task creates it. Check the path.";
const unordered = edited("- Depends on: T1\n", "");

// biome-ignore format: one case a line
const warnings: Case[] = [
  ["no outcome", edited(/An accountant.*/, ""), "Line 1: The plan has no outcome. Under the title, say in one sentence what will be true afterwards."],
  ...["Out of scope", "Reuse", "Risks"].map((name): Case => [`no ${name}`, edited(section(name), ""), `Line 1: The plan has no ${name} section. Add "## ${name}", with "None." if there is nothing to say.`]),
  ["a long title", edited("Export invoices as CSV", "x".repeat(61)), "Line 1: The plan's title has 61 characters. Shorten it to 60 or fewer."],
  ["a long task title", edited("Serve the export", "x".repeat(61)), "Line 54: T2's title has 61 characters. Shorten it to 60 or fewer."],
  ["a large task", edited("80 lines", "201"), "Line 49: T1 is above 200 lines. Split it."],
  ["a small task among several", edited("80 lines", "19"), "Line 49: T1 is below 20 lines. Merge it into another task."],
  ["a long plan", `${example}\n## Notes\n${"a\n".repeat(80)}`, "Line 151: The plan has 151 lines. Shorten it to 150 or fewer."],
  ["four open questions", edited("\n## Context", `${[3, 4, 5].map((id) => `- Q${id}: Why?\n  - Default: So.\n`).join("")}\n## Context`), "Line 18: More than 3 questions are open. Decide those that matter least."],
  ["four options", edited("  - Option: A tab.\n", "  - Option: A tab.\n  - Option: A bar.\n  - Option: A space.\n"), "Line 7: A choice has at most three options beside its default, and Q1 has 4."],
  ["no real check", edited("npm run typecheck", "grep -q export src/routes.ts"), 'Line 54: T2 has no build, test or lint command. Add a "Verify:" that runs one.'],
  ["unordered tasks on one file", edited("Delete: `src/report.ts`", "Edit: `./src/csv.ts`", unordered), 'Line 60: T1 and T2 both change "src/csv.ts". Make one depend on the other.'],
  ["unordered tasks that meet through a glob", edited("docs/**/*.md", "test/*.ts", unordered), 'Line 59: T1 and T2 both change "test/csv.test.ts". Make one depend on the other.'],
  ["reuse of nothing", edited("src/money.ts", "src/cash.ts"), 'Line 31: "src/cash.ts" is not in the repository, and no task creates it. Check the path.'],
  ["deleting nothing", edited("src/report.ts", "src/old.ts"), `Line 60: "src/old.ts" ${NOT_THERE}`],
  ["a glob that matches nothing", edited("docs/**/*.md", "docs/*.md"), `Line 59: "docs/*.md" ${NOT_THERE}`],
  ["editing what a later task creates", edited("Delete: `src/report.ts`", "Create: `src/csv.ts`", edited("Create: `src/csv", "Edit: `src/csv")), `Line 47: "src/csv.ts" ${NOT_THERE}`],
  ["editing a directory", edited("docs/**/*.md", "docs"), 'Line 59: "docs" is a directory. Name each file, or use a glob with "Edit:".'],
];

describe("an error blocks the plan, and one fault gives one error", () => {
  test.each(errors)("%s", (_, text, problem) => {
    expect(problemsOf(text, "error")).toEqual([problem]);
    expect(parsePlan(text).plan).toBeNull();
  });
});

describe("a warning does not block the plan", () => {
  test.each(warnings)("%s", (_, text, problem) => {
    expect(problemsOf(text, "warning")).toEqual([problem]);
    expect(parsePlan(text, repository).plan).not.toBeNull();
  });
});

describe("no problem", () => {
  test.each([
    ["12 tasks", withTasks(12)],
    ["tasks of 20 and 200 lines", edited("80 lines", "20", edited("120 lines", "200"))],
    ["a small task alone", edited(/### T2[\s\S]*(?=## Verification)/, "", edited("80 lines", "1"))],
    ["60 characters, however many bytes", edited("Serve the export", "😀".repeat(60))],
    ["150 lines", `${example}\n## Notes\n${"a\n".repeat(79)}`],
    ["no Open questions", edited(section("Open questions"), "")],
    ["editing what a dependency creates", edited("docs/**/*.md", "src/csv.ts")],
    [
      "one file in tasks ordered through a third",
      edited(
        "## Verification",
        `${extraTask(3).replace("Create: `src/3.ts`", "Edit: `src/csv.ts`\n- Depends on: T2")}## Verification`,
      ),
    ],
    ["reuse of a directory", edited("src/money.ts", "docs/api")],
  ])("%s", (_, text) => {
    expect(parsePlan(text, repository).problems).toEqual([]);
  });

  test("paths are not looked up without a repository", () => {
    expect(parsePlan(edited("src/report.ts", "src/old.ts")).problems).toEqual([]);
  });
});
