import type { Forge } from "../../src/engine/ports.ts";
import { applied, automaticMerge, changedPaths, history, type Tree, withFiles } from "./git.ts";
import {
  type GitHubCopy,
  laggingCopy,
  lastChangeTo,
  listChecks,
  readingOf,
  readMergeChecks,
  readSnapshot,
} from "./reads.ts";
import type { Worker } from "./worker.ts";
import { APP, MAINTAINERS, type World } from "./world.ts";
import { done, merge, moveRef, perform, show } from "./writes.ts";

/** GitHub, as one worker meets it. A read takes one step. A write takes three: its turn, the fence check, and its arrival. */
export function fakeForge(world: World, worker: Worker, fence: () => Promise<void>): Forge {
  const read = <T>(answer: (gitHub: GitHubCopy) => T) => worker.wait("forge", () => answer(laggingCopy(world)));

  async function write<T>(make: () => T) {
    await worker.wait("forge", () => {});
    await fence();
    const sentAt = world.step;
    return worker.wait("forge", () => {
      world.request = { worker, sentAt, late: worker.lostHoldAt !== undefined, step: world.step };
      return make();
    });
  }

  return {
    readSnapshot: (_, intent) =>
      read((gitHub) => {
        worker.reading = readingOf(world, gitHub, intent);
        return readSnapshot(world, gitHub, intent);
      }),
    maintainersAmong: async (logins) =>
      logins.length === 0 ? new Set() : read(() => new Set(logins.filter((login) => MAINTAINERS.includes(login)))),
    readMergeChecks: (_, branch) => read((gitHub) => readMergeChecks(world, gitHub, branch)),
    planBlobAt: (sha, path) =>
      read(() => {
        const text = world.commits.get(sha).tree[path];
        return text === undefined ? null : world.objects.id(text);
      }),
    lastChangeTo: (path, head) => read(() => lastChangeTo(path, world.commits.get(head))),
    branchHeads: () =>
      read(({ branches }) => new Map(branches.filter(({ head }) => head).map(({ name, head }) => [name, head.sha]))),
    listChecks: (sha) => read((gitHub) => listChecks(gitHub, sha)),
    perform: (_, effect) => write(() => perform(world, effect)),
    show: (update) => write(() => show(world, update)),
    hasRoom: async () => world.calm || world.random.chance(0.9),
    openClone: async () => fakeClone(world),
    branch(name) {
      const branchIn = ({ branches }: GitHubCopy) => branches.find((branch) => branch.name === name);
      return {
        head: () => read((gitHub) => branchIn(gitHub)?.head?.sha ?? null),
        wasForcedOff: (sha) => read((gitHub) => branchIn(gitHub)?.forcedOff.includes(sha) ?? false),
        async commit({ parent, merged, files }) {
          const parents = (merged ? [parent, merged] : [parent]).map((sha) => world.commits.get(sha));
          const texts = files.map(({ path, blob }) => [path, blob === null ? undefined : world.objects.get(blob)]);
          const tree = withFiles(parents.at(-1).tree, Object.fromEntries(texts));
          return write(() => done({ commit: world.commit(parents, tree, APP).sha, tree: world.objects.id(tree) }));
        },
        create: (sha) => write(() => moveRef(world, name, null, sha)),
        fastForward: (from, to) => write(() => moveRef(world, name, from, to)),
        merge: () => write(() => merge(world, name)),
      };
    },
  };
}

/** As much of a clone as `land` and `tryMerge` use. A patch is a `Diff` as JSON. */
function fakeClone(world: World) {
  const { commits, objects } = world;
  const treeOf = (sha: string) => commits.get(sha).tree;
  return {
    fetch() {},
    treeOf: (sha: string) => objects.id(treeOf(sha)),
    patchFile: (sha: string, path: string) =>
      Buffer.from(JSON.stringify({ from: treeOf(sha), to: withFiles(treeOf(sha), { [path]: undefined }) })),
    apply(patch: Buffer, onto: string) {
      const tree = applied(JSON.parse(patch.toString()), treeOf(onto));
      return tree ? { kind: "applied", tree: objects.id(tree) } : { kind: "conflict", paths: ["plans"] };
    },
    merge(head: string, { commit, since }) {
      const { tree, conflicts } = automaticMerge({ from: treeOf(since), to: treeOf(commit) }, treeOf(head));
      return { commit: world.commit([], tree, "git").sha, conflicts };
    },
    isAncestor: (ancestor: string, of: string) => history(commits.get(of)).has(commits.get(ancestor)),
    changes(sha: string, id: string) {
      const tree = commits.get(id)?.tree ?? (objects.get(id) as Tree);
      return changedPaths(treeOf(sha), tree).map((path) => ({
        path,
        mode: "100644",
        newBlob: path in tree ? objects.id(tree[path]) : null,
      }));
    },
  };
}
