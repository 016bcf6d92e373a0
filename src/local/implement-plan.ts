import { sandboxFor } from "../jobs/checkout.ts";
import { commandsOf, setupOf } from "../jobs/learn-setup.ts";
import { parsePlan } from "../plan/parse-plan.ts";
import type { Plan } from "../plan/plan.ts";
import { describeProblem } from "../plan/problems.ts";
import { terminalText } from "../render/terminal.ts";
import { stepId } from "../run/commands.ts";
import type { TerminalAction } from "../run/event.ts";
import { VERIFICATION } from "../run/situation.ts";
import type { Blocker, Move } from "../run/status.ts";
import { digest } from "../text/digest.ts";
import { listed } from "../text/wording.ts";
import type { LocalBranch } from "./branch.ts";
import type { CommandReport, ImplementResult } from "./command.ts";
import { askConsent, commandsToRun } from "./consent.ts";
import { type IdleRun, type LocalRun, USER, withLocalRun } from "./local-run.ts";
import type { PlanOnDisk } from "./plan-file.ts";
import { explain, implementReport, stepMoves } from "./run-report.ts";
import { openSavedRun } from "./saved-run.ts";
import { commitWithPlan, type Session } from "./session.ts";
import { BLOCKED, itemised, Stop, type Terminal, WRONG_CALL } from "./terminal.ts";

/** `retry`, `skip` and `accept` name steps. */
export type ImplementOptions = Partial<Record<"retry" | "skip" | "accept", string[]>> & {
  yes?: boolean;
  restart?: boolean;
  hint?: string;
  reason?: string;
};

/** The user's yes is the approval, and covers the text that was read before the question. */
export async function implementPlan(
  session: Session,
  onDisk: PlanOnDisk,
  options: ImplementOptions,
): Promise<CommandReport<ImplementResult>> {
  const { repository, clone, settings, sandbox: choice, terminal } = session;
  const paths = await clone.files(repository.head).list("");
  const { plan, problems } = parsePlan(onDisk.text, { paths });
  if (!plan) {
    const errors = problems.filter(({ severity }) => severity === "error").map(describeProblem);
    throw new Stop(BLOCKED, itemised(`${onDisk.path ?? onDisk.file} has errors. Mend them first:`, errors));
  }
  const moves = movesInFlags(plan, options);
  const sandbox = sandboxFor(session);
  if (!sandbox) {
    throw new Stop(
      BLOCKED,
      `There is no sandbox, so no code is run. ${choice.kind === "missing" ? choice.reason : ""}`,
    );
  }

  if (problems.length > 0) terminal.say(`\n${itemised("The plan has warnings:", problems.map(describeProblem))}`);
  terminal.say(`\n${commandsToRun(plan, settings, commandsOf(await setupOf(session, repository.head)), sandbox)}\n`);
  if (!options.yes) await askConsent(terminal);
  terminal.say(`Implementing with ${session.models.implementer.name}.`);

  const { branch, databaseFile, close } = await openSavedRun(session, onDisk, options.restart ?? false);
  let done = false;
  try {
    const { keepPlan, committed } = await putPlanOnBranch(session, branch, onDisk);
    const file = { plan, problems: [], blob: digest(onDisk.text), text: onDisk.text };
    const { status } = await withLocalRun(
      session,
      { branch, databaseFile, plan: file, settings: { keepPlan } },
      (run) => {
        const planPath = onDisk.path ?? `${settings.planDir}/${onDisk.name}`;
        const issue = { title: plan.title, body: "", author: USER };
        const start: TerminalAction[] = run.exists ? [] : [{ kind: "start", issue, planPath, hasPlan: true }];
        const actions: TerminalAction[] = [...start, { kind: "approve" }, ...moves, command("resume", [])];
        return workWithUser(session, run, actions, terminal.interactive && !options.yes);
      },
    );
    done = status.phase === "done";
    return implementReport(session, status, branch.state(), { ...onDisk, committed });
  } finally {
    await close(!done);
  }
}

function command(verb: Move["verb"] | "stop", targets: string[], remark = ""): TerminalAction {
  return { kind: "command", verb, targets, remark };
}

function movesInFlags({ tasks }: Plan, options: ImplementOptions): TerminalAction[] {
  const { hint, reason, retry, skip } = options;
  if (hint !== undefined && !retry) throw new Stop(WRONG_CALL, "--hint needs --retry, to say which step it is for.");
  if (reason !== undefined && !skip) throw new Stop(WRONG_CALL, "--reason needs --skip, to say which task it is for.");
  const known = [...tasks.map(({ id }) => id), VERIFICATION];
  const remarks = { skip: reason, accept: "", retry: hint };
  return (["skip", "accept", "retry"] as const).flatMap((verb) =>
    (options[verb] ?? []).map(stepId).flatMap((step) => {
      const move = command(verb, [step], remarks[verb]);
      // Work that is not blocked takes a hint only while it is stopped.
      if (known.includes(step)) return verb === "retry" && hint ? [command("stop", []), move] : move;
      throw new Stop(WRONG_CALL, `--${verb} names "${step}", but the plan has ${listed(known, Infinity)}.`);
    }),
  );
}

/**
 * As on GitHub, the branch holds the plan, unless it lies outside the repository or is not to be kept. `keepPlan` is
 * false only if there is a file to remove at the end, and `committed` says whether the user has committed this text.
 */
async function putPlanOnBranch(
  session: Session,
  branch: LocalBranch,
  { path, text }: PlanOnDisk,
): Promise<{ keepPlan: boolean; committed: boolean }> {
  const { clone, settings, repository } = session;
  if (path === null) return { keepPlan: true, committed: true };
  const { head } = branch.state();
  await clone.fetch(head);
  const [onBranch, inCommit] = await Promise.all(
    [head, repository.head].map(async (commit) => {
      const file = await clone.files(commit).read(path);
      // Git may have checked the file out with other line endings.
      return file.kind === "text" ? file.text.replaceAll("\r", "") : null;
    }),
  );
  const wanted = text.replaceAll("\r", "");
  if (!settings.keepPlan) return { keepPlan: onBranch === null, committed: true };
  if (onBranch !== wanted) {
    const tree = await clone.treeOf(await commitWithPlan(session, path, text, head));
    await branch.addWithoutBranch(tree, onBranch === null ? "Add the plan" : "Revise the plan");
  }
  return { keepPlan: true, committed: inCommit === wanted };
}

/** Works until the run is done, or blocked with no move from the user. */
async function workWithUser(
  { terminal, signal }: Session,
  run: LocalRun,
  first: TerminalAction[],
  asks: boolean,
): Promise<IdleRun> {
  for (let actions = first; ; ) {
    const rest = await run.act(...actions);
    for (const refusal of rest.refused) {
      const target = "target" in refusal && refusal.target;
      if (refusal.kind === "skip-what") terminal.say("The last verification cannot be skipped.");
      if (refusal.kind === "nothing-to" && target) terminal.say(`There was nothing to ${refusal.verb} in ${target}.`);
    }
    actions = [];
    for (const blocker of rest.status.blockers) {
      if (asks && !signal.aborted) actions.push(...(await askForMove(terminal, blocker)));
    }
    if (actions.length === 0 || signal.aborted) return rest;
  }
}

const remarkQuestions: Partial<Record<Move["verb"], string>> = {
  retry: "A hint for the model, if you have one:",
  skip: "Your reason, if you want to give one:",
};

async function askForMove(terminal: Terminal, blocker: Blocker): Promise<TerminalAction[]> {
  const moves = stepMoves(blocker);
  if (moves.length === 0) return [];
  terminal.say(`\n${terminalText(explain(blocker))}\n`);
  const choices = moves.map(({ verb }) => `[${verb[0]}]${verb.slice(1)}`).join(", ");
  for (;;) {
    // Ctrl-C at a question leaves the run as it is, like no answer.
    const ask = (question: string): Promise<string | null> => terminal.ask(question).catch(() => null);
    const typed = (await ask(`${blocker.step}: ${choices}, or Enter to leave it?`))?.trim().toLowerCase();
    if (!typed) return [];
    const move = moves.find(({ verb }) => verb.startsWith(typed));
    if (!move) continue;
    const question = remarkQuestions[move.verb];
    const remark = question ? await ask(question) : "";
    return remark === null ? [] : [command(move.verb, [move.target], remark.trim())];
  }
}
