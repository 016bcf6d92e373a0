import { z } from "zod";
import type { CommandResult } from "../../run/command-result.ts";
import { clipMiddle } from "../clip.ts";
import { defineTool, programText, type Tool } from "../tool.ts";

const maxOutputChars = 16_000;

/** `description` tells the model what its commands can and cannot do, which only the caller knows. */
export function runTool(description: string, run: (command: string) => Promise<CommandResult>): Tool {
  return defineTool({
    name: "run",
    description: `${description} Output is cut to ${maxOutputChars.toLocaleString("en")} characters.`,
    input: z.object({
      command: programText
        .regex(/\S/, "must not be empty")
        .max(30_000, "is too long; put long text in a file")
        .describe("A bash command. Each starts in a new shell at the repository's root, and cannot ask for input."),
    }),
    run: async ({ command }) => describeCommand(await run(command)),
  });
}

/** How a command ended and what it printed, for a model. Without the duration, equal runs read the same. */
export function describeCommand(result: CommandResult): string {
  const howToGetMore = "To see them, run it again through grep, head or tail.";
  const output = clipMiddle(result.output.trimEnd(), maxOutputChars, howToGetMore);
  return output ? `${describeEnding(result)} Output:\n${output}` : `${describeEnding(result)} No output.`;
}

function describeEnding({ timedOut, exitCode }: CommandResult): string {
  if (timedOut) return "Stopped at the time limit. Run less at once, and nothing that watches or waits.";
  return exitCode === null ? "Killed before it ended, perhaps for lack of memory." : `Exit code ${exitCode}.`;
}
