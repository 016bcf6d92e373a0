import { expect, test } from "vitest";
import { beginRun } from "../../src/run/begin-run.ts";
import { anIssue, time } from "./facts.ts";

function begin({ title = "Add a banner", branches = [], comments = [], command = null, earlierRuns = 0 }) {
  const { snapshot, ...record } = anIssue();
  const issue = { title, body: "", author: "author" };
  return beginRun(
    { ...record, run: earlierRuns > 0 ? { number: earlierRuns, intent: {} } : null },
    { by: "maintainer", at: time(10), issue, label: "plan first", command },
    { ...snapshot, issue: { ...snapshot.issue, comments } },
    { maintainers: new Set(["maintainer"]), branches },
  ).intent;
}

test.each([
  ["Größe ändern", "1-groesse-aendern"],
  ["横幅 🎉", "1"],
  ["../../etc/passwd", "1-etc-passwd"],
  ["fix: `$(rm -rf ~)` @{1}.lock", "1-fix-rm-rf-1-lock"],
  ["Let every customer export every invoice as a spreadsheet", "1-let-every-customer-export-every-invoice"],
  ["x".repeat(300), `1-${"x".repeat(40)}`],
])("the title %j gives the plain name %s", (title, name) => {
  expect(begin({ title })).toMatchObject({ branch: `planfirst/${name}`, planPath: `plans/${name}.md` });
});

test.each([
  [{ branches: ["planfirst/1-add-a-banner", "planfirst/1-add-a-banner-2"] }, "planfirst/1-add-a-banner-3"],
  [{ branches: ["planfirst/1-add-a-banner/old"] }, "planfirst/1-add-a-banner-2"],
  [{ branches: ["planfirst/1-add-a-banner-too"] }, "planfirst/1-add-a-banner"],
  [{ branches: ["planfirst"] }, "planfirst-1-add-a-banner"],
  [{ earlierRuns: 1 }, "planfirst/1-add-a-banner-2"],
])("with %j the first free branch is %s", (given, branch) => {
  expect(begin(given).branch).toBe(branch);
});

const comment = { id: 5, by: "author", from: "person", body: "Loudly.", createdAt: time(5), editedAt: null };

test.each([
  ["the issue's author", {}],
  ["a maintainer", { by: "maintainer" }],
  ["someone who edited it beforehand", { editedAt: time(9) }],
])("the planner gets an earlier comment by %s", (_, change) => {
  expect(begin({ comments: [{ ...comment, ...change }] }).comments).toMatchObject([{ text: "Loudly." }]);
});

test.each([
  ["by a stranger", { by: "stranger" }],
  ["by a bot", { from: "other-bot" }],
  ["written later", { createdAt: time(11) }],
  ["written just after the command", { id: 8, createdAt: time(10) }],
  ["edited later", { editedAt: time(10) }],
  ["that shows nothing", { body: "<!-- Loudly. -->" }],
  ["that is a command", { body: "/plan quit" }],
])("the planner does not get a comment %s", (_, change) => {
  const command = { commentId: 7, constraints: "" };
  expect(begin({ comments: [{ ...comment, ...change }], command }).comments).toEqual([]);
});
