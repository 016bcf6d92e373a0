import { randomUUID } from "node:crypto";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Sha } from "../../git/objects.ts";
import { ownPrefix, removeAbandoned } from "../directories.ts";
import { type Archive, pack } from "./archive.ts";
import type { ObservedSetup } from "./footprint.ts";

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
