/** Something about a change that passing commands cannot show. `message` is plain text, and names the file. */
export type Finding =
  /** The change is empty or beside the task, so passing commands prove nothing. The attempt fails. */
  | { kind: "unchanged"; message: string }
  /** The change touches what a task may never touch, or only when the plan lists it. The attempt fails. */
  | { kind: "forbidden"; path: string; message: string }
  /** Tests may prove less than before. A maintainer must accept it. */
  | { kind: "weakened"; path: string; line: number | null; message: string }
  /** A file that the plan does not list, or one that it wants created or deleted in vain. Shown, and blocks nothing. */
  | { kind: "deviation"; path: string; message: string };

export function weakenings({ findings }: { findings: Finding[] }): Finding[] {
  return findings.filter(({ kind }) => kind === "weakened");
}
