import { join } from "node:path";
import { execa } from "execa";
import { z } from "zod";

/** `main` is the compiled command line, which runs in `repository`. What it says on the way is kept in `logs`. */
export type Caller = { main: string; repository: string; logs: string; signal: AbortSignal };

const ending = z.object({
  problem: z.string().nullable(),
  usage: z.object({ input: z.number(), cached: z.number(), output: z.number() }),
  seconds: z.number(),
});

const planned = ending.extend({
  outcome: z.enum(["planned", "asked", "failed", "stopped"]),
  file: z.string().nullable(),
  validAtFirstSubmission: z.boolean(),
});

const implemented = ending.extend({
  outcome: z.enum(["done", "blocked", "stopped"]),
  branch: z.string().nullable(),
});

export type Planned = z.infer<typeof planned>;
export type Implemented = z.infer<typeof implemented>;

export const plan = (caller: Caller, request: string): Promise<Planned> =>
  call(caller, planned, "plan", ["--", request]);

export const implement = (caller: Caller, file: string): Promise<Implemented> =>
  call(caller, implemented, "implement", ["--yes", "--", file]);

/** Throws if the command ended for a cause that says nothing about the model's work, such as a wrong key. */
async function call<Result extends Planned | Implemented>(
  { main, repository, logs, signal }: Caller,
  schema: z.ZodType<Result>,
  command: string,
  args: string[],
): Promise<Result> {
  const child = await execa(process.execPath, [main, command, "--json", ...args], {
    cwd: repository,
    stdin: "ignore",
    stderr: ["inherit", { file: join(logs, `${command}.log`) }],
    cancelSignal: signal,
    // It has a sandbox to take down first.
    forceKillAfterDelay: false,
    reject: false,
  });
  signal.throwIfAborted();
  if (child.stdout === "") {
    throw new Error(`planfirst ${command} gave no result, and ended with ${child.signal ?? child.exitCode}.`);
  }
  const result = schema.parse(JSON.parse(child.stdout));
  if (result.outcome === "stopped") throw new Error(result.problem);
  return result;
}
