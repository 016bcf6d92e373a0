import { type CommandResult, passed } from "../run/command-result.ts";
import type { Verified } from "../run/result.ts";
import type { Facts, InReview, Situation } from "../run/situation.ts";
import { code } from "../text/escape.ts";
import { listed, short } from "../text/wording.ts";
import { command, ending, output } from "./evidence.ts";
import { folded, line, type Part } from "./markdown.ts";

const COMMAND_NOT_FOUND = 127;

/** What is wrong with the plan's overall commands before any of its work is done. */
export function preflightWarnings(facts: Facts, { preflight }: InReview): Part[] {
  if (preflight === null) return [];
  if (preflight.kind === "fault") {
    return [
      `The plan's commands could not be tried. ${line(preflight.message, 1_500)} Once that is mended, comment \`/plan resume\`.`,
    ];
  }
  const base = baseOf(facts, preflight);
  return preflight.runs.map((run) =>
    passed(run)
      ? preflight.flaky.includes(run.command) && `${command(run.command)} is flaky on ${base}.`
      : `${command(run.command)} already fails on ${base}: ${causeOf(run)}. Unless the plan mends that, the last verification will wait for \`/plan accept\`.`,
  );
}

/** That the preflight is running, that it passed, or the output of what failed. */
export function preflightReport(situation: Situation, { preflight }: InReview): Part {
  if (preflight === null) {
    const running = situation.jobs.some(({ kind }) => kind === "verify");
    return running && "Preflight is trying the plan's commands on the base. You need not wait for it.";
  }
  if (preflight.kind === "verified" && preflight.runs.every(passed)) {
    const commands = listed(preflight.runs.map((run) => command(run.command)));
    return commands && `Preflight passed on ${baseOf(situation, preflight)}: ${commands}.`;
  }
  const runs = preflight.kind === "fault" ? [preflight.command] : preflight.runs;
  const outputs = runs.flatMap((run) => (run && !passed(run) && output(run)) || []);
  return outputs.length > 0 && folded("Output on the base", outputs.slice(0, 3).join("\n\n"));
}

/** With the commit, because the base may have moved on since. */
function baseOf({ snapshot }: Facts, { commit }: Verified): string {
  return `${code(snapshot.branch?.baseBranch ?? "")} at ${short(commit)}`;
}

function causeOf(run: CommandResult): string {
  // Bash and dash word it differently. A script that is missing has the same exit code, and is not a matter of installing.
  const program = /: ([\w.+-]{1,80}): (?:command )?not found$/m.exec(run.output)?.[1];
  return run.exitCode === COMMAND_NOT_FOUND && program ? `${code(program)} is not installed` : ending(run);
}
