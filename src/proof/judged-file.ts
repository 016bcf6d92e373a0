import type { FileChange } from "../git/objects.ts";
import type { Finding } from "./finding.ts";

/** A changed file with its text on both sides. A side is null where the file is absent, binary or huge. */
export type JudgedFile = FileChange & { before: string | null; after: string | null };

/** `sentence` continues after the file's path. */
export function weakened(path: string, line: number | null, sentence: string): Finding {
  return { kind: "weakened", path, line, message: `${inBackticks(path)} ${sentence}` };
}

/** A name between backticks that it cannot close. */
export function inBackticks(name: string): string {
  return `\`${name.replaceAll("`", "'").replace(/\s+/g, " ")}\``;
}
