/** What the app saw when it ran one shell command. */
export type CommandResult = {
  command: string;
  /** Null when the command was killed, as it is at its time limit. */
  exitCode: number | null;
  timedOut: boolean;
  durationMs: number;
  /** Standard output and error together, without colour codes. If long, its middle is cut, and the cut is marked. */
  output: string;
};

export function passed(result: CommandResult): boolean {
  return result.exitCode === 0;
}
