import { z } from "zod";

/**
 * A repository's `.github/planfirst.yml`, with defaults filled in. Stored jobs are read with this schema, so it checks
 * types alone: a stricter rule for the file must not make them unreadable.
 */
export type Settings = z.infer<typeof filledSettingsSchema>;
export const filledSettingsSchema = z.object({
  label: z.string(),
  /** Relative to the root, without a trailing slash. */
  planDir: z.string(),
  keepPlan: z.boolean(),
  approvals: z.number(),
  suggest: z.boolean(),
  requiredCheck: z.boolean(),
  /** Missing in a job that an earlier release stored. */
  review: z.boolean().optional(),
  branchPrefix: z.string().optional(),
  /** Left out, it is learnt from the repository. */
  commitStyle: z.enum(["plain", "conventional"]).optional(),
  followUps: z.enum(["all", "addressed"]).optional(),
  trustedBots: z.string().array().optional(),
  repairCi: z.boolean().optional(),
  /** In lower case: logins, teams as `org/slug`, and `codeowners`. Without any, every maintainer may approve. */
  approvers: z.string().array().optional(),
  selfApproval: z.boolean().optional(),
  instructions: z.string().nullable(),
  protectedPaths: z.string().array(),
  verify: z.string().array(),
  /** Null means: learn it from the repository. */
  setup: z.string().array().nullable(),
  services: z.string().array(),
  env: z.record(z.string(), z.string()),
  image: z.string().nullable(),
  limits: z.object({ tokens: z.number().nullable(), minutes: z.number().nullable(), dollars: z.number().optional() }),
});

export function branchPrefixOf({ branchPrefix = "planfirst" }: Settings): string {
  return branchPrefix;
}

export const settingsPath = ".github/planfirst.yml";

export type SettingsProblem = { line: number; message: string };

/** Where there are problems, `settings` holds the valid part of the file and defaults for the rest. */
export type SettingsFile = { settings: Settings; problems: SettingsProblem[] };
