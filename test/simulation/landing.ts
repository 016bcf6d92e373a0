import { faultFrom } from "../../src/jobs/context.ts";
import type { Outcome } from "../../src/run/result.ts";
import type { App } from "./app.ts";
import { applied, type Commit, changedPaths, withFiles } from "./git.ts";
import { branchOf, mergeBaseOf } from "./reads.ts";
import type { Pause } from "./routine.ts";
import type { Order } from "./store.ts";
import { APP } from "./world.ts";

const done = (value) => ({ kind: "done", value });
const refused = (reason: string) => ({ kind: "refused", reason });

/** The product's own `land`, with a pause after each of its requests. */
export async function land(app: App, order: Order, pause: Pause): Promise<Outcome | null> {
  const { world, store } = app;
  const { job, intent } = order;
  const treeOf = (sha: string) => world.commits.get(sha).tree;
  const head = () => branchOf(world, intent)?.head ?? null;
  const after = async <T>(value: T) => pause().then(() => value);
  let fencedAt: number | undefined;
  let staged;

  function update(sha: string, allowed: boolean) {
    if (!allowed) return after(refused("The update is not a fast-forward."));
    moveBranch(app, order, world.commits.get(sha), job.change.patch?.id ?? job.change.id, {
      fencedAt: fencedAt ?? world.step,
    });
    return after(done(null));
  }

  const context = {
    patches: { load: (id: string) => store.patches.get(id) },
    clone: {
      fetch() {},
      patchFile: (sha: string, path: string) => ({
        from: treeOf(sha),
        to: withFiles(treeOf(sha), { [path]: undefined }),
      }),
      apply(diff, onto: string) {
        staged = applied(diff, treeOf(onto));
        return staged ? { kind: "applied", tree: world.objects.id(staged) } : { kind: "conflict", paths: ["plans"] };
      },
      changes: (sha: string) => changedPaths(treeOf(sha), staged).map((path) => ({ path })),
      treeOf: (sha: string) => world.objects.id(treeOf(sha)),
    },
    branch: {
      head: () => after(head()?.sha ?? null),
      commit({ parent }) {
        const { sha } = world.commit([world.commits.get(parent)], staged, APP);
        return after(done({ commit: sha, tree: world.objects.id(staged) }));
      },
      create: (sha: string) => update(sha, head() === null),
      fastForward: (from: string, to: string) => update(to, head()?.sha === from),
      wasForcedOff: (sha: string) => after(branchOf(world, intent)?.removed.has(world.commits.get(sha)) ?? false),
    },
    isWanted() {
      fencedAt = world.step;
      return after(store.jobs.has(job.key));
    },
    noteCommit: (committed) => after(store.record(order, committed)),
    notedCommit: () =>
      store.results(order.run).find(({ key, kind }) => key === job.key && kind === "committed")?.commit ?? null,
  };
  return app.core.land(job, context).catch((error) => faultFrom(error) ?? Promise.reject(error));
}

export async function catchUp(app: App, order: Order, pause: Pause): Promise<Outcome | null> {
  const { world, store } = app;
  if (!store.jobs.has(order.job.key)) return null;
  const fencedAt = world.step;
  await pause();

  const { head } = branchOf(world, order.intent);
  const mergeBase = head && mergeBaseOf(world, head);
  if (mergeBase === world.main) return { kind: "caught-up", commit: null, refusal: null };
  const tree = head && applied({ from: mergeBase.tree, to: world.main.tree }, head.tree);
  if (!tree) return { kind: "caught-up", commit: null, refusal: "Merge conflict." };
  const merge = world.commit([head, world.main], tree, APP);
  moveBranch(app, order, merge, null, { fencedAt });
  await pause();
  return { kind: "caught-up", commit: merge.sha, refusal: null };
}

function moveBranch({ world }: App, { intent, job }: Order, to: Commit, change: string | null, checked) {
  const { branch: name, planPath } = intent;
  if (!branchOf(world, intent)) world.branches.push({ name, planPath, head: null, removed: new Map(), pull: null });
  const branch = branchOf(world, intent);
  world.writes.push({ step: world.step, kind: "ref", branch, from: branch.head, to, job: job.key, change, ...checked });
  world.tell(APP, `pushes ${to.sha} (${changedPaths(to.parents[0].tree, to.tree).join(", ")})`);
  world.moveBranch(branch, to);
}
