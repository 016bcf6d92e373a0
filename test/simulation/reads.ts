import type { ShownCheck } from "../../src/run/effect.ts";
import type { Intent } from "../../src/run/intent.ts";
import type { MergeChecks, Pull, Snapshot } from "../../src/run/snapshot.ts";
import { type Commit, changedPaths, history } from "./git.ts";
import { parse } from "./project.ts";
import { isOpen, LABEL, type Reading, type World } from "./world.ts";

export type GitHubCopy = ReturnType<typeof copyGitHub>;

/** All that can change on GitHub, as it is now. Every read is answered from such a copy, which later steps leave alone. */
export function copyGitHub({ step, main, settingsAreBroken, issue, branches, pulls, checks, ci }: World) {
  return {
    step,
    main,
    settingsAreBroken,
    issue: { ...issue, labels: [...issue.labels], comments: copies(issue.comments) },
    branches: branches.map(({ name, planPath, head, removed }) => ({
      name,
      planPath,
      head,
      forcedOff: [...removed.keys()].map(({ sha }) => sha),
    })),
    pulls: pulls.map(copyPull),
    checks: checks.slice(),
    ci: ci.slice(),
  };
}

/** Keeps what GitHub holds after this step, for reads that lag. */
export function keepCopy(world: World) {
  const { past, time, quirks } = world;
  const changes = world.story.length + world.writes.length;
  if (quirks.lagMs === 0 || past.at(-1)?.changes === changes) return;
  past.push({ time, changes, copy: copyGitHub(world) });
  while (past[1]?.time < time - quirks.lagMs) past.shift();
}

/** Each read has a lag of its own, so a later one can show less than an earlier one. */
export function laggingCopy(world: World): GitHubCopy {
  const { past, random, quirks, settingsAreBroken } = world;
  const asOf = world.time - (random.chance(0.5) ? 0 : random.between(0, quirks.lagMs));
  const firstUnseen = past.findIndex(({ time }) => time > asOf);
  if (firstUnseen < 1) return copyGitHub(world);
  // It counts as read just before the first step that it misses.
  // The settings are a file at the head of main, which this model does not tie them to.
  return { ...past[firstUnseen - 1].copy, step: past[firstUnseen].copy.step - 0.5, settingsAreBroken };
}

const copies = <T>(items: T[]) => items.map((item) => ({ ...item }));

function copyPull(pull: Pull): Pull {
  const threads = pull.threads.map((thread) => ({ ...thread, comments: copies(thread.comments) }));
  return { ...pull, comments: copies(pull.comments), reviews: copies(pull.reviews), threads };
}

function partsOfRun({ branches, pulls }: GitHubCopy, intent: Intent | null) {
  return {
    branch: branches.find(({ name }) => name === intent?.branch),
    pull: pulls.find(({ number }) => number === intent?.pull),
  };
}

export function readSnapshot(world: World, gitHub: GitHubCopy, intent: Intent | null): Omit<Snapshot, "otherPlans"> {
  const { issue, settingsAreBroken, main } = gitHub;
  const { branch, pull } = partsOfRun(gitHub, intent);
  const problems = settingsAreBroken ? [{ line: 1, message: "Unknown setting." }] : [];
  return {
    repositoryUrl: "https://github.example/example-org/sample",
    defaultBranch: { name: "main", head: main.sha },
    settingsFile: { settings: world.settings, problems },
    issue,
    branch: branch?.head ? readBranch(world, main, branch) : null,
    pull: pull ? { ...pull, beforeForcePushes: branch.forcedOff } : null,
  };
}

export function mergeBaseOf(main: Commit, head: Commit) {
  const ours = history(head);
  return [...history(main)].findLast((commit) => ours.has(commit));
}

function readBranch(world: World, main: Commit, { head, planPath }): Snapshot["branch"] {
  const onMain = history(main);
  const mergeBase = mergeBaseOf(main, head);
  const text = head.tree[planPath];
  return {
    head: head.sha,
    commits: [...history(head)]
      .filter((commit) => !onMain.has(commit))
      .map(({ sha, parents }) => ({ sha, parents: parents.map((parent) => parent.sha) })),
    changedPaths: changedPaths(mergeBase.tree, head.tree),
    baseBranch: "main",
    baseHead: main.sha,
    mergeBase: mergeBase.sha,
    behind: mergeBase !== main,
    changedOnBase: changedPaths(mergeBase.tree, main.tree),
    plan: text === undefined ? null : { ...parse(text), text, blob: world.objects.id(text) },
  };
}

export function readMergeChecks(
  { quirks }: World,
  { ci }: Pick<GitHubCopy, "ci">,
  { head, baseHead, behind },
): MergeChecks {
  const fails = (commit: string) => ci.findLast(({ sha }) => sha === commit)?.failed ?? false;
  const failures = fails(head)
    ? [{ name: "build", onBase: fails(baseHead), summary: "", annotations: [], log: "" }]
    : [];
  const results = ci.flatMap(({ sha }, id) => (sha === head ? `check:${id}` : []));
  return { ci: { failures, results, lacks: [] }, mustBeUpToDate: behind && quirks.demandsUpToDate };
}

export function lastChangeTo(path: string, head: Commit) {
  const last = [...history(head)].findLast(({ tree, parents }) => tree[path] !== parents[0]?.tree[path]);
  return last ? { commit: last.sha, at: last.at } : null;
}

export function listChecks({ checks }: GitHubCopy, sha: string): ShownCheck[] {
  return checks
    .filter(({ commit }) => commit.sha === sha)
    .map((check) => ({ id: check.id, name: check.name, externalId: check.externalId, open: isOpen(check) }))
    .reverse();
}

/** The judge's own account of what a snapshot of this copy shows. */
export function readingOf(world: World, gitHub: GitHubCopy, intent: Intent | null): Reading {
  const { step, issue } = gitHub;
  const seen = partsOfRun(gitHub, intent);
  const branch = world.branches.find(({ name }) => name === seen.branch?.name);
  const unlabelled = intent?.request.command === null && !issue.labels.includes(LABEL);
  const quit = seen.pull && world.actionsOn(branch, "quit").some((action) => action.step <= step);
  const isClosed = seen.pull && (seen.pull.state !== "open" || !seen.branch.head);
  return {
    step,
    storedAt: Number.POSITIVE_INFINITY,
    branch,
    plan: seen.branch?.head?.tree[branch.planPath],
    pull: world.pull(seen.pull?.number),
    dismissed: seen.pull?.reviews.filter(({ state }) => state === "dismissed").map(({ id }) => id) ?? [],
    wasReady: world.wasReady(branch),
    ended: Boolean(!issue.open || unlabelled || quit || isClosed),
  };
}
