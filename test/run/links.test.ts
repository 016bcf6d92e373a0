import { expect, test } from "vitest";
import { frozenLinks, linkedNumbers } from "../../src/run/links.ts";

const url = "https://github.example/example-org/sample";

test.each([
  ["#3, (GH-4) and Example-Org/sample#5, then #3 again", [3, 4, 5]],
  [`${url}/issues/6#issuecomment-77 [it](${url}/pull/7/files)`, [6, 7]],
  [
    "other/sample#1 https://github.example/other/sample/issues/2 https://elsewhere.example/example-org/sample/pull/2",
    [],
  ],
  ["`#1` &#38; page#2 #3a4b5c <!-- #4 -->\n\n```\n#5\n```", []],
])("%j links %j", (text, numbers) => {
  expect(linkedNumbers([text], url)).toEqual(numbers);
});

const at = (second: number) => `2026-01-01T00:00:0${second}Z`;
const anIssue = (number: number, more = {}) => ({
  number,
  title: "A",
  body: "B",
  author: "ada",
  editedAt: null,
  comments: [],
  ...more,
});
const aComment = (body: string, second: number) => ({
  by: "ada",
  from: "person",
  body,
  createdAt: at(second),
  editedAt: null,
});

test("a link is taken as it stood at the label, within the limits, and the rest is named", () => {
  const read = [
    anIssue(1, { editedAt: at(4), comments: [aComment("before", 4), aComment("after", 6)] }),
    anIssue(2, { editedAt: at(6) }),
    anIssue(3, { body: "x".repeat(30_000), comments: [aComment("no room", 4)] }),
  ];
  const { linked, unreadLinks } = frozenLinks([1, 2, 3, 4, 5, 6], read, at(5), new Set());

  expect(linked.map(({ number, body, comments }) => [number, Buffer.byteLength(body), comments])).toEqual([
    [1, 1, [{ by: "ada", text: "before" }]],
    [3, 20_000, []],
  ]);
  expect(unreadLinks.map(({ number, because }) => `${number} ${because}`)).toEqual([
    "2 edited",
    "3 too-long",
    "6 too-many",
  ]);
});
