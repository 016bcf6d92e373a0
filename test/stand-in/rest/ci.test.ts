import { expect, onTestFinished, test, vi } from "vitest";
import { aGitHub, refusal } from "../fixture.ts";

const annotation = { path: "README.md", start_line: 1, end_line: 1, annotation_level: "failure", message: "No" };

async function withCi(options = {}) {
  const github = await aGitHub(undefined, options);
  const { standIn, repo } = github;
  const sha = await github.headOf("trunk");
  const ci = github.client(standIn.tokens.ci);
  const report = (context: string, state: string) => ci.repos.createCommitStatus({ ...repo, sha, context, state });
  const addJob = (fields = {}) =>
    standIn.addActionsJob({ sha, name: "test", conclusion: "failure", log: "one\ntwo\n", ...fields });
  return { ...github, sha, at: { ...repo, ref: sha }, ci, report, addJob };
}

function stopClock(): void {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
}

test("each App has its own runs, and the app hears of all of them", async () => {
  const { repo, at, sha, app, ci, maintainer, newEvents, lastPayload } = await withCi();
  const run = { ...repo, name: "build", head_sha: sha, conclusion: "failure" };
  const { data: theirs } = await ci.checks.create(run);
  expect(newEvents()).toEqual(["check_run.created", "check_run.completed"]);
  expect(lastPayload("check_run")).toMatchObject({ sender: { login: "sample-ci[bot]", type: "Bot" } });
  await maintainer.checks.rerequestRun({ ...repo, check_run_id: theirs.id });
  expect(newEvents()).toEqual([]);

  await app.checks.create(run);
  const slugs = async (query = {}) =>
    (await app.checks.listForRef({ ...at, ...query })).data.check_runs.map((each) => each.app.slug);
  expect(await slugs()).toEqual(["planfirst", "sample-ci"]);
  expect(await slugs({ app_id: theirs.app.id })).toEqual(["sample-ci"]);
  await expect(app.checks.update({ ...repo, check_run_id: theirs.id })).rejects.toMatchObject(refusal(403, "app_id"));
});

test("the combined status counts the newest of each context, and is pending without any", async () => {
  const { repo, at, sha, app, report, lastPayload } = await withCi();
  const combined = async () => (await app.repos.getCombinedStatusForRef(at)).data;
  expect(await combined()).toMatchObject({ state: "pending", total_count: 0 });
  await report("build", "error");
  expect(await combined()).toMatchObject({ state: "failure" });
  await report("Build", "success");
  expect(await combined()).toMatchObject({ state: "success", total_count: 1 });
  expect((await app.repos.listCommitStatusesForRef(at)).data).toMatchObject([{ state: "success" }, { state: "error" }]);
  expect(lastPayload("status")).toMatchObject({ sha, state: "success", branches: [{ name: "trunk" }] });
  await expect(app.repos.createCommitStatus({ ...repo, sha, state: "success" })).rejects.toMatchObject(refusal(403));
});

test("a job is a check run, and the link to its log needs no token and lasts a minute", async () => {
  const { repo, app, addJob } = await withCi();
  stopClock();
  const job_id = await addJob({ annotations: [annotation] });
  const run = { ...repo, check_run_id: job_id };
  expect((await app.checks.get(run)).data).toMatchObject({ conclusion: "failure", app: { slug: "github-actions" } });
  expect((await app.checks.listAnnotations(run)).data).toMatchObject([annotation]);
  const { url } = await app.actions.downloadJobLogsForWorkflowRun({ ...repo, job_id });
  expect(await (await fetch(url)).text()).toMatch(/^[\d-]+T[\d:.]+Z one\n\S+Z two\n$/);
  vi.advanceTimersByTime(60_000);
  expect((await fetch(url)).status).toBe(404);
});

test("an installation has new permissions only once it accepts them, and only in new tokens", async () => {
  const github = await withCi({ permissions: "released" });
  const { standIn, repo, at, app, jwt, report, newEvents } = github;
  const job = { ...repo, job_id: await github.addJob() };
  newEvents();
  await report("build", "failure");
  await app.repos.getCombinedStatusForRef(at);
  const { id: installation_id, events } = (await jwt.apps.getRepoInstallation(repo)).data;
  expect(events).not.toContain("status");
  const { permissions } = (await jwt.apps.createInstallationAccessToken({ installation_id })).data;
  expect(permissions).not.toHaveProperty("statuses");

  standIn.faults.isPrivate = true;
  standIn.changeInstallation("new_permissions_accepted");
  await report("build", "success");
  expect(newEvents()).toEqual(["installation.new_permissions_accepted", "status"]);
  const refused = refusal(403, "Resource not accessible by integration");
  await expect(app.repos.getCombinedStatusForRef(at)).rejects.toMatchObject(refused);
  await expect(app.actions.downloadJobLogsForWorkflowRun(job)).rejects.toMatchObject(refused);
  const renewed = github.client(await github.mint());
  await renewed.repos.getCombinedStatusForRef(at);
  await renewed.actions.downloadJobLogsForWorkflowRun(job);
});

test("the app's troubles are not those of another App", async () => {
  const { standIn, report } = await withCi();
  standIn.faults.expireTokens();
  standIn.faults.spendRateLimit(60);
  standIn.changeInstallation("suspend");
  await report("build", "success");
  expect(standIn.requests.at(-1)).toMatchObject({ actor: "sample-ci[bot]", status: 201 });
});

test("statuses, jobs and teams lag", async () => {
  const { standIn, repo, at, app, report, addJob } = await withCi({ switches: { lagMs: 2_000, steadyLag: true } });
  stopClock();
  vi.advanceTimersByTime(2_000);
  standIn.setTeam("docs", ["outsider"]);
  const job_id = await addJob();
  await report("build", "success");
  const membership = (username: string) =>
    app.teams.getMembershipForUserInOrg({ org: repo.owner, team_slug: "docs", username });
  await expect(membership("outsider")).rejects.toMatchObject(refusal(404));
  await expect(app.actions.downloadJobLogsForWorkflowRun({ ...repo, job_id })).rejects.toMatchObject(refusal(404));
  expect((await app.repos.listCommitStatusesForRef(at)).data).toEqual([]);

  vi.advanceTimersByTime(2_000);
  expect((await membership("outsider")).data).toMatchObject({ state: "active" });
  await expect(membership("maintainer")).rejects.toMatchObject(refusal(404));
  expect((await app.repos.listCommitStatusesForRef(at)).data).toHaveLength(1);
});
