/** A repository's `.github/planfirst.yml`, with defaults filled in. */
export type Settings = {
  label: string;
  /** Relative to the root, without a trailing slash. */
  planDir: string;
  keepPlan: boolean;
  approvals: number;
  suggest: boolean;
  requiredCheck: boolean;
  instructions: string | null;
  protectedPaths: string[];
  verify: string[];
  /** Null means: detect it from lock files. */
  setup: string[] | null;
  services: string[];
  env: Record<string, string>;
  image: string | null;
  limits: { tokens: number | null; minutes: number | null };
};

export const settingsPath = ".github/planfirst.yml";

export type SettingsProblem = { line: number; message: string };

/** Where there are problems, `settings` holds the valid part of the file and defaults for the rest. */
export type SettingsFile = { settings: Settings; problems: SettingsProblem[] };
