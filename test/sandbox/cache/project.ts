import { expect } from "vitest";
import { defaultSettings } from "../../../src/config/repository-settings.ts";
import { onCleanCheckout } from "../../../src/jobs/checkout.ts";
import { commitFiles } from "../../git/sample-repository.ts";
import type { useBackEnd } from "../back-ends.ts";

/** Leaves a mark that no other run of it would leave, so that equal marks mean one run. */
export const marks = "echo $RANDOM-$RANDOM-$RANDOM > ~/mark";

/** A repository with a `setup`, and clean checkouts of its commits. */
export async function aProject(backEnd: ReturnType<typeof useBackEnd>, setup: string[], files = {}) {
  const repository = await backEnd.newRepository({ "lock.txt": "1\n", "src/a.js": "a\n", "src/b.js": "b\n", ...files });
  const clone = await backEnd.cloneOf(repository);
  const sandbox = { kind: "ready", sandbox: await backEnd.sandbox() } as const;

  /** Runs commands that must pass on a clean checkout, and returns their output. */
  function on(commit: string, command = "cat ~/mark", { signal = new AbortController().signal, ...settings } = {}) {
    const context = {
      sandbox,
      clone,
      signal,
      timeLimitMs: 60_000,
      settings: { ...defaultSettings, setup, ...settings },
    };
    return onCleanCheckout(context, commit, async (workspace) => {
      const { exitCode, output } = await workspace.run(`set -e\n${command}`, { timeoutMs: 60_000 });
      expect(exitCode, output).toBe(0);
      return output;
    });
  }

  async function commit(changes: Record<string, string | null>) {
    const head = await commitFiles(repository.directory, changes);
    await clone.fetch(head);
    return head;
  }
  return { base: repository.head, directory: repository.directory, on, commit };
}
