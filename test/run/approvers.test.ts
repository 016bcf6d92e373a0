import { expect, test } from "vitest";
import { finish, inReview, look, review, withSnapshot } from "./facts.ts";

function starts(settings, ownerGroups: string[][] | null, ...approvers: string[]) {
  const survey = { kind: "surveyed", owners: { users: [], teams: [] }, ownerGroups, unsupported: [], lacks: [] };
  const planned = withSnapshot(inReview({ settings }), { teams: { reviewer: ["org/core"] } });
  const surveyed = ownerGroups ? finish(planned, "survey", () => survey) : planned;
  return (
    approvers.reduce((facts, by) => look(review(facts, "approved", { by })), surveyed).run.intent.approval !== null
  );
}

const owners = { approvers: ["codeowners"] };
const twoOwners = [["maintainer"], ["org/core", "ada"]];

test.each([
  ["the starter's, by default", {}, [], ["maintainer"], true],
  ["the starter's, without selfApproval", { selfApproval: false }, [], ["maintainer"], false],
  ["someone else's, without selfApproval", { selfApproval: false }, [], ["reviewer"], true],
  ["an unlisted maintainer's", { approvers: ["org/core"] }, [], ["maintainer"], false],
  ["a team member's", { approvers: ["org/core"] }, [], ["reviewer"], true],
  ["one of two files' owners'", owners, twoOwners, ["reviewer"], false],
  ["both files' owners'", owners, twoOwners, ["reviewer", "maintainer"], true],
  [
    "a listed person's, in place of the owners'",
    { approvers: ["codeowners", "reviewer"] },
    twoOwners,
    ["reviewer"],
    true,
  ],
  ["anyone's, where no planned file has an owner", owners, [], ["reviewer"], true],
  ["anyone's, before the owners are known", owners, null, ["reviewer"], false],
])("an approval that is %s", (_, settings, ownerGroups, approvers, expected) => {
  expect(starts(settings, ownerGroups, ...approvers)).toBe(expected);
});
