import { expect, test } from "vitest";
import { aGitHub } from "../fixture.ts";
import { loadValidator } from "./validator.ts";

test("a reply with a wrong field or an unlisted success status is a violation", async () => {
  const validator = await loadValidator();
  validator.checkReply("POST /repos/{owner}/{repo}/git/blobs", { status: 201, body: { url: "x", sha: 1 } });
  validator.checkReply("POST /repos/{owner}/{repo}/git/blobs", { status: 200, body: {} });
  expect(validator.violations).toEqual([
    "POST /repos/{owner}/{repo}/git/blobs 201: /sha must be string",
    "POST /repos/{owner}/{repo}/git/blobs 200: not in GitHub's schema",
  ]);
});

test("a payload is checked down to the schemas that it refers to", async () => {
  const validator = await loadValidator();
  validator.checkDelivery({ event: "delete", action: undefined, payload: { sender: { login: 7 } } });
  expect(validator.violations).toContain("delete payload: /sender/login must be string");
  expect(validator.violations).toContain("delete payload: / must have required property 'ref'");
});

test("the app's wrong bodies, queries, routes and GraphQL are violations, and people's are not", async () => {
  const { standIn, repo, app, maintainer } = await aGitHub();
  for (const by of [maintainer, app]) {
    await by.issues.create({ ...repo, title: "Idea", lables: ["bug"] });
    await by.issues.listForRepo({ ...repo, per_page: 5, state: "opened", colour: "red" });
    await expect(by.git.createBlob({ ...repo, content: 1 })).rejects.toMatchObject({ status: 422 });
    await expect(by.repos.listTags(repo)).rejects.toMatchObject({ status: 404 });
    await expect(by.graphql("{ viewer { shoeSize } }")).rejects.toThrow("shoeSize");
  }
  expect(standIn.violations.splice(0)).toEqual([
    "POST /repos/{owner}/{repo}/issues body: /lables is not a field that GitHub knows",
    "GET /repos/{owner}/{repo}/issues query: / must NOT have additional properties (colour)",
    "GET /repos/{owner}/{repo}/issues query: /state must be equal to one of the allowed values",
    "POST /repos/{owner}/{repo}/git/blobs body: /content must be string",
    `GET /repos/${standIn.repo}/tags: the stand-in has no such route`,
    'POST /graphql: Cannot query field "shoeSize" on type "User".',
  ]);
});
