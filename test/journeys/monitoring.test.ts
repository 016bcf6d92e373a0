import { expect, test } from "vitest";
import { taskOf, writesFiles } from "../world/script.ts";
import { gate } from "../world/until.ts";
import { aPlanInReview } from "./journey.ts";
import { solutions } from "./sample.ts";

async function scrape(url: string) {
  const lines = (await (await fetch(`${url}/metrics`)).text()).split("\n").filter((line) => /^\w/.test(line));
  return Object.fromEntries(lines.map((line) => line.split(" ")).map(([name, value]) => [name, Number(value)]));
}

test("metrics and the log show the queue, the jobs, the tokens and GitHub's limit", async () => {
  const held = gate();
  const { url, maintainer, pull, settled, log, stored } = await aPlanInReview({
    env: { PLANFIRST_JOBS: "1" },
    model: { implementer: (conversation) => held.pass().then(() => writesFiles(solutions[taskOf(conversation)])) },
  });
  expect((await fetch(`${url}/readyz`)).status).toBe(200);

  await maintainer.approve(pull);
  await held.reached;
  await settled({ despiteJobs: true });
  expect(await scrape(url)).toMatchObject({
    'planfirst_queue_depth{lane="work"}': 1,
    'planfirst_active{what="jobs"}': 1,
    'planfirst_active{what="runs"}': 1,
  });

  held.open();
  await settled();
  const metrics = await scrape(url);
  expect(metrics).toMatchObject({
    'planfirst_queue_depth{lane="work"}': 0,
    'planfirst_jobs_total{kind="plan",outcome="planned"}': 1,
    'planfirst_jobs_total{kind="change",outcome="changed"}': 3,
    'planfirst_job_duration_seconds_count{kind="change"}': 3,
  });
  const [{ input }] = await stored("SELECT input FROM spending");
  const inputOf = (role) => metrics[`planfirst_tokens_total{role="${role}",type="input"}`];
  expect(inputOf("planner") + inputOf("implementer")).toBe(input);
  const limit = Object.entries(metrics).find(([name]) => /^planfirst_github_rate_limit_remaining.*"core"/.test(name));
  expect(limit[1]).toBeGreaterThan(4_000);
  expect(limit[1]).toBeLessThan(5_000);

  const lines = log().trim().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ msg: "A job ended", run: 1, job: expect.any(String), kind: "plan", outcome: "planned" }),
  );
});
