import { z } from "zod";
import { commandResultSchema } from "./command-result.ts";

/** `version` is null for a program that is missing, and empty for one that does not tell. */
export type ProvidedTool = z.infer<typeof providedTool>;
const providedTool = z.object({
  name: z.string(),
  version: z.string().nullable(),
  /** Set if the repository asks for what could not be installed. `cause` says how to mend that. */
  lack: z.object({ wanted: z.string(), cause: z.string() }).nullable(),
});

/** How a checkout was set up, and where that was learnt. */
export type SetupReport = z.infer<typeof setupReportSchema>;
export const setupReportSchema = z.object({
  source: z.string(),
  commands: z.string().array(),
  tools: providedTool.array(),
  /** Commands that failed, and were free to. */
  failed: commandResultSchema.array(),
  leftOut: z.string().array(),
  services: z.object({ name: z.string(), command: z.string().nullable() }).array(),
});

export function describeLack({ name, version, lack }: ProvidedTool): string[] {
  if (!lack) return [];
  const found = version === null ? "has none" : `has ${version}`;
  return [`The repository needs ${`${name} ${lack.wanted}`.trim()}, and the sandbox ${found}. ${lack.cause}`];
}
