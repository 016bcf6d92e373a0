import { expect } from "vitest";
import { defaultSettings } from "../../src/config/repository-settings.ts";
import type { Settings } from "../../src/config/settings.ts";
import { change } from "../../src/jobs/change/change.ts";
import { verify } from "../../src/jobs/verify.ts";
import { verifyJob } from "../../src/run/job.ts";
import { chooseSandbox } from "../../src/sandbox/choose-sandbox.ts";
import { anAgent } from "../agent/harness.ts";
import { git } from "../git/sample-repository.ts";
import { useScratch } from "../git/scratch.ts";
import { bubblewrapMissing } from "../sandbox/bubblewrap-available.ts";
import type { Script } from "../scripted-model/server.ts";

type Options = {
  files?: Record<string, string>;
  submodule?: string;
  settings?: Partial<Settings>;
  model?: Script;
  timeLimitMs?: number;
};

/** Runs the change and verify jobs on a real clone and in a real sandbox, with no server and no GitHub. */
export function useWorkbench() {
  const scratch = useScratch();
  const sandbox = scratch
    .newDirectory()
    .then((directory) =>
      chooseSandbox({ wanted: bubblewrapMissing ? "none" : "bubblewrap", directory, secretPaths: [] }),
    );

  return async ({ files, submodule, settings, model, timeLimitMs = 60_000 }: Options = {}) => {
    const repository = await scratch.newRepository({ "a.txt": "old\n", "plan.md": "The plan.\n", ...files });
    if (submodule) {
      await git(repository.directory, "update-index", "--add", "--cacheinfo", `160000,${repository.head},${submodule}`);
      await git(repository.directory, "commit", "--message", "Add a submodule");
    }
    const commit = await git(repository.directory, "rev-parse", "HEAD");
    const clone = await scratch.cloneOf(repository, commit);
    const { session, requests } = await anAgent(model ?? (() => expect.unreachable("No model is needed.")));
    const patches = new Map<string, Buffer>();
    const checkpoints = [];
    const context = {
      ...session,
      clone,
      sandbox: await sandbox,
      settings: { ...defaultSettings, ...settings },
      timeLimitMs,
      checkpoint: { saved: null, save: async (checkpoint) => void checkpoints.push(structuredClone(checkpoint)) },
      patches: { save: async (id, patch) => void patches.set(id, patch), load: async (id) => patches.get(id) },
    };

    return {
      requests,
      checkpoints,
      context,
      repository,
      /** A first attempt at a task that lists one file. */
      change(setup: string[] = [], path = "a.txt") {
        const task = { id: "T1", title: "Edit", description: "Edit a.txt.", setup };
        const about = {
          key: "change",
          subject: "T1",
          commit,
          planPath: "plan.md",
          planText: "The plan.",
          commands: ["true"],
        };
        const history = { notes: [], memory: [], hint: null, attempt: 1, earlier: [], continues: false };
        const files = [{ action: "edit", path }];
        return change({ kind: "change", assignment: { kind: "task", task }, files, ...about, ...history }, context);
      },
      /** Verifies a task that writes these files, with its old tests and probes. */
      async prove(texts: Record<string, string>, command: string, order = {}) {
        const parts = await Promise.all(
          Object.entries(texts).map(([path, text]) => clone.patchFile(commit, path, text)),
        );
        patches.set("edit", Buffer.concat(parts));
        const files = Object.keys(texts).map((path) => ({ action: "edit", path }));
        const prove = { files, breaks: [], otherCommands: [], oldTestsFrom: null, probes: true, ...order };
        const job = verifyJob({
          key: "verify",
          commit,
          patch: { id: "edit", base: commit },
          commands: [command],
          prove,
        });
        return (await verify(job, context)).proof;
      },
      /** Verifies a change that gives `a.txt` the text "new". */
      async verify(...commands: string[]) {
        patches.set("edit", await clone.patchFile(commit, "a.txt", "new\n"));
        const patch = { id: "edit", base: commit };
        return verify({ kind: "verify", key: "verify", commit, patch, commands, byHand: null }, context);
      },
    };
  };
}
