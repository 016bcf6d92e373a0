import type { JudgedFile } from "../../src/proof/finding.ts";
import { type Change, judgeChange } from "../../src/proof/judge-change.ts";

/** The text stands in for its blob's id. */
export function aFile(path: string, before: string | null, after: string | null): JudgedFile {
  const status = before === null ? "added" : after === null ? "deleted" : "modified";
  return {
    path,
    status,
    mode: "100644",
    oldBlob: before,
    newBlob: after,
    linesAdded: 1,
    linesRemoved: 1,
    before,
    after,
  };
}

/** Judges a change whose files the task does not list, unless `facts` says so. */
export function judge(changes: JudgedFile[], facts: Partial<Change> = {}) {
  return judgeChange({
    changes,
    listed: [],
    planPath: "plans/1.md",
    protectedPaths: [],
    commands: [],
    manifests: {},
    ...facts,
  });
}

/** Judges a change whose files the task lists under Edit. */
export function judgeListed(changes: JudgedFile[], facts: Partial<Change> = {}) {
  return judge(changes, { listed: changes.map(({ path }) => ({ action: "edit", path })), ...facts });
}

export const kinds = (findings: { kind: string }[]) => findings.map(({ kind }) => kind);
