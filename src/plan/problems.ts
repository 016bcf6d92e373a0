import type { Problem } from "./plan.ts";

/** Collects problems, so that parsing can go on after one. */
export class ProblemReport {
  readonly #problems: Problem[] = [];

  /** Returns undefined, so that a reader can give up on a value with `return report.error(…)`. */
  error(line: number, message: string): undefined {
    this.#problems.push({ line, severity: "error", message });
  }

  warning(line: number, message: string): void {
    this.#problems.push({ line, severity: "warning", message });
  }

  /** An error for each question or task whose id an earlier one has. */
  repeatedIds(items: readonly { id: string; line: number }[], noun: string): void {
    const lineOf = new Map<string, number>();
    for (const { id, line } of items) {
      const earlier = lineOf.get(id);
      if (earlier) this.error(line, `${id} is already on line ${earlier}. Give this ${noun} another id.`);
      else lineOf.set(id, line);
    }
  }

  /** Each problem once, by line; on one line errors come first. */
  sorted(): Problem[] {
    const distinct = new Map(this.#problems.map((problem) => [describeProblem(problem), problem]));
    return [...distinct.values()].sort((a, b) => a.line - b.line || a.severity.localeCompare(b.severity));
  }
}

/** Plain text that may quote the plan: escape it before it goes into Markdown. */
export function describeProblem(problem: Problem): string {
  return `Line ${problem.line}: ${problem.message}`;
}

const MAX_QUOTED = 80;

/** Quotes the plan in a message: shortened, on one line, and without control characters. */
export function quoted(text: string): string {
  const characters = [...text.replace(/\s+/g, " ").replace(/[\p{Cc}\p{Cf}]/gu, "")];
  return `"${characters.slice(0, MAX_QUOTED).join("")}${characters.length > MAX_QUOTED ? "…" : ""}"`;
}

/** Such as `U+202E`, for the first character. */
export function codePointOf(text: string): string {
  return `U+${(text.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}
