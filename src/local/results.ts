import type { Sha } from "../git/objects.ts";
import type { Reply } from "../run/feedback.ts";
import type { PlannerQuestion } from "../run/result.ts";
import type { Usage } from "../run/usage.ts";

// What `--json` prints. `stopped` means that the model's work is not what went wrong.

export type Cost = { usage: Usage; seconds: number };

export type PlanResult = {
  outcome: "planned" | "asked" | "failed" | "stopped";
  /** From the repository's root. */
  file: string | null;
  /** Of a first draft. False for a revision. */
  validAtFirstSubmission: boolean;
  questions: PlannerQuestion[];
  replies: Omit<Reply, "feedback">[];
  problem: string | null;
};

export type ImplementResult = {
  outcome: "done" | "blocked" | "stopped";
  /** Null until a task is verified. */
  branch: string | null;
  tasks: TaskResult[];
  verification: "passed" | "failed" | "not-run";
  problem: string | null;
};

export type TaskResult = {
  id: string;
  title: string;
  verdict: "verified" | "weakened" | "blocked" | "unfinished";
  attempts: number;
  commit: Sha | null;
};

export const noPlan: PlanResult = {
  outcome: "stopped",
  file: null,
  validAtFirstSubmission: false,
  questions: [],
  replies: [],
  problem: null,
};

export const nothingBuilt: ImplementResult = {
  outcome: "stopped",
  branch: null,
  tasks: [],
  verification: "not-run",
  problem: null,
};

/** How a command ended: `result` for programs, `text` for people. */
export type CommandReport<Result> = { result: Result; text: string };
