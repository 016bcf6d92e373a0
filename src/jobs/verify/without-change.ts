import type { Sha } from "../../git/objects.ts";
import { isTestFile } from "../../proof/test-files.ts";
import { passed } from "../../run/command-result.ts";
import type { Verified } from "../../run/result.ts";
import { onCleanCheckout, SetupFault } from "../checkout.ts";
import type { JobContext } from "../context.ts";

/** Whether a change's tests, applied without the rest of it, fail. Null if the change cannot be split that way. */
export async function testsWithoutChange(
  context: JobContext,
  base: Sha,
  changed: Sha,
  commands: string[],
): Promise<Verified["withoutChange"]> {
  const changes = await context.clone.changes(base, changed);
  const tests = changes.filter(({ path }) => isTestFile(path));
  if (tests.length === changes.length || tests.every(({ status }) => status === "deleted")) return null;

  const testsOnly = await context.clone.withChanges(base, tests);
  try {
    return await onCleanCheckout(context, testsOnly, async (workspace) => {
      for (const command of commands) {
        const result = await workspace.run(command, {
          timeoutMs: context.timeLimitMs,
          services: context.settings.services,
        });
        if (!passed(result)) return "fails";
      }
      return "passes";
    });
  } catch (error) {
    if (error instanceof SetupFault) return null;
    throw error;
  }
}
