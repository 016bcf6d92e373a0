import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdir, rm, stat } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import type { Sha } from "../../git/objects.ts";
import { type CommandResult, passed } from "../../run/command-result.ts";
import { digest } from "../../text/digest.ts";
import { ownPrefix, removeAbandoned } from "../directories.ts";
import type { BackEnd, WorkspacePaths } from "../launcher.ts";
import type { RunScript } from "../run-script.ts";
import type { Checkout, SetupRequest, Workspace } from "../sandbox.ts";
import { type Archive, pack, unpack } from "./archive.ts";
import { after, keepsAccessTimes, type ObservedSetup, Watch } from "./footprint.ts";

/** What the first few commands of a setup left on `commit`. `key` names all else that they could depend on. */
export type CacheEntry = ObservedSetup & { key: string; commit: Sha; archive: Archive };

/** A workspace that is being set up. `done` says whether others who want the same should go on waiting in line. */
export type Claim = { key: string; commit: Sha; done: Promise<boolean> };

export type CacheLimits = { bytes: number; entries: number; ageMs: number };

/** The age bounds how far a setup that pins no versions can lag behind its registry. */
const defaultLimits: CacheLimits = { bytes: 8 * 2 ** 30, entries: 64, ageMs: 24 * 60 * 60_000 };

/** The entries of one process. Only its memory knows them, so nothing that a crash left can ever be used. */
export class SetupCache {
  readonly #directory: string;
  readonly #limits: CacheLimits;
  /** With the time at which each expires. The one that was used last comes last. */
  readonly #entries = new Map<CacheEntry, number>();
  readonly #claims = new Set<Claim>();

  /** `workspaces` is the directory that holds the workspaces. */
  constructor(workspaces: string, limits = defaultLimits) {
    this.#directory = join(workspaces, "setups");
    this.#limits = limits;
  }

  async removeAbandoned(): Promise<void> {
    await removeAbandoned(this.#directory).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
    });
  }

  /** Those that cover the most commands come first, and among them the one that was used last. */
  entries(key: string): CacheEntry[] {
    return [...this.#entries]
      .flatMap(([entry, expires]) => (entry.key === key && Date.now() < expires ? [entry] : []))
      .reverse()
      .sort((a, b) => b.commands.length - a.commands.length);
  }

  /** `ahead` are the open claims with the same key, oldest first. */
  claim(key: string, commit: Sha): { ahead: Claim[]; release(worthWaiting: boolean): void } {
    const ahead = [...this.#claims].filter((other) => other.key === key);
    let settle = (_worthWaiting: boolean): void => {};
    const claim = { key, commit, done: new Promise<boolean>((resolve) => (settle = resolve)) };
    this.#claims.add(claim);
    const release = (worthWaiting: boolean): void => {
      this.#claims.delete(claim);
      settle(worthWaiting);
    };
    return { ahead, release };
  }

  /** Copies `paths` of the workspace at `root`. False if they cannot be kept. */
  async add(entry: Omit<CacheEntry, "archive">, root: string, paths: string[], signal: AbortSignal): Promise<boolean> {
    await mkdir(this.#directory, { recursive: true, mode: 0o700 });
    const file = join(this.#directory, `${ownPrefix}${randomUUID()}.tar`);
    const archive = await pack(root, paths, { file, maxBytes: this.#limits.bytes / 2 }, signal);
    if (archive) this.#entries.set({ ...entry, archive }, Date.now() + this.#limits.ageMs);
    await Promise.all(this.#surplus().map((old) => this.remove(old)));
    return archive !== null;
  }

  markUsed(entry: CacheEntry): void {
    const expires = this.#entries.get(entry);
    if (expires !== undefined && this.#entries.delete(entry)) this.#entries.set(entry, expires);
  }

  async remove(entry: CacheEntry): Promise<void> {
    this.#entries.delete(entry);
    await rm(entry.archive.file, { force: true });
  }

  #surplus(): CacheEntry[] {
    let bytes = 0;
    return [...this.#entries].reverse().flatMap(([entry, expires], index) => {
      if (expires <= Date.now()) return [entry];
      bytes += entry.archive.bytes;
      return bytes > this.#limits.bytes || index >= this.#limits.entries ? [entry] : [];
    });
  }
}

/** A workspace in which no command has run. */
export type FreshWorkspace = {
  backEnd: BackEnd;
  checkout: Checkout;
  host: WorkspacePaths;
  script: RunScript;
  run: Workspace["run"];
  signal: AbortSignal;
};

type Wanted = SetupRequest & { key: string; commit: Sha };

/** Copies what the longest usable run of leading commands left, runs the rest, and keeps what each of those leaves. */
export async function setUp(
  cache: SetupCache,
  fresh: FreshWorkspace,
  setup: SetupRequest,
): Promise<CommandResult | null> {
  const { backEnd, checkout, host, signal } = fresh;
  const { commands, timeoutMs } = setup;
  const { commit } = checkout;
  const key = digest(checkout.gitDir, checkout.env, commands, await toolchainVersion(backEnd));
  const { ahead, release } = cache.claim(key, commit);
  try {
    const found = await findOrAwait(cache, { ...setup, key, commit }, ahead, signal);
    const whole = found?.commands.length === commands.length;
    if (whole) release(true);
    if (whole && (await restore(cache, found, fresh))) return null;

    const watch = await Watch.start(host.work);
    const readsShow = await keepsAccessTimes(host.trustedGit, fresh.script);
    const start = found && !whole && (await restore(cache, found, fresh)) ? found : null;
    let keeping = true;
    for (const [index, command] of [...commands.entries()].slice(start?.commands.length)) {
      const result = await fresh.run(command, { timeoutMs, network: true });
      if (!passed(result)) return result;
      if (!keeping) continue;
      const seen = await watch.footprint();
      const known = start ? after(start.footprint, seen) : seen;
      const footprint = readsShow ? known : { ...known, dependsOnCommit: true };
      const entry = { key, commit, commands: commands.slice(0, index + 1), footprint };
      keeping = await cache.add(entry, dirname(host.work), outputs(fresh, seen.written), signal);
      signal.throwIfAborted();
    }
    release(keeping);
    return null;
  } finally {
    // After an abort the next in line installs for all. After a failure each finds out for itself, side by side.
    release(signal.aborted);
  }
}

async function findOrAwait(
  cache: SetupCache,
  wanted: Wanted,
  ahead: Claim[],
  signal: AbortSignal,
): Promise<CacheEntry | undefined> {
  const { key, commit, commands, sameInputs } = wanted;
  const isWhole = (entry?: CacheEntry): boolean => entry?.commands.length === commands.length;
  let found = await find(cache, wanted);
  for (const other of ahead) {
    if (isWhole(found)) break;
    // An earlier run tells what this setup reads. Builds of different sources must not queue behind each other.
    const [earlier] = cache.entries(key);
    if (earlier && isWhole(earlier) && !(await sameInputs(earlier, other.commit, commit))) continue;
    signal.throwIfAborted();
    const worthWaiting = await Promise.race([other.done, once(signal, "abort")]);
    signal.throwIfAborted();
    found = await find(cache, wanted);
    if (!worthWaiting) break;
  }
  return found;
}

async function find(cache: SetupCache, { key, commit, sameInputs }: Wanted): Promise<CacheEntry | undefined> {
  for (const entry of cache.entries(key)) if (await sameInputs(entry, entry.commit, commit)) return entry;
  return undefined;
}

async function restore(
  cache: SetupCache,
  entry: CacheEntry,
  { backEnd, host, signal }: FreshWorkspace,
): Promise<boolean> {
  cache.markUsed(entry);
  const restored = await unpack(entry.archive, dirname(host.work), { pathsDiffer: !backEnd.launcher.confines, signal });
  signal.throwIfAborted();
  if (!restored) await cache.remove(entry);
  return restored;
}

/** Relative to the workspace's directory. A confined command's temporary files end with it. */
function outputs({ backEnd, host }: FreshWorkspace, written: readonly string[]): string[] {
  const paths = [host.home, ...(backEnd.launcher.confines ? [] : [host.tmp])];
  return [...paths, ...written.map((path) => join(host.work, path))].map((path) => relative(dirname(host.work), path));
}

/** On the host, installing or upgrading a program changes the directory of PATH that holds it. */
async function toolchainVersion({ imageId, toolchains }: BackEnd): Promise<unknown> {
  const changedAt = async (path: string): Promise<unknown> => (await stat(path).catch(() => null))?.ctimeMs;
  return imageId ?? Promise.all(toolchains.searchPath.map(changedAt));
}
