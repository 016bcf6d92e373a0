import { diffArrays } from "diff";
import { type Files, refusal, type WritableFiles } from "../../git/files.ts";

/** The repository as the planner sees it: the commit's files, read-only, with the plan held in memory over them. */
export type Draft = { files: WritableFiles; text(): string | null };

export function openDraft(repository: Files, planPath: string, original: string | null): Draft {
  let text = original;
  return {
    text: () => text,
    files: {
      list: (directory) => repository.list(directory),
      search: (pattern, directory, limit) => repository.search(pattern, directory, limit),
      async read(path) {
        if (path !== planPath) return repository.read(path);
        return text === null ? { kind: "missing" } : { kind: "text", text };
      },
      async write(path, written) {
        if (path !== planPath) {
          return refusal(
            `Refused: ${path} was not written. While planning, the only file that you can write is ${planPath}.`,
          );
        }
        text = original === null ? written : withOriginalBytes(original, written);
        return { kind: "written" };
      },
    },
  };
}

/**
 * A model that writes a file whole cannot see its byte-order mark, line endings or trailing spaces. The lines that it
 * did not change get theirs back, so that a person's lines survive byte for byte.
 */
function withOriginalBytes(original: string, written: string): string {
  const mark = original.startsWith("\uFEFF") ? "\uFEFF" : "";
  const ending = /\r?\n/.exec(original)?.[0] ?? "\n";
  const [before, after] = [linesOf(original), linesOf(written)];
  let position = 0;
  const lines = diffArrays(before, after, { comparator: (a, b) => a.trimEnd() === b.trimEnd() }).flatMap(
    ({ added, removed, value }) => {
      if (added) return value.map((line) => line.replace(/\r?\n$/, ending));
      position += value.length;
      return removed ? [] : before.slice(position - value.length, position);
    },
  );
  // The original's last line may have had no ending, and may be last no longer.
  return (
    mark +
    lines.map((line, index) => (line.endsWith("\n") || index === lines.length - 1 ? line : line + ending)).join("")
  );
}

function linesOf(text: string): string[] {
  return text.replace(/^\uFEFF/, "").split(/(?<=\n)/);
}
