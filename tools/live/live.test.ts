import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { aWorld } from "../../test/journeys/journey.ts";
import { oneTaskPlan } from "../../test/journeys/sample.ts";
import { call } from "../../test/scripted-model/replies.ts";
import { aGitHub } from "../../test/stand-in/fixture.ts";
import { planPathOf, writesPlan } from "../../test/world/script.ts";
import { until } from "../../test/world/until.ts";

function live({ apiUrl, repo }, token: string, ...args: string[]) {
  return execa("npm", ["run", "-s", "live", "--", "--repo", repo, "--poll", "0.5", ...args], {
    cwd: join(import.meta.dirname, "../.."),
    env: { GITHUB_API_URL: apiUrl, GITHUB_TOKEN: token },
    all: true,
    reject: false,
  });
}

async function leftIn(octokit, at) {
  const names = async (request) => (await request).data.map(({ name, title }) => name ?? title);
  return {
    open: await names(octokit.issues.listForRepo({ ...at, state: "open" })),
    branches: (await names(octokit.repos.listBranches(at))).filter((name) => name.startsWith("planfirst")),
    labels: await names(octokit.issues.listLabelsForRepo(at)),
  };
}

test("plays the whole flow, says first what it will create, and takes away only that", async () => {
  const reviser = (conversation) => [
    call("edit_file", { path: planPathOf(conversation), old_text: "Turn text", new_text: "Trim text and turn it" }),
    call("submit_plan", { replies: [{ id: "F1", outcome: "changed", text: "It trims." }] }),
  ];
  const { github, maintainer } = await aWorld({ model: { planner: writesPlan(oneTaskPlan), reviser } });
  const { octokit, at } = maintainer;
  const [{ commit }] = (await octokit.repos.listBranches(at)).data;
  await octokit.git.createRef({ ...at, ref: "refs/heads/planfirst/10-other", sha: commit.sha });

  const { exitCode, all } = await live(github, github.tokens.maintainer);

  expect(all).toMatch(/^In example-org\/sample, this opens an issue with the new label "plan first"/);
  expect(all).toContain('ok      The check "planfirst / T1: Add shout" passed');
  expect(all).toMatch(/The whole flow works\.$/);
  expect(exitCode).toBe(0);
  expect(await leftIn(octokit, at)).toEqual({ open: [], branches: ["planfirst/10-other"], labels: [] });
});

test("with no server it gives up, points to doctor, and leaves a label that was there", async () => {
  const { standIn, maintainer, repo } = await aGitHub();
  await maintainer.issues.createLabel({ ...repo, name: "plan first" });

  const { exitCode, all } = await live(standIn, standIn.tokens.maintainer, "--minutes", "0.001");

  expect(all).toMatch(/failed {2}Gave up waiting for a status comment.*planfirst doctor --repo/);
  expect(exitCode).toBe(1);
  expect(await leftIn(maintainer, repo)).toEqual({ open: [], branches: [], labels: ["plan first"] });
});

test("an interruption cleans up too", async () => {
  const { standIn, maintainer, repo } = await aGitHub();
  const running = live(standIn, standIn.tokens.maintainer);
  await until("the issue is open", async () => (await leftIn(maintainer, repo)).open.length > 0);

  running.kill("SIGINT");

  expect((await running).all).toContain("Interrupted.");
  expect(await leftIn(maintainer, repo)).toEqual({ open: [], branches: [], labels: [] });
});

test("without a maintainer's token nothing is created", async () => {
  const { standIn } = await aGitHub();
  const before = standIn.requests.length;

  const [reader, nobody] = await Promise.all([live(standIn, standIn.tokens.outsider), live(standIn, "")]);

  expect(reader).toMatchObject({ exitCode: 1, all: expect.stringContaining("Use a maintainer's token") });
  expect(nobody).toMatchObject({ exitCode: 2, all: expect.stringContaining("Set GITHUB_TOKEN") });
  expect(standIn.requests.slice(before).filter(({ write }) => write)).toEqual([]);
});
