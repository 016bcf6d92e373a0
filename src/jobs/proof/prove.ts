import type { FileChange, Sha } from "../../git/objects.ts";
import { changedTests } from "../../proof/changed-tests.ts";
import { doubtsAbout, isDeclaredBy, listsTests, unreadAmong } from "../../proof/doubts.ts";
import type { Proof } from "../../proof/proof.ts";
import type { CommandResult } from "../../run/command-result.ts";
import type { ProofOrder } from "../../run/job.ts";
import type { Workspace } from "../../sandbox/sandbox.ts";
import type { JobContext } from "../context.ts";
import type { EarlyProbe } from "./early-probe.ts";
import { readChange } from "./read-change.ts";
import { runOldTests } from "./run-old-tests.ts";
import { asPassing, probeUntilCaught } from "./run-probes.ts";

/** A change from `parent` to `commit`, and the runs of its commands, which all passed. */
type Passed = { parent: Sha; commit: Sha; runs: CommandResult[]; early?: EarlyProbe };

type Proven = { proof: Proof; oldTestFailure: CommandResult | null };

/** A resolution of conflicts has a parent for each side, and must keep the old tests of both. */
export async function proveAgainst(
  [parent = "", ...others]: Sha[],
  context: JobContext,
  workspace: Workspace,
  order: ProofOrder,
  passed: Omit<Passed, "parent">,
): Promise<Proven> {
  const first = await prove(context, workspace, order, { ...passed, parent });
  if (others.length === 0) return first;
  const rest = await proveAgainst(others, context, workspace, order, passed);
  // Of two results for one file the worse one stands, which is the later in this order.
  const results = [...first.proof.oldTests, ...rest.proof.oldTests];
  const inOrder = results.toSorted((a, b) => Number(a.verdict !== "passes") - Number(b.verdict !== "passes"));
  const oldTests = [...new Map(inOrder.map((result) => [result.path, result])).values()];
  const doubts = [
    ...new Map([first, rest].flatMap(({ proof }) => proof.doubts).map((each) => [each.message, each])).values(),
  ];
  return { proof: { ...rest.proof, oldTests, doubts }, oldTestFailure: first.oldTestFailure ?? rest.oldTestFailure };
}

/** Finds out what passing commands cannot show: whether old behaviour holds, and whether the new tests notice a fault. */
async function prove(
  context: JobContext,
  workspace: Workspace,
  order: ProofOrder,
  { parent, commit, runs, early }: Passed,
): Promise<Proven> {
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
      ? await probeUntilCaught(context, workspace, asPassing(commit, files, runs), early)
      : ({ kind: "no-tests" } as const);
  const shown = { oldTests: old.results, probing, unread: unreadAmong(files) };
  return { proof: { ...shown, doubts: doubtsAbout(shown, order.files, changes) }, oldTestFailure: old.failure };
}
