import { z } from "zod";

/** What the app saw when it ran one shell command. */
export type CommandResult = z.infer<typeof commandResultSchema>;
export const commandResultSchema = z.object({
  command: z.string(),
  /** Null when the command was killed, as it is at its time limit. */
  exitCode: z.number().nullable(),
  timedOut: z.boolean(),
  durationMs: z.number(),
  /** Standard output and error together, without colour codes. If long, its middle is cut, and the cut is marked. */
  output: z.string(),
});

export function passed(result: CommandResult): boolean {
  return result.exitCode === 0;
}
