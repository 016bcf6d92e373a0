import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdir, rm, stat } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import type { Sha } from "../../git/objects.ts";
import { type CommandResult, passed } from "../../run/command-result.ts";
import { digest } from "../../text/digest.ts";
import { ownPrefix } from "../directories.ts";
import type { BackEnd, WorkspacePaths } from "../launcher.ts";
import type { Checkout, SetupRequest, Workspace } from "../sandbox.ts";
import type { RunScript } from "../supervise.ts";
import { type Archive, pack, unpack } from "./archive.ts";
import { combineFootprints, keepsAccessTimes, type ObservedSetup, watchCheckout } from "./footprint.ts";

/** What the first few commands of a setup left on `commit`. `key` names all else that they could depend on. */
export type CacheEntry = ObservedSetup & { key: string; commit: Sha; archive: Archive };

/** A workspace that is being set up. `done` says whether others who want the same should go on waiting in line. */
export type SetupClaim = { key: string; commit: Sha; done: Promise<boolean> };

/** The age bounds how far a setup that pins no versions can lag behind its registry. */
const defaultLimits = { bytes: 8 * 2 ** 30, entries: 64, ageMs: 24 * 60 * 60_000 };

export type SetupCache = ReturnType<typeof createSetupCache>;

/** The index is kept in memory alone, so an archive that a crash left is never used. */
export function createSetupCache(workspacesDirectory: string, limits = defaultLimits) {
  const directory = join(workspacesDirectory, "setups");
  const claims = new Set<SetupClaim>();
  /** The archives of entries that were dropped, until they are deleted. */
  const dropped: string[] = [];
  const index = new LRUCache<string, CacheEntry>({
    max: limits.entries,
    maxSize: limits.bytes,
    sizeCalculation: ({ archive }) => archive.bytes,
    // lru-cache still serves an entry whose age is exactly `ttl`.
    ttl: limits.ageMs - 1,
    // The wall clock, which also runs while the machine sleeps.
    perf: Date,
    ttlResolution: 0,
    dispose: (_entry, file) => dropped.push(file),
  });

  return {
    directory,
    /** Those that cover the most commands come first, and among them the one that was used last. */
    entries: (key: string): CacheEntry[] =>
      [...index.values()].filter((entry) => entry.key === key).sort((a, b) => b.commands.length - a.commands.length),
    /** `ahead` are the open claims with the same key, oldest first. */
    claim(key: string, commit: Sha): { ahead: SetupClaim[]; release(worthWaiting: boolean): void } {
      const ahead = [...claims].filter((other) => other.key === key);
      let settle = (_worthWaiting: boolean): void => {};
      const claim = { key, commit, done: new Promise<boolean>((resolve) => (settle = resolve)) };
      claims.add(claim);
      const release = (worthWaiting: boolean): void => {
        claims.delete(claim);
        settle(worthWaiting);
      };
      return { ahead, release };
    },
    /** Copies `paths` of the workspace at `root`. False if they cannot be kept. */
    async add(entry: Omit<CacheEntry, "archive">, root: string, paths: string[], signal: AbortSignal) {
      await mkdir(directory, { recursive: true, mode: 0o700 });
      const file = join(directory, `${ownPrefix}${randomUUID()}.tar`);
      const archive = await pack(root, paths, { file, maxBytes: limits.bytes / 2 }, signal);
      index.purgeStale();
      if (archive) index.set(file, { ...entry, archive });
      await Promise.all(dropped.splice(0).map((old) => rm(old, { force: true })));
      return archive !== null;
    },
    markUsed: ({ archive }: CacheEntry): void => void index.get(archive.file),
    async remove({ archive }: CacheEntry): Promise<void> {
      index.delete(archive.file);
      await rm(archive.file, { force: true });
    },
  };
}

/** A workspace in which no command has run. */
export type FreshWorkspace = {
  cache: SetupCache;
  backEnd: BackEnd;
  checkout: Checkout;
  host: WorkspacePaths;
  script: RunScript;
  run: Workspace["run"];
  signal: AbortSignal;
};

/** Restores as many leading commands as the cache can serve, runs the rest, and caches the state after each of those. */
export async function setUp(fresh: FreshWorkspace, setup: SetupRequest): Promise<CommandResult | null> {
  const { cache, backEnd, checkout, host, signal } = fresh;
  const { commands, timeoutMs, sameInputs } = setup;
  const { commit } = checkout;
  const root = dirname(host.work);
  // A confined command's temporary files end with it.
  const alwaysKept = backEnd.launcher.confines ? [host.home] : [host.home, host.tmp];
  const key = digest(checkout.gitDir, checkout.env, commands, await toolchainVersion(backEnd));
  const { ahead, release } = cache.claim(key, commit);
  const isWhole = (entry?: CacheEntry): boolean => entry?.commands.length === commands.length;

  async function find(): Promise<CacheEntry | undefined> {
    for (const entry of cache.entries(key)) if (await sameInputs(entry, entry.commit, commit)) return entry;
    return undefined;
  }

  async function findOrAwait(): Promise<CacheEntry | undefined> {
    let found = await find();
    for (const other of ahead) {
      if (isWhole(found)) break;
      // An earlier run tells what this setup reads. Builds of different sources must not queue behind each other.
      const [earlier] = cache.entries(key);
      if (earlier && isWhole(earlier) && !(await sameInputs(earlier, other.commit, commit))) continue;
      signal.throwIfAborted();
      const worthWaiting = await Promise.race([other.done, once(signal, "abort")]);
      signal.throwIfAborted();
      found = await find();
      if (!worthWaiting) break;
    }
    return found;
  }

  async function restore(entry: CacheEntry): Promise<boolean> {
    cache.markUsed(entry);
    const restored = await unpack(entry.archive, root, !backEnd.launcher.confines, signal);
    signal.throwIfAborted();
    if (!restored) await cache.remove(entry);
    return restored;
  }

  try {
    const found = await findOrAwait();
    if (found && isWhole(found)) {
      release(true);
      if (await restore(found)) return null;
    }

    const footprintSoFar = await watchCheckout(host.work);
    const readsAreTracked = await keepsAccessTimes(host.trustedGit, fresh.script);
    const start = found && !isWhole(found) && (await restore(found)) ? found : null;
    let keeping = true;
    for (const [index, command] of [...commands.entries()].slice(start?.commands.length)) {
      const result = await fresh.run(command, { timeoutMs, network: true });
      if (!passed(result)) return result;
      if (!keeping) continue;
      const seen = await footprintSoFar();
      const known = start ? combineFootprints(start.footprint, seen) : seen;
      const footprint = readsAreTracked ? known : { ...known, dependsOnCommit: true };
      const entry = { key, commit, commands: commands.slice(0, index + 1), footprint };
      const outputs = [...alwaysKept, ...seen.written].map((path) => relative(root, resolve(host.work, path)));
      keeping = await cache.add(entry, root, outputs, signal);
      signal.throwIfAborted();
    }
    release(keeping);
    return null;
  } finally {
    // After an abort the next waiting workspace installs for the rest. After a failure they all run setup themselves.
    release(signal.aborted);
  }
}

/** On the host, installing or upgrading a program changes the directory of PATH that holds it. */
async function toolchainVersion({ imageId, toolchains }: BackEnd): Promise<unknown> {
  const changedAt = async (path: string): Promise<unknown> => (await stat(path).catch(() => null))?.ctimeMs;
  return imageId ?? Promise.all(toolchains.searchPath.map(changedAt));
}
