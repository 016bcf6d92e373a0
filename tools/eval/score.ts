import type { PlannedFile } from "../../src/plan/plan.ts";
import { covers } from "../../src/plan/planned-files.ts";
import type { Usage } from "../../src/run/usage.ts";
import type { Implemented, Planned } from "./commands.ts";

/** What an attempt left, as far as it got. */
type Evidence = {
  planned: Planned;
  draft?: { text: string; tasks: { files: PlannedFile[] }[] };
  implemented?: Implemented;
  branch?: { changed: string[]; passed: boolean };
};

/** `unplanned` were changed though no task lists them, and `untouched` are listed but were not changed. */
type Files = Record<"planned" | "changed" | "unplanned" | "untouched", string[]>;

export type Score = {
  id: string;
  /** How planfirst itself ended. `done` is green: every check passed. */
  outcome: "done" | "blocked" | "asked" | "no plan";
  solved: boolean;
  contradicted: boolean;
  /** Null if the planner asked a question instead. */
  validAtFirstSubmission: boolean | null;
  plan: { lines: number; tasks: number } | null;
  /** Null without a branch. */
  files: Files | null;
  usage: Usage;
  seconds: number;
  problem: string | null;
};

export function score(id: string, { planned, draft, implemented, branch }: Evidence): Score {
  const asked = planned.outcome === "asked";
  const outcome = implemented?.outcome ?? (asked ? "asked" : "no plan");
  const solved = branch?.passed ?? false;
  const listed = draft?.tasks.flatMap(({ files }) => files);
  return {
    id,
    outcome,
    solved,
    contradicted: outcome === "done" && !solved,
    validAtFirstSubmission: asked ? null : planned.validAtFirstSubmission,
    plan: draft ? { lines: draft.text.trimEnd().split("\n").length, tasks: draft.tasks.length } : null,
    files: branch ? compareFiles(listed, branch.changed) : null,
    ...costOf(implemented ? [planned, implemented] : [planned]),
    problem: (implemented ?? planned).problem,
  };
}

function compareFiles(listed: PlannedFile[], changed: string[]): Files {
  const pathsOf = (files: PlannedFile[]) => [...new Set(files.map(({ path }) => path))].sort();
  return {
    planned: pathsOf(listed),
    changed,
    unplanned: changed.filter((path) => !listed.some((file) => covers(file, path))),
    untouched: pathsOf(listed.filter((file) => !changed.some((path) => covers(file, path)))),
  };
}

export type Total = ReturnType<typeof total>;

export function total(scores: Score[]) {
  const count = (holds: (score: Score) => boolean) => scores.filter(holds).length;
  const countFiles = (kind: keyof Files) => sum(scores.map(({ files }) => files?.[kind].length ?? 0));
  return {
    tasks: scores.length,
    solved: count(({ solved }) => solved),
    green: count(({ outcome }) => outcome === "done"),
    contradicted: count(({ contradicted }) => contradicted),
    plansAttempted: count(({ validAtFirstSubmission }) => validAtFirstSubmission !== null),
    validAtFirstSubmission: count(({ validAtFirstSubmission }) => validAtFirstSubmission === true),
    medianPlanLines: median(scores.flatMap(({ plan }) => plan?.lines ?? [])),
    files: {
      planned: countFiles("planned"),
      changed: countFiles("changed"),
      unplanned: countFiles("unplanned"),
      untouched: countFiles("untouched"),
    },
    ...costOf(scores),
  };
}

function costOf(parts: { usage: Usage; seconds: number }[]) {
  const tokens = (kind: keyof Usage) => sum(parts.map(({ usage }) => usage[kind]));
  return {
    usage: { input: tokens("input"), cached: tokens("cached"), output: tokens("output") },
    seconds: Math.round(sum(parts.map(({ seconds }) => seconds))),
  };
}

function sum(numbers: number[]): number {
  return numbers.reduce((all, each) => all + each, 0);
}

function median(numbers: number[]): number | null {
  if (numbers.length === 0) return null;
  const sorted = numbers.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}
