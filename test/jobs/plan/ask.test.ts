import { expect, test } from "vitest";
import { askUserTool, questionAboutImage } from "../../../src/jobs/plan/ask.ts";

const aJob = (body = "", rest = {}) => ({
  request: { issue: { title: "Make it so", body }, command: null },
  comments: [],
  clarification: null,
  revision: null,
  ...rest,
});

const ask = (questions, job = aJob()) => askUserTool(job).call({ questions });

test.each([
  [["A"], []],
  [["A", "a", " "], []],
  [
    ["A", "B"],
    ["A", "B", "Something else: say what."],
  ],
  [
    ["A", "B", "C", "D"],
    ["A", "B", "C", "D"],
  ],
])("the choices %j become free text, or three to four", async (choices, offered) => {
  expect((await ask([{ text: "Which?", choices }])).finish.questions).toEqual([{ text: "Which?", choices: offered }]);
});

test("a question that is put twice is asked once", async () => {
  expect((await ask([{ text: "Which?" }, { text: "which? " }])).finish.questions).toHaveLength(1);
});

test("a revision cannot stop to ask", async () => {
  expect(await ask([{ text: "Which?" }], aJob("", { revision: {} }))).toContain("You cannot ask");
});

const image = "![The page](https://example.com/a.png)";

test.each([
  image,
  '<img width="600" alt="The page" src="https://example.com/a.png" />',
  `[${image}](https://example.com/large.png)`,
  "![The page][shot]\n\n[shot]: https://example.com/a.png",
  `<!-- Describe the change. -->\n${image}`,
  `### What should change?\n\n${image}\n\n### Anything else?\n\n_No response_`,
])("an issue that says only %j is asked about", (body) => {
  expect(questionAboutImage(aJob(body))).toMatchObject({ kind: "asked" });
});

test.each([
  ["has words too", aJob(`横幅 ${image}`)],
  ["is explained in a comment", aJob(image, { comments: [{ by: "maintainer", text: "A banner." }] })],
  ["has no image", aJob("")],
  ["was asked about already", aJob(image, { clarification: {} })],
])("an issue that %s is left to the planner", (_, job) => {
  expect(questionAboutImage(job)).toBeNull();
});
