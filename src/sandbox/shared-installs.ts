// A shared install is a whole workspace, as its commands left it. No command runs there again: each later workspace is
// an overlay on top of it, or a copy.

import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, realpath, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { LRUCache } from "lru-cache";
import type { CommandResult } from "../run/command-result.ts";
import { removeTree } from "./directories.ts";
import { SandboxError } from "./sandbox.ts";

/** `root` is the workspace's directory, and `failed` has the commands that were free to fail. */
export type Install = { root: string; failed: CommandResult[] };

/** An install that stays on the disk until it is released. */
export type HeldInstall = Install & { release(): Promise<void> };

type Entry = Install & { bytes: number; holders: number; trustedIn: string | null };

const HOUR_MS = 60 * 60_000;

/** The age bounds how far a setup that pins no versions can lag behind its registry. */
const defaultLimits = { bytes: 16 * 2 ** 30, entries: 32, ageMs: 24 * HOUR_MS };

export type SharedInstalls = ReturnType<typeof createSharedInstalls>;

/** The index is kept in memory alone, so an install that a crash left is never used. */
export function createSharedInstalls(limits = defaultLimits) {
  const beingMade = new Map<string, Promise<unknown>>();
  const dropped = new Set<Entry>();
  const index = new LRUCache<string, Entry>({
    max: limits.entries,
    maxSize: limits.bytes,
    sizeCalculation: ({ bytes }) => Math.min(bytes, limits.bytes),
    ttl: limits.ageMs,
    // The wall clock, which also runs while the machine sleeps.
    perf: Date,
    ttlResolution: 0,
    dispose: (entry) => dropped.add(entry),
  });

  function hold(entry: Entry): HeldInstall {
    entry.holders++;
    async function release(): Promise<void> {
      entry.holders--;
      index.purgeStale();
      const unused = [...dropped].filter(({ holders }) => holders === 0);
      for (const each of unused) dropped.delete(each);
      await Promise.all(unused.map(({ root }) => removeTree(root)));
    }
    return { root: entry.root, failed: entry.failed, release };
  }

  return {
    /**
     * The install with this key, which `make` makes unless another caller is at it. A failure is not kept, so each
     * caller meets its own. `trustedIn` names the repository if no code but its base's ran.
     */
    async take(key: string, trustedIn: string | null, make: () => Promise<Install>, signal: AbortSignal) {
      while (beingMade.has(key)) {
        signal.throwIfAborted();
        await Promise.race([beingMade.get(key), once(signal, "abort")]);
      }
      signal.throwIfAborted();
      const known = index.get(key);
      if (known && existsSync(known.root)) return hold(known);

      const making = make().then(async (made) => {
        const entry = { ...made, bytes: await sizeOf(made.root), holders: 0, trustedIn };
        // What failed may have been the network, so that is tried again sooner.
        index.set(key, entry, { ttl: made.failed.length > 0 ? Math.min(limits.ageMs, HOUR_MS / 4) : limits.ageMs });
        return hold(entry);
      });
      const done = (): boolean => beingMade.delete(key);
      beingMade.set(key, making.then(done, done));
      return making;
    },

    /** Gives a new home the downloads of the base's latest install. What a change downloads reaches no one else. */
    async seed(repository: string, home: string, signal: AbortSignal): Promise<void> {
      const source = [...index.values()].find(({ trustedIn }) => trustedIn === repository);
      if (!source) return;
      const { root, release } = hold(source);
      try {
        for (const cache of downloadCaches) {
          const from = join(root, "home", cache);
          // Setup could have left a link to any place on the server.
          if ((await realpath(from).catch(() => null)) === from) await copyTree(from, join(home, cache), signal);
        }
      } finally {
        await release();
      }
    },
  };
}

const downloadCaches = [
  ...[".npm", ".cache", ".yarn/berry/cache", ".bun/install/cache", ".cargo/registry", "go/pkg/mod"],
  ...[".m2/repository", ".gradle/caches/modules-2", ".gradle/wrapper", ".nuget/packages"],
];

/** Without confinement nothing can be kept apart anyway, so homes share the caches that are safe to use at once. */
export async function linkDownloadCaches(shared: string, home: string): Promise<void> {
  for (const cache of [".npm", ".cache"]) {
    await mkdir(join(shared, cache), { recursive: true });
    await symlink(join(shared, cache), join(home, cache));
  }
}

/** Clones files where the file system can, keeps their times, and follows no link. */
export async function copyTree(from: string, to: string, cancelSignal: AbortSignal): Promise<void> {
  await mkdir(dirname(to), { recursive: true });
  const clone = process.platform === "darwin" ? "-c" : "--reflink=auto";
  const { failed, stderr } = await execa("cp", ["-a", clone, `${from}/.`, to], { cancelSignal, reject: false });
  cancelSignal.throwIfAborted();
  if (failed) throw new SandboxError(`The installed dependencies could not be copied: ${stderr.split("\n")[0]}`);
}

async function sizeOf(root: string): Promise<number> {
  const { stdout } = await execa("du", ["-sk", root], { reject: false });
  return (Number.parseInt(stdout, 10) || 1) * 1024;
}
