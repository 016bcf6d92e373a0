import { mergeCommits } from "../git/merge.ts";
import type { Sha } from "../git/objects.ts";
import { simpleCommitJson } from "../json/git.ts";
import { type Account, branchHead, type Hub, pullsOf } from "../state.ts";
import { emit } from "../webhooks/events.ts";
import { commitAs } from "./commits.ts";
import { moveRef } from "./refs.ts";

/** Makes a merge group of one pull request, on a branch of its own, and asks for its checks. Returns the group's head. */
export async function enqueue(hub: Hub, number: number, by: Account): Promise<Sha> {
  const pull = pullsOf(hub).find((each) => each.number === number);
  if (!pull || pull.closed || pull.draft) throw new Error(`#${number} is not an open pull request that is ready.`);
  const base = branchHead(hub, pull.baseRef);
  const head = pull.changes.head.sha;
  const tree = base && (await mergeCommits(hub.objects, base, head));
  if (!base || !tree) throw new Error(`#${number} cannot be merged into ${pull.baseRef}.`);

  const commit = await commitAs(hub, by, { tree, parents: [base, head], message: `Merge pull request #${number}` });
  const ref = `refs/heads/gh-readonly-queue/${pull.baseRef}/pr-${number}-${base}`;
  await moveRef(hub, by, ref, commit.sha);
  emit(hub, "merge_group.checks_requested", by, {
    merge_group: {
      head_sha: commit.sha,
      head_ref: ref,
      base_sha: base,
      base_ref: `refs/heads/${pull.baseRef}`,
      head_commit: simpleCommitJson(commit),
    },
  });
  return commit.sha;
}
