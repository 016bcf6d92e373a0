import { setTimeout as sleep } from "node:timers/promises";
import type { Sha } from "../../git/objects.ts";
import { buildsSources } from "../../project/setup.ts";
import { changedTests } from "../../proof/changed-tests.ts";
import { listsTests } from "../../proof/doubts.ts";
import { probesFor } from "../../proof/probes.ts";
import { type CommandResult, passed } from "../../run/command-result.ts";
import type { VerifyJob } from "../../run/job.ts";
import { machine } from "../../sandbox/machine.ts";
import { onCleanCheckout, sandboxFor } from "../checkout.ts";
import type { JobContext } from "../context.ts";
import { setupOf } from "../learn-setup.ts";
import { readChange } from "./read-change.ts";
import { runApproved } from "./trial.ts";

export type EarlyProbe = {
  /** The commands' runs with the first probe, up to the first that failed. Null if they have not begun, or take too long. */
  runs(withinMs: number): Promise<CommandResult[] | null>;
  cancel(): Promise<void>;
};

/** Commands that are over sooner are not worth a second workspace. */
const BEGINS_AFTER_MS = 400;

/** Tries a change's first probe in a workspace of its own while the change's commands run, if the machine has time to spare. */
export function probeEarly(shared: JobContext, job: VerifyJob, commit: Sha): EarlyProbe {
  const cancelling = new AbortController();
  const signal = AbortSignal.any([shared.signal, cancelling.signal]);
  const context = { ...shared, signal };
  let hasBegun = false;

  async function run(): Promise<CommandResult[] | null> {
    // Unconfined, the two runs would share their ports.
    if (!job.prove?.probes || !sandboxFor(context)?.confines) return null;
    await sleep(BEGINS_AFTER_MS, null, { signal });
    await machine.untilIdle(signal);
    const files = await readChange(context.clone, await context.clone.changes(job.commit, commit));
    const [probe] = probesFor(files);
    // A second build slows the commands down by more than the early probe saves.
    if (!probe || !listsTests(job.prove.files, changedTests(files)) || buildsSources(await setupOf(context, commit)))
      return null;
    return onCleanCheckout(context, commit, async (workspace) => {
      if ((await workspace.files.write(probe.path, probe.text())).kind === "refused") return null;
      hasBegun = true;
      const runs: CommandResult[] = [];
      for (const command of job.commands)
        if (runs.every(passed)) runs.push(await runApproved(context, workspace, command));
      return runs;
    });
  }

  // Whatever goes wrong here, the probe is then tried in the usual way.
  const running = run().catch(() => null);
  async function cancel(): Promise<void> {
    cancelling.abort();
    await running;
  }
  return {
    cancel,
    async runs(withinMs) {
      const timer = setTimeout(() => cancelling.abort(), hasBegun ? withinMs : 0);
      return running.finally(() => clearTimeout(timer));
    },
  };
}
