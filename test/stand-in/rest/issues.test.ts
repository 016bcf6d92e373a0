import { expect, test } from "vitest";
import { aGitHub, refusal } from "../fixture.ts";

test("an issue created with labels gives opened, then one labeled for each", async () => {
  const { repo, maintainer, newEvents, lastPayload } = await aGitHub();
  await maintainer.issues.create({ ...repo, title: "Idea", labels: ["bug", "plan first"] });
  expect(newEvents()).toEqual(["issues.opened", "issues.labeled", "issues.labeled"]);
  expect(lastPayload("issues")).toMatchObject({ label: { name: "plan first" }, issue: { body: null } });
});

test("an outsider edits their own issue and comments, and cannot label", async () => {
  const { repo, maintainer, outsider, lastPayload } = await aGitHub();
  const issue = { ...repo, issue_number: 1 };
  expect((await outsider.issues.create({ ...repo, title: "Idea", body: "Old", labels: ["bug"] })).data.labels).toEqual(
    [],
  );
  await expect(outsider.issues.addLabels({ ...issue, labels: ["bug"] })).rejects.toMatchObject(refusal(403));
  await outsider.issues.update({ ...issue, body: "New" });
  expect(lastPayload("issues")).toMatchObject({ action: "edited", changes: { body: { from: "Old" } } });
  const comment_id = (await maintainer.issues.createComment({ ...issue, body: "Mine" })).data.id;
  await expect(outsider.issues.deleteComment({ ...repo, comment_id })).rejects.toMatchObject(refusal(403));
});

test("a label is one label in any letter case, and adding it again sends nothing", async () => {
  const { repo, maintainer, newEvents } = await aGitHub();
  const issue = { ...repo, issue_number: 1 };
  await maintainer.issues.create({ ...repo, title: "Idea", labels: ["Plan/First?"] });
  newEvents();
  await maintainer.issues.addLabels({ ...issue, labels: ["plan/first?"] });
  expect(newEvents()).toEqual([]);
  await expect(maintainer.issues.createLabel({ ...repo, name: "PLAN/FIRST?" })).rejects.toMatchObject(
    refusal(422, "already_exists"),
  );
  expect((await maintainer.issues.listForRepo({ ...repo, labels: "plan/FIRST?" })).data).toHaveLength(1);
  const remove = () => maintainer.issues.removeLabel({ ...issue, name: "plan/first?" });
  expect((await remove()).data).toEqual([]);
  await expect(remove()).rejects.toMatchObject(refusal(404));
});

test("a comment's limit is in bytes, and a description's in characters", async () => {
  const { repo, maintainer } = await aGitHub();
  const issue = { ...repo, issue_number: 1 };
  await maintainer.issues.create({ ...repo, title: "Idea", body: "é".repeat(65_536) });
  await expect(maintainer.issues.update({ ...issue, body: "e".repeat(65_537) })).rejects.toMatchObject(refusal(422));
  await maintainer.issues.createComment({ ...issue, body: "é".repeat(131_072) });
  await expect(maintainer.issues.createComment({ ...issue, body: "é".repeat(131_073) })).rejects.toMatchObject(
    refusal(422),
  );
});

test("a repeated reaction is the same reaction", async () => {
  const { repo, app } = await aGitHub();
  await app.issues.create({ ...repo, title: "Idea" });
  const react = () => app.reactions.createForIssue({ ...repo, issue_number: 1, content: "eyes" });
  const first = await react();
  expect([first.status, await react()]).toMatchObject([201, { status: 200, data: { id: first.data.id } }]);
});
