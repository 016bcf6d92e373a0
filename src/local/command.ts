import { mkdtemp, realpath, rm } from "node:fs/promises";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import type { Sha } from "../git/objects.ts";
import type { Reply } from "../run/feedback.ts";
import type { PlannerQuestion } from "../run/result.ts";
import { noUsage, type Usage } from "../run/usage.ts";
import { Secrets } from "../text/secrets.ts";
import { counted, money } from "../text/wording.ts";
import { findRepository } from "./repository.ts";
import type { Invocation } from "./session.ts";
import { BLOCKED, DONE, openTerminal, Stop } from "./terminal.ts";

const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Runs a command in the current repository, prints how it ended, and returns the exit status. A signal only asks the
 * work to stop, so that its processes and files are gone first. `nothing` is the result if it stops before it has one.
 */
export async function localCommand<Result extends { problem: string | null }>(
  { json, nothing }: { json?: boolean; nothing: Result },
  work: (invocation: Invocation) => Promise<CommandReport<Result>>,
): Promise<number> {
  const interruption = new AbortController();
  const { signal } = interruption;
  for (const name of ENDING_SIGNALS) {
    process.on(name, () =>
      interruption.abort(new Stop(128 + constants.signals[name], "Interrupted. Nothing was written.")),
    );
  }
  const secrets = new Secrets();
  const terminal = openTerminal(secrets, signal);
  const usage = { ...noUsage };

  const ending = await inScratch(async (scratch) =>
    work({ repository: await findRepository(process.cwd()), terminal, secrets, signal, scratch, usage }),
  ).catch((error: unknown) => asStop(signal.aborted ? signal.reason : error));

  const cost: Cost = { usage, seconds: Math.round(performance.now() / 100) / 10 };
  if (usage.input + usage.output > 0) terminal.say(`${describeCost(cost)}\n`);
  if (ending instanceof Stop) {
    terminal.say(ending.message);
    if (json) terminal.printJson({ ...nothing, problem: ending.message, ...cost });
    return ending.status;
  }
  (json ? terminal.say : terminal.print)(ending.text);
  if (json) terminal.printJson({ ...ending.result, ...cost });
  if (ending.result.problem === null) return DONE;
  return signal.aborted ? asStop(signal.reason).status : BLOCKED;
}

async function inScratch<T>(use: (directory: string) => Promise<T>): Promise<T> {
  const directory = await realpath(await mkdtemp(join(tmpdir(), "planfirst-")));
  try {
    return await use(directory);
  } finally {
    await rm(directory, { recursive: true, force: true, maxRetries: 3 });
  }
}

function asStop(error: unknown): Stop {
  return error instanceof Stop ? error : new Stop(BLOCKED, error instanceof Error ? error.message : String(error));
}

function describeCost({ usage: { input, cached, output, dollars }, seconds }: Cost): string {
  const price = dollars === undefined ? "" : ` Estimated cost: ${money(dollars)}.`;
  return `Took ${seconds} s and ${counted(input + output, "token")}, ${cached.toLocaleString("en")} of them cached.${price}`;
}

// What `--json` prints. `stopped` means that the model's work is not what went wrong.

export type Cost = { usage: Usage; seconds: number };

export type PlanResult = {
  outcome: "planned" | "asked" | "failed" | "stopped";
  /** From the repository's root. */
  file: string | null;
  /** Of a first draft. False for a revision. */
  validAtFirstSubmission: boolean;
  questions: PlannerQuestion[];
  replies: Omit<Reply, "feedback">[];
  problem: string | null;
};

export type ImplementResult = {
  outcome: "done" | "blocked" | "stopped";
  /** Null until a task is verified. */
  branch: string | null;
  tasks: TaskResult[];
  verification: "passed" | "failed" | "not-run";
  problem: string | null;
};

export type TaskResult = {
  id: string;
  title: string;
  verdict: "verified" | "weakened" | "blocked" | "unfinished";
  attempts: number;
  commit: Sha | null;
};

export const noPlan: PlanResult = {
  outcome: "stopped",
  file: null,
  validAtFirstSubmission: false,
  questions: [],
  replies: [],
  problem: null,
};

export const nothingBuilt: ImplementResult = {
  outcome: "stopped",
  branch: null,
  tasks: [],
  verification: "not-run",
  problem: null,
};

/** How a command ended: `result` for programs, `text` for people. */
export type CommandReport<Result> = { result: Result; text: string };
