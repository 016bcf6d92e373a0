import type { FileChange, Sha } from "../../git/objects.ts";
import { changedTests } from "../../proof/changed-tests.ts";
import { doubtsAbout, isDeclaredBy, listsTests, unreadAmong } from "../../proof/doubts.ts";
import type { Proof } from "../../proof/proof.ts";
import type { CommandResult } from "../../run/command-result.ts";
import type { ProofOrder } from "../../run/job.ts";
import type { Workspace } from "../../sandbox/sandbox.ts";
import type { JobContext } from "../context.ts";
import { readChange } from "./read-change.ts";
import { runOldTests } from "./run-old-tests.ts";
import { asPassing, probeUntilCaught } from "./run-probes.ts";

/** A change from `parent` to `commit`, and the runs of its commands, which all passed. */
type Passed = { parent: Sha; commit: Sha; runs: CommandResult[] };

/** Finds out what passing commands cannot show: whether old behaviour holds, and whether the new tests notice a fault. */
export async function prove(
  context: JobContext,
  workspace: Workspace,
  order: ProofOrder,
  { parent, commit, runs }: Passed,
): Promise<{ proof: Proof; oldTestFailure: CommandResult | null }> {
  const { clone } = context;
  const base = order.oldTestsFrom ?? parent;
  await clone.fetch(base);
  const files = await readChange(clone, await clone.changes(parent, commit));
  const own = changedTests(files);
  const isOwn = ({ path }: FileChange): boolean => own.some(({ file }) => file.path === path);
  const changes =
    base === parent ? own : changedTests(await readChange(clone, (await clone.changes(base, commit)).filter(isOwn)));
  const affectsOld = own.filter(({ effect }) => effect !== "added").map(({ file }) => file.path);

  const old = await runOldTests(context, workspace, {
    base,
    commit,
    changes,
    wanted: changes.filter(({ file, effect }) => effect !== "added" && affectsOld.includes(file.path)),
    commands: { own: runs.map(({ command }) => command), others: order.otherCommands },
    isDeclared: isDeclaredBy(order, changes),
  });
  const probing = !order.probes
    ? null
    : listsTests(order.files, own)
      ? await probeUntilCaught(context, workspace, asPassing(commit, files, runs))
      : ({ kind: "no-tests" } as const);
  const shown = { oldTests: old.results, probing, unread: unreadAmong(files) };
  return { proof: { ...shown, doubts: doubtsAbout(shown, order.files, changes) }, oldTestFailure: old.failure };
}
