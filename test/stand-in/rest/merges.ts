import { z } from "zod";
import { commitAs, resolveCommit } from "../actions/commits.ts";
import { markMerged, mergeStateOf } from "../actions/pulls.ts";
import { moveRef } from "../actions/refs.ts";
import { type Commit, compare } from "../git/commits.ts";
import { mergeCommits } from "../git/merge.ts";
import type { Sha } from "../git/objects.ts";
import { found, parse, Refusal } from "../http/refusal.ts";
import { actor, type Call, created, NO_CONTENT, ok, pusher, REPO, type Reply, route } from "../http/route.ts";
import { commitJson } from "../json/git.ts";
import { issueWebUrl } from "../json/links.ts";
import { type Account, branchHead, type Hub, OWNER } from "../state.ts";
import { pullIn } from "./lookup.ts";

const BranchMerge = z.object({ base: z.string(), head: z.string(), commit_message: z.string().optional() });
const BranchUpdate = z.object({ expected_head_sha: z.string().optional() });
const PullMerge = z.object({
  commit_title: z.string().optional(),
  commit_message: z.string().optional(),
  sha: z.string().optional(),
  merge_method: z.enum(["merge", "squash", "rebase"]).default("merge"),
});

type Merge = { branch: string; head: Sha; message: string; squash?: boolean };

/** Always makes a commit, even where a fast-forward would do. */
async function mergeInto(hub: Hub, by: Account, merge: Merge): Promise<Commit | "up to date" | "conflict"> {
  const base = found(branchHead(hub, merge.branch), "Base does not exist");
  if ((await compare(hub.objects, base, merge.head)).ahead.length === 0) return "up to date";
  const tree = await mergeCommits(hub.objects, base, merge.head);
  if (!tree) return "conflict";
  const parents = merge.squash ? [base] : [base, merge.head];
  const commit = await commitAs(hub, by, { tree, parents, message: merge.message });
  await moveRef(hub, by, `refs/heads/${merge.branch}`, commit.sha);
  return commit;
}

async function mergeBranch(call: Call): Promise<Reply> {
  const { hub } = call;
  const user = pusher(call);
  const { base, head, commit_message: message = `Merge ${head} into ${base}` } = parse(BranchMerge, call.body);
  const { sha } = found(await resolveCommit(hub, head), "Head does not exist");
  const merged = await mergeInto(hub, user, { branch: base.replace(/^refs\/heads\//, ""), head: sha, message });
  if (merged === "conflict") throw new Refusal(409, "Merge conflict");
  return merged === "up to date" ? NO_CONTENT : created(commitJson(hub, merged));
}

async function mergePull(call: Call): Promise<Reply> {
  const { hub } = call;
  const pull = pullIn(call);
  const user = pusher(call);
  const { commit_title, commit_message, sha, merge_method } = parse(PullMerge, call.body);
  const head = pull.changes.head.sha;
  if (pull.closed) throw new Refusal(405, "Pull Request is not mergeable");
  if (pull.draft) throw new Refusal(405, "Pull Request is still a draft");
  if (merge_method === "rebase") throw new Refusal(405, "Rebase merges are not allowed on this repository.");
  if (sha && sha !== head) throw new Refusal(409, "Head branch was modified. Review and try the merge again.");
  if (hub.switches.requireUpToDate && (await mergeStateOf(hub, pull)) === "behind") {
    throw new Refusal(405, "Head branch is out of date. Review and try the merge again.");
  }

  const squash = merge_method === "squash";
  const title = squash
    ? `${pull.title} (#${pull.number})`
    : `Merge pull request #${pull.number} from ${OWNER.login}/${pull.headRef}`;
  const message = `${commit_title ?? title}\n\n${commit_message ?? pull.title}`;
  const merged = await mergeInto(hub, user, { branch: pull.baseRef, head, message, squash });
  if (typeof merged === "string") throw new Refusal(405, "Pull Request is not mergeable");
  markMerged(hub, pull, user, merged.sha);
  return ok({ sha: merged.sha, merged: true, message: "Pull Request successfully merged" });
}

async function updateBranch(call: Call): Promise<Reply> {
  const { hub } = call;
  const pull = pullIn(call);
  const user = actor(call, "write");
  const { expected_head_sha: expected } = parse(BranchUpdate, call.body);
  const base = branchHead(hub, pull.baseRef);
  if (pull.closed || !base) throw new Refusal(422, "The pull request is closed.");
  if (expected && expected !== pull.changes.head.sha) {
    throw new Refusal(422, "expected head sha didn't match current head ref.");
  }
  const message = `Merge branch '${pull.baseRef}' into ${pull.headRef}`;
  const merged = await mergeInto(hub, user, { branch: pull.headRef, head: base, message });
  if (merged === "conflict") throw new Refusal(422, "merge conflict between base and head");
  if (merged === "up to date") throw new Refusal(422, "There are no new commits on the base branch.");
  return { status: 202, body: { message: "Updating pull request branch.", url: issueWebUrl(hub, pull) } };
}

export const mergeRoutes = [
  route(`POST ${REPO}/merges`, "contents", mergeBranch),
  route(`PUT ${REPO}/pulls/{pull_number}/merge`, "contents", mergePull),
  route(`GET ${REPO}/pulls/{pull_number}/merge`, "pull_requests", (call) => {
    if (!pullIn(call).mergeCommit) throw new Refusal(404, "Not Found");
    return NO_CONTENT;
  }),
  route(`PUT ${REPO}/pulls/{pull_number}/update-branch`, "pull_requests", updateBranch),
];
