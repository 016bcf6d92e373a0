import { readSandboxSettings } from "../config/sandbox-settings.ts";
import { readLimits, variableNames } from "../config/server-settings.ts";
import { settingsPath } from "../config/settings.ts";
import { problemsOf } from "../config/variables.ts";
import { howToInstall, onCleanCheckout, SetupFault } from "../jobs/checkout.ts";
import { commandsOf, setupOf } from "../jobs/learn-setup.ts";
import { missingIn } from "../project/missing.ts";
import { terminalText } from "../render/terminal.ts";
import { type CommandResult, passed } from "../run/command-result.ts";
import type { SetupReport } from "../run/setup-report.ts";
import { exitOf, failingOutput } from "../run/status/evidence.ts";
import { describeSetup, setupWarnings } from "../run/status/setup.ts";
import { list } from "../text/rich-text.ts";
import type { CommandReport } from "./command.ts";
import { type Invocation, openCheckouts } from "./session.ts";
import { itemised, Stop, WRONG_CALL } from "./terminal.ts";

/** What `--json` prints. */
export type PreflightResult = {
  outcome: "passed" | "failed" | "stopped";
  setup: SetupReport | null;
  /** The commands that were found, and those of them that ran. */
  tests: string[];
  runs: CommandResult[];
  problem: string | null;
};

export const nothingTried: PreflightResult = { outcome: "stopped", setup: null, tests: [], runs: [], problem: null };

/** Runs the setup and the tests that the app finds in the last commit, as a run would. It needs no model. */
export async function preflightHead(invocation: Invocation): Promise<CommandReport<PreflightResult>> {
  const { repository, terminal, secrets, signal } = invocation;
  const [wanted, limits] = [readSandboxSettings(process.env, variableNames), readLimits(process.env)];
  if (wanted.kind !== "valid" || limits.kind !== "valid") {
    throw new Stop(
      WRONG_CALL,
      itemised("Mend these variables, then run the command again:", problemsOf(wanted, limits)),
    );
  }
  for (const secret of Object.values(wanted.settings.setup.env)) secrets.add(secret);
  const { head } = repository;
  const checkouts = await openCheckouts(invocation, wanted.settings, null);
  const { settings, clone } = checkouts;
  const timeoutMs = Math.min(limits.settings.minutes, settings.limits.minutes ?? Number.POSITIVE_INFINITY) * 60_000;
  const base = { branch: repository.branch ?? "main", commit: head };
  const context = { ...checkouts, base, signal, timeLimitMs: timeoutMs, warn: terminal.say };

  const learnt = await setupOf(context, head);
  const tests = [...new Set([...learnt.tests, ...settings.verify])];
  const { source, leftOut, services } = learnt;
  let setup: SetupReport = { source, commands: commandsOf(learnt), tools: [], failed: [], leftOut, services };
  const runs: CommandResult[] = [];
  terminal.say("Setting up a clean checkout.");
  const fault = await onCleanCheckout(context, head, async (workspace) => {
    setup = workspace.report;
    for (const command of tests) {
      terminal.say(`Running ${command}`);
      runs.push(await workspace.run(command, { timeoutMs, services: settings.services }));
    }
  }).catch((error: unknown) => (error instanceof SetupFault ? error : Promise.reject(error)));

  const failure = runs.find((run) => !passed(run));
  const missing = failure && missingIn(failure.output, await clone.files(head).list(""));
  const problem =
    fault?.message ??
    (missing ? howToInstall(missing, setup.tools) : failure && `${failure.command} failed: ${exitOf(failure)}.`) ??
    (tests.length === 0 ? `No test command was found. Name one under \`verify\` in ${settingsPath}.` : null);
  const ran = fault ? [fault.command] : runs;
  const text = [
    terminalText([...describeSetup(setup), ...list(setupWarnings(setup)), ...failingOutput(ran)]),
    ...runs
      .filter(passed)
      .map(({ command, durationMs }) => `${command} passed in ${(durationMs / 1000).toFixed(1)} s.`),
    problem ?? "Preflight passed.",
  ];
  const result = { outcome: problem ? "failed" : "passed", setup, tests, runs: ran, problem } as const;
  return { result, text: text.filter(Boolean).join("\n\n") };
}
