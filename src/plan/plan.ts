/** The parsed plan file. Lines count from 1; text is Markdown source with LF line endings and wrapped lines joined. */
export type Plan = {
  title: string;
  outcome: string;
  questions: Question[];
  /** The section in one spelling: `-` bullets, single spaces, backtick fences. Empty for `None.` */
  context: string;
  approach: string;
  /** The Approach's top-level bullets or paragraphs, one string each. */
  approachPoints: string[];
  outOfScope: string[];
  reuse: Reuse[];
  risks: Risk[];
  tasks: Task[];
  verification: Verification;
  /** The sections that a person added. */
  notes: Note[];
};

export type Question = {
  id: string;
  text: string;
  /** The `Answer:` if there is one, else the `Default:`. */
  answer: string;
  answered: boolean;
  /** The line of that `Answer:` or `Default:`, and its last line if it is wrapped. */
  answerLine: number;
  answerEndLine: number;
  options: string[];
};

/** `T1`, `T2` and so on. */
export type TaskId = string;

export type PlannedFile = { action: "create" | "edit" | "delete"; path: string };

export type Task = {
  id: TaskId;
  title: string;
  line: number;
  description: string;
  files: PlannedFile[];
  dependsOn: TaskId[];
  estimatedLines: number;
  setup: string[];
  commands: string[];
  /** What each command shows, by command, where the plan says so. */
  expectations: Record<string, string>;
};

export type Reuse = { path: string; line: number; text: string };

export type Risk = { text: string; mitigations: string[]; accepted: string[] };

export type Verification = { commands: string[]; expectations: Record<string, string>; manual: ManualStep[] };

export type Note = { heading: string; text: string };

export type ManualStep = { step: string; expect: string };

/** `message` does not repeat the line number. */
export type Problem = { line: number; severity: "error" | "warning"; message: string };

/** `plan` is null exactly when there is an error among the problems. */
export type ParsedPlan = { plan: Plan | null; problems: Problem[] };
