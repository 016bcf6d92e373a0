import type { PlanHistory } from "../../src/run/absorb/verdict.ts";
import type { Input } from "../../src/run/inputs.ts";
import type { Intent } from "../../src/run/intent.ts";
import type { Pull, Snapshot } from "../../src/run/snapshot.ts";
import { type Commit, changedPaths, history } from "./git.ts";
import { parse } from "./project.ts";
import { type Branch, LABEL, type Look, type World } from "./world.ts";

// What the app reads from GitHub. All of it is copied, so that it goes stale as a real snapshot does.

export const branchOf = (world: World, intent?: Intent) => world.branches.find(({ name }) => name === intent?.branch);

export function readSnapshot(world: World, intent?: Intent): Snapshot {
  const { issue, settings, settingsAreBroken, main } = world;
  const branch = branchOf(world, intent);
  const pull = world.pull(intent?.pull);
  return {
    repositoryUrl: "https://github.example/example-org/sample",
    defaultBranch: { name: "main", head: main.sha },
    settingsFile: { settings, problems: settingsAreBroken ? [{ line: 1, message: "Unknown setting." }] : [] },
    issue: { ...issue, labels: [...issue.labels], comments: copies(issue.comments) },
    branch: branch?.head ? readBranch(world, branch) : null,
    pull: pull ? readPull(pull, branch) : null,
    otherPlans: [],
  };
}

const copies = <T>(items: T[]) => items.map((item) => ({ ...item }));

function readPull(pull: Pull, branch: Branch): Pull {
  const threads = pull.threads.map((thread) => ({ ...thread, comments: copies(thread.comments) }));
  const beforeForcePushes = [...branch.removed.keys()].map(({ sha }) => sha);
  return { ...pull, comments: copies(pull.comments), reviews: copies(pull.reviews), threads, beforeForcePushes };
}

export function mergeBaseOf(world: World, head: Commit) {
  const ours = history(head);
  return [...history(world.main)].findLast((commit) => ours.has(commit));
}

function readBranch(world: World, { head, planPath }: Branch): Snapshot["branch"] {
  const onMain = history(world.main);
  const mergeBase = mergeBaseOf(world, head);
  const text = head.tree[planPath];
  return {
    head: head.sha,
    commits: [...history(head)]
      .filter((commit) => !onMain.has(commit))
      .map(({ sha, parents }) => ({ sha, parents: parents.map((parent) => parent.sha) })),
    changedPaths: changedPaths(mergeBase.tree, head.tree),
    baseBranch: "main",
    mergeBase: mergeBase.sha,
    behind: mergeBase !== world.main,
    changedOnBase: changedPaths(mergeBase.tree, world.main.tree),
    plan: text === undefined ? null : { ...parse(text), text, blob: world.objects.id(text) },
  };
}

export function readPlanHistory(world: World, intent: Intent | undefined, inputs: Input[], head?: string): PlanHistory {
  const reviewed = inputs.flatMap((input) => (input.kind === "approval" && input.commit) || []);
  if (!intent || !head || reviewed.length === 0) return { blobAt: new Map(), lastChange: null };

  const planAt = (commit?: Commit) => commit?.tree[intent.planPath];
  const blobOf = (plan?: string) => (plan === undefined ? null : world.objects.id(plan));
  const last = [...history(world.commits.get(head))].findLast((commit) => planAt(commit) !== planAt(commit.parents[0]));
  return {
    blobAt: new Map(reviewed.map((sha) => [sha, blobOf(planAt(world.commits.get(sha)))])),
    lastChange: last ? { commit: last.sha, at: last.at } : null,
  };
}

/** The world's own account of what a snapshot taken now shows. */
export function lookAt(world: World, intent?: Intent): Omit<Look, "storedAt"> {
  const branch = branchOf(world, intent);
  const pull = world.pull(intent?.pull);
  const unlabelled = intent?.request.command === null && !world.issue.labels.includes(LABEL);
  const quit = branch && pull && world.deedsOn(branch, "quit").length > 0;
  return {
    step: world.step,
    branch,
    plan: branch?.head?.tree[branch.planPath],
    pull,
    dismissed: pull?.reviews.filter(({ state }) => state === "dismissed") ?? [],
    wasReady: world.wasReady(branch),
    ended: Boolean(!world.issue.open || unlabelled || quit || (pull && (pull.state !== "open" || !branch.head))),
  };
}
