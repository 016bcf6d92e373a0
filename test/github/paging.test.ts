import { expect, onTestFinished, test } from "vitest";
import { plainOctokit } from "../../src/github/client.ts";
import { readLabels } from "../../src/github/labelled-issues.ts";
import { readSnapshot } from "../../src/github/snapshot.ts";
import { createRepository } from "../git/sample-repository.ts";
import { startStandIn } from "../stand-in/stand-in.ts";
import { person } from "../world/person.ts";
import { freePort } from "../world/server.ts";

const names = (count: number) => Array.from({ length: count }, (_, index) => `n${index}`);

async function aRepository() {
  const repository = await createRepository({ "a.txt": "a\n" });
  const github = await startStandIn({ from: repository.directory, webhookUrl: `http://127.0.0.1:${await freePort()}` });
  onTestFinished(() => Promise.all([github.close(), repository.remove()]));
  const { at } = person(github, "maintainer");
  const octokit = plainOctokit(github.apiUrl, github.tokens.maintainer, new AbortController().signal);
  const queries = [];
  octokit.hook.before("request", ({ query }) => void (query && queries.push(query)));
  const api = { octokit, at, app: { id: 1, slug: "planfirst" }, remember: (_, read) => read() };
  return { api, at, issues: octokit.rest.issues, queries };
}

test.each([
  [3, 1],
  [101, 2],
])("a snapshot holds all of %i comments, in order, for %i queries", async (count, cost) => {
  const { api, at, issues, queries } = await aRepository();
  const { number } = (await issues.create({ ...at, title: "Busy" })).data;
  for (const body of names(count)) await issues.createComment({ ...at, issue_number: number, body });

  const { issue } = await readSnapshot(api, number, null);
  expect(issue.comments.map(({ body }) => body)).toEqual(names(count));
  expect(queries).toHaveLength(cost);
});

test("labels beyond the first page are read", async () => {
  const { api, at, issues } = await aRepository();
  for (const name of names(101)) await issues.createLabel({ ...at, name, color: "ffffff" });
  expect((await readLabels(api)).names).toEqual(expect.arrayContaining(names(101)));
});
