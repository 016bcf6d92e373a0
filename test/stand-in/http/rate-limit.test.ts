import { expect, test } from "vitest";
import { aGitHub } from "../fixture.ts";

test("an installation's answers count down its budget, for REST and GraphQL apart", async () => {
  const { app, repo } = await aGitHub();
  const budget = (resource: string, used: number) => ({
    "x-ratelimit-resource": resource,
    "x-ratelimit-used": String(used),
    "x-ratelimit-remaining": String(5000 - used),
  });

  expect((await app.repos.get(repo)).headers).toMatchObject(budget("core", 1));
  const missing = await app.issues.get({ ...repo, issue_number: 9 }).catch((error) => error.response);
  expect(missing.headers).toMatchObject(budget("core", 2));
  expect((await app.request("POST /graphql", { query: "{ __typename }" })).headers).toMatchObject(budget("graphql", 1));
});
