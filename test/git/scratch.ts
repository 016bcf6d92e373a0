import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { type Clone, createClones } from "../../src/git/clones.ts";
import { createRepository, type SampleRepository } from "./sample-repository.ts";

/** Directories, repositories and clones that last until the test file ends. */
export function useScratch() {
  const removals: (() => Promise<void>)[] = [];
  afterAll(() => Promise.all(removals.map((remove) => remove())));

  async function newDirectory(): Promise<string> {
    const directory = await realpath(await mkdtemp(join(tmpdir(), "planfirst-test-")));
    removals.push(() => rm(directory, { recursive: true, force: true }));
    return directory;
  }

  async function newRepository(files: Record<string, string>): Promise<SampleRepository> {
    const repository = await createRepository(files);
    removals.push(repository.remove);
    return repository;
  }

  async function cloneOf(repository: SampleRepository, commit = repository.head): Promise<Clone> {
    const clone = await createClones(await newDirectory()).open(remoteAt(repository.directory));
    await clone.fetch(commit);
    return clone;
  }

  return { newDirectory, newRepository, cloneOf };
}

export function remoteAt(url: string, token = "unused") {
  return { repositoryId: 1, url, tokens: { current: async () => token, waitIfNew: async () => false, discard() {} } };
}
