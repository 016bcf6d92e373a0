import { expect, test } from "vitest";
import { redactedProse } from "../../src/github/send.ts";
import { Secrets } from "../../src/text/secrets.ts";

const secret = "dummy-secret";
const sent = (parameters: object) => ({ ...parameters, ...redactedProse(parameters, new Secrets([secret])) });

test.each([
  ["a pull request", (text) => ({ title: text, body: text, draft: true })],
  ["a review", (text) => ({ comments: [{ path: "a", line: 1, body: text }] })],
  ["a check", (text) => ({ output: { title: text, summary: text, annotations: [{ message: text, start_line: 1 }] } })],
  ["a commit's message", (text) => ({ message: text, parents: ["1"] })],
])("a secret is hidden in %s", (_, parameters) => {
  expect(sent(parameters(secret))).toEqual(parameters("[hidden]"));
});

test.each([
  ["a blob", { content: secret, encoding: "utf-8" }],
  ["a tree", { tree: [{ path: secret, content: secret }] }],
  ["the request's own credentials", { headers: { authorization: `token ${secret}` } }],
])("redaction leaves %s alone", (_, parameters) => {
  expect(sent(parameters)).toEqual(parameters);
});
