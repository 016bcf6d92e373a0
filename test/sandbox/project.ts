import { expect } from "vitest";
import { defaultSettings } from "../../src/config/repository-settings.ts";
import { onCleanCheckout } from "../../src/jobs/checkout.ts";
import { commitFiles } from "../git/sample-repository.ts";
import type { useBackEnd } from "./back-ends.ts";

/** A repository with a `setup`, and clean checkouts of its commits. Its first commit is the base. */
export async function aProject(backEnd: ReturnType<typeof useBackEnd>, setup: string[] | null, files = {}) {
  const repository = await backEnd.newRepository({ "src/a.js": "a\n", "src/b.js": "b\n", ...files });
  const clone = await backEnd.cloneOf(repository);
  const context = {
    sandbox: { kind: "ready", sandbox: await backEnd.sandbox() },
    clone,
    base: { branch: "main", commit: repository.head },
    signal: new AbortController().signal,
    timeLimitMs: 60_000,
    settings: { ...defaultSettings, setup },
  };

  /** Runs commands that must pass on a clean checkout, and returns their output. */
  const on = (commit: string, command = "cat ~/mark", more = {}) =>
    onCleanCheckout({ ...context, ...more }, commit, async (workspace) => {
      const { exitCode, output } = await workspace.run(`set -e\n${command}`, { timeoutMs: 60_000 });
      expect(exitCode, output).toBe(0);
      return output;
    });

  async function commit(changes: Record<string, string | null>) {
    const head = await commitFiles(repository.directory, changes);
    await clone.fetch(head);
    return head;
  }
  return { base: repository.head, directory: repository.directory, context, on, commit };
}
