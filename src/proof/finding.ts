import { z } from "zod";
import type { FileChange } from "../git/objects.ts";
import type { SyntaxTree } from "./syntax.ts";

/** Something about a change that passing commands cannot show. `message` is plain text, and names the file. */
export type Finding = z.infer<typeof findingSchema>;
export const findingSchema = z.discriminatedUnion("kind", [
  // The change is empty or touches none of the task's files, so passing commands prove nothing. The attempt fails.
  z.object({ kind: z.literal("unchanged"), message: z.string() }),
  // The change touches what a task may never touch, or only when the plan lists it. The attempt fails.
  z.object({ kind: z.literal("forbidden"), path: z.string(), message: z.string() }),
  // Tests may prove less than before. A maintainer must accept it.
  z.object({
    kind: z.literal("weakened"),
    path: z.string(),
    line: z.number().nullable(),
    message: z.string(),
    /** It is about old tests that are gone, which the plan may declare under Breaks. */
    declarable: z.boolean().optional(),
  }),
  // An old test fails against the new code, and the plan does not declare that. A maintainer must accept it.
  z.object({ kind: z.literal("broken"), path: z.string(), message: z.string() }),
  // The task's tests caught no probe. A maintainer must accept it.
  z.object({ kind: z.literal("untested"), path: z.string(), line: z.number(), message: z.string() }),
  // A new test may not run. It is shown, and blocks nothing.
  z.object({ kind: z.literal("note"), path: z.string(), line: z.number(), message: z.string() }),
  // An unlisted file was changed, or a listed one was not created or deleted. It is shown, and blocks nothing.
  z.object({ kind: z.literal("deviation"), path: z.string(), message: z.string() }),
]);

export function weakenings({ findings }: { findings: Finding[] }): Finding[] {
  return findings.filter(({ kind }) => kind === "weakened");
}

/** A changed file with its text on both sides. A side is null where the file is absent, binary or huge. */
export type JudgedFile = FileChange & {
  before: string | null;
  after: string | null;
  syntax: { before: SyntaxTree | null; after: SyntaxTree | null };
};

/** `sentence` continues after the file's path. */
export function weakened(path: string, line: number | null, sentence: string): Finding {
  return { kind: "weakened", path, line, message: `${inBackticks(path)} ${sentence}` };
}

/** A name between backticks that it cannot close. */
export function inBackticks(name: string): string {
  return `\`${name.replaceAll("`", "'").replace(/\s+/g, " ")}\``;
}
