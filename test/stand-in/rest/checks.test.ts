import { expect, test } from "vitest";
import { aGitHub, refusal } from "../fixture.ts";

const annotation = { path: "README.md", start_line: 1, end_line: 1, annotation_level: "notice", message: "Note" };
const action = { label: "Retry", description: "Try again", identifier: "retry" };

async function withChecks() {
  const github = await aGitHub();
  const { repo, app } = github;
  const head_sha = await github.headOf("trunk");
  const create = async (fields = {}, by = app) =>
    (await by.checks.create({ ...repo, name: "check", head_sha, ...fields })).data;
  const update = async ({ id }, fields) => (await app.checks.update({ ...repo, check_run_id: id, ...fields })).data;
  return { ...github, create, update };
}

test("only the app writes a check run, on a commit that exists", async () => {
  const { create, maintainer } = await withChecks();
  await expect(create({}, maintainer)).rejects.toMatchObject(refusal(403, "GitHub App"));
  await expect(create({ head_sha: "1".repeat(40) })).rejects.toMatchObject(refusal(422, "No commit found"));
});

test("a check run keeps to GitHub's limits, which count text in bytes", async () => {
  const { standIn, create } = await withChecks();
  const output = (fields: object) => ({ output: { title: "Title", summary: "Summary", ...fields } });
  await create(output({ summary: "e".repeat(65_535), annotations: Array(50).fill(annotation) }));
  const wrong = [
    output({ summary: "é".repeat(32_768) }),
    output({ text: "é".repeat(32_768) }),
    output({ annotations: Array(51).fill(annotation) }),
    output({ annotations: [{ ...annotation, title: "t".repeat(256) }] }),
    { actions: Array(4).fill(action) },
    { actions: [{ ...action, identifier: "i".repeat(21) }] },
    { status: "completed" },
    { conclusion: "stale" },
  ];
  for (const fields of wrong) await expect(create(fields)).rejects.toMatchObject(refusal(422));
  expect(standIn.violations.splice(0)).toContainEqual(expect.stringContaining("/actions must NOT have more than 3"));
});

test("a conclusion completes a run for good, and annotations add up", async () => {
  const { create, update } = await withChecks();
  const output = { title: "Title", summary: "Summary", annotations: [annotation] };
  const run = await create({ status: "in_progress", output });
  await update(run, { conclusion: "failure", output });
  expect(await update(run, { status: "in_progress" })).toMatchObject({
    status: "completed",
    conclusion: "failure",
    output: { annotations_count: 2 },
  });
});

test("a listing shows the newest run of each name unless asked for all", async () => {
  const { repo, app, create } = await withChecks();
  const [old, other, newest] = [await create(), await create({ name: "other" }), await create()];
  const ids = async (query = {}) =>
    (await app.paginate(app.checks.listForRef, { ...repo, ref: "trunk", per_page: 1, ...query })).map(({ id }) => id);
  expect(await ids()).toEqual([newest.id, other.id]);
  expect(await ids({ filter: "all", check_name: "check" })).toEqual([newest.id, old.id]);
});

test("a button exists only on a completed run, and a re-run changes nothing by itself", async () => {
  const { standIn, repo, reviewer, outsider, create, update, lastPayload } = await withChecks();
  const run = await create({ actions: [action] });
  expect(() => standIn.clickAction(run.id, "retry", "reviewer")).toThrow("not completed");
  await update(run, { conclusion: "failure" });
  expect(() => standIn.clickAction(run.id, "skip", "reviewer")).toThrow("It has: retry");
  standIn.clickAction(run.id, "retry", "reviewer");
  expect(lastPayload("check_run")).toMatchObject({
    requested_action: { identifier: "retry" },
    sender: { login: "reviewer" },
  });

  const target = { ...repo, check_run_id: run.id };
  await expect(outsider.checks.rerequestRun(target)).rejects.toMatchObject(refusal(403));
  await reviewer.checks.rerequestRun(target);
  expect(lastPayload("check_run")).toMatchObject({ action: "rerequested", check_run: { conclusion: "failure" } });
});
