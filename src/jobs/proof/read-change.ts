import { isUtf8 } from "node:buffer";
import type { Clone } from "../../git/clones.ts";
import { maxFileBytes } from "../../git/files.ts";
import { type FileChange, type Sha, SUBMODULE_MODE } from "../../git/objects.ts";
import type { JudgedFile } from "../../proof/finding.ts";
import { parse } from "./parse.ts";

/** Each changed file with its text and its syntax tree on both sides. */
export async function readChange(clone: Clone, changes: FileChange[]): Promise<JudgedFile[]> {
  const files: JudgedFile[] = [];
  for (const change of changes) {
    const [before, after] = await Promise.all([
      textOf(clone, change, change.oldBlob),
      textOf(clone, change, change.newBlob),
    ]);
    // A link's text is the path that it leads to.
    const asCode = (text: string | null): ReturnType<typeof parse> =>
      parse(change.path, change.mode.startsWith("100") ? text : null);
    files.push({ ...change, before, after, syntax: { before: await asCode(before), after: await asCode(after) } });
  }
  return files;
}

/** Read leniently, so that a stray byte cannot hide a test file's changes from the rules. */
async function textOf(clone: Clone, { mode }: FileChange, blob: Sha | null): Promise<string | null> {
  if (blob === null || mode === SUBMODULE_MODE) return null;
  const bytes = await clone.readBlob(blob);
  return bytes.length > maxFileBytes || (bytes.includes(0) && !isUtf8(bytes)) ? null : bytes.toString();
}
