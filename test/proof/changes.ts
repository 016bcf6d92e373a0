import { parse } from "../../src/jobs/proof/parse.ts";
import type { JudgedFile } from "../../src/proof/finding.ts";
import { type Change, judgeChange } from "../../src/proof/judge-change.ts";

type Files = (JudgedFile | Promise<JudgedFile>)[];

/** The text stands in for its blob's id. It has no syntax trees, as a file of an unknown language has none. */
export function aFile(path: string, before: string | null, after: string | null): JudgedFile {
  const status = before === null ? "added" : after === null ? "deleted" : "modified";
  const blobs = { mode: "100644", oldBlob: before, newBlob: after, linesAdded: 1, linesRemoved: 1 };
  return { path, status, ...blobs, before, after, syntax: { before: null, after: null } };
}

export async function aParsedFile(path: string, before: string | null, after: string | null): Promise<JudgedFile> {
  return {
    ...aFile(path, before, after),
    syntax: { before: await parse(path, before), after: await parse(path, after) },
  };
}

/** Judges a change whose files the task does not list, unless `facts` says so. */
export function judge(changes: JudgedFile[], facts: Partial<Change> = {}) {
  const plan = { listed: [], breaks: [], planPath: "plans/1.md", commands: [] };
  return judgeChange({ changes, ...plan, protectedPaths: [], manifests: {}, ...facts });
}

/** Judges a change whose files the task lists under Edit. */
export function judgeListed(changes: JudgedFile[], facts: Partial<Change> = {}) {
  return judge(changes, { listed: changes.map(({ path }) => ({ action: "edit", path })), ...facts });
}

export async function judgeParsed(changes: Files, facts: Partial<Change> = {}) {
  return judgeListed(await Promise.all(changes), facts);
}

export const kinds = (findings: { kind: string }[]) => findings.map(({ kind }) => kind);
