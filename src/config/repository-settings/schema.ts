import { z } from "zod";
import { canFail } from "../../plan/shell/can-fail.ts";
import { imageName } from "../sandbox-settings.ts";

// Each message follows the name of its setting. Every single value has its own schema, so that it is judged on its line.

const text = z.string();

function count(max: number): z.ZodInt {
  const message = `must be a whole number from 1 to ${max.toLocaleString("en")}.`;
  return z.int(message).min(1).max(max);
}

/** The JSON schema for editors also allows one string in place of the list. */
const listOf = (item: z.ZodString): z.ZodArray<z.ZodString> => z.array(item).meta({ type: ["array", "string"] });

const label = text
  .regex(/^.*$/, "must be on one line.")
  .max(50, "can have at most 50 characters, which is GitHub's limit for a label.");

const planDir = text
  .overwrite((path) =>
    path
      .replaceAll("\\", "/")
      .replace(/(?<=^|\/)(?:\.?\/)+/g, (dots, offset) => (offset === 0 && dots.startsWith("/") ? "/" : ""))
      .replace(/(?<=.)\/\.?$/, ""),
  )
  .refine((path) => !/^(?:[/~]|[a-z]:)|(?:^|\/)\.\.(?:\/|$)/i.test(path), {
    error: "must be a folder inside the repository, relative to its root, such as `docs/plans`.",
  })
  .refine((path) => path !== "" && path !== ".", "must be a folder, not the root of the repository.")
  .regex(/^[\w ./+@-]*$/, "can hold only ASCII letters, digits, spaces and `_ . / + @ -`.")
  .refine((path) => !/(?:^|\/)\.git(?:\/|$)|^\.github\/workflows(?:\/|$)/i.test(path), {
    error: "cannot be under `.git` or `.github/workflows`, where the app does not write.",
  })
  .max(200, "can have at most 200 characters.");

const branchPrefix = text
  .overwrite((prefix) => prefix.replace(/\/+$/, ""))
  .regex(
    /^(?!refs\/)\w[\w-]*(?:\/\w[\w-]*)*$/,
    "can hold only ASCII letters, digits, `_`, `-` and `/`, as in `feature/bot`.",
  )
  .max(100, "can have at most 100 characters.");

const handle = text.overwrite((name) => name.replace(/^@/, "").toLowerCase());

const approver = handle.regex(
  /^[\w-]+(?:\/[\w.-]+)?$/,
  "needs a login, a team as `org/team`, or `codeowners`, each on its own line after `- `.",
);

const bot = handle
  .overwrite((name) => name.replace(/\[bot\]$/, "").replace(/^copilot$/, "copilot-pull-request-reviewer"))
  .regex(/^[\w-]+$/, "needs a bot's login, such as `coderabbitai`, each on its own line after `- `.");

const glob = text
  .regex(/^.*$/, "needs a list, with one glob on each line after `- `.")
  .max(1000, "has a glob of more than 1,000 characters.")
  .refine((pattern) => !pattern.startsWith("!"), "cannot make exceptions with `!`. List only what is protected.")
  .refine((pattern) => !pattern.includes("\\"), "separates folders with `/`, not with a backslash.")
  .refine((pattern) => !/(?:^|\/)\.\.(?:\/|$)/.test(pattern), "cannot reach outside the repository with `..`.")
  .refine((pattern) => !/,\s/.test(pattern), "has several globs in one item. Put each on its own line after `- `.");

const command = text.refine((line) => !/^-(?:\S|$)/.test(line), {
  error: "has a command that starts with `-`. Put a space after a list's dash, and quotes around `[ … ]`.",
});

const verifyCommand = command
  .refine((line) => !/(?<!\\|&&|\|)\n/.test(line), {
    error: "has a command of several lines, of which only the last could fail it. Put each on its own line after `- `.",
  })
  .refine(canFail, "has a command that cannot fail, so it proves nothing. Use one that can.");

// `__proto__` would be lost on its way into an object.
const variableName = text.regex(/^(?!__proto__$)[A-Za-z_]\w*$/, {
  error: "is not a variable name. Use letters, digits and `_`, a letter first.",
});

export const settingsSchema = z
  .strictObject({
    label: label
      .default("plan first")
      .describe("The label that starts a run. It matches in any letter case, with hyphens or spaces."),
    planDir: planDir.default("plans").describe("The folder for plan files, relative to the repository's root."),
    keepPlan: z
      .boolean()
      .default(true)
      .describe("Whether the plan file stays in the PR. If false, it is removed before the last verification."),
    approvals: count(10).default(1).describe("How many maintainers must approve a plan."),
    approvers: listOf(approver)
      .optional()
      .describe(
        "Whose approval of a plan counts: logins, teams as org/team, and codeowners. By default any maintainer's.",
      ),
    selfApproval: z
      .boolean()
      .optional()
      .describe("Whether the approval of whoever started the run counts. By default it does."),
    followUps: z
      .enum(["all", "addressed"], "must be `all` or `addressed`.")
      .optional()
      .describe(
        "Which review comments on the code start a follow-up: all, the default, or those that address the app.",
      ),
    trustedBots: listOf(bot).optional().describe("Review bots whose threads on the code get one follow-up."),
    repairCi: z
      .boolean()
      .optional()
      .describe("Whether a failure of the repository's own CI is repaired, which is the default, or only reported."),
    suggest: z.boolean().default(false).describe("Propose the label on new issues where a plan would help."),
    requiredCheck: z
      .boolean()
      .default(false)
      .describe("Give other PRs and merge groups a passing planfirst check, so that the check can be required."),
    review: z
      .boolean()
      .default(true)
      .describe("Whether a second model reviews the finished work, and has the defects that it proves repaired."),
    branchPrefix: branchPrefix
      .optional()
      .describe("What the name of a plan's branch starts with. By default planfirst."),
    commitStyle: z
      .enum(["plain", "conventional"], "must be `plain` or `conventional`.")
      .optional()
      .describe("How commit subjects and the title are written. Left out, it is learnt from the repository."),
    instructions: text.optional().describe("Text for the planner and the implementer."),
    protectedPaths: listOf(glob).default([]).describe("Globs of files that a task may change only if it lists them."),
    verify: listOf(verifyCommand).default([]).describe("Commands that are added to every plan's verification."),
    setup: listOf(command)
      .optional()
      .describe("Commands that install dependencies, with a network. Left out, they are learnt from CI and manifests."),
    services: listOf(command)
      .default([])
      .describe("Commands that run beside the agent's and Verify commands, such as a database."),
    env: z
      .record(variableName, z.string().meta({ type: ["string", "number", "boolean"] }))
      .default({})
      .describe("Environment variables for all commands. They are not secret."),
    image: text
      .regex(imageName, "must be an image's name, such as `python:3.13`.")
      .optional()
      .describe("The image in which a container sandbox runs commands. It needs bash and git."),
    limits: z
      .strictObject({
        tokens: count(1_000_000_000_000).optional().describe("Model tokens for one run."),
        dollars: z
          .number({ error: "must be a number of dollars above 0, such as 5 or 2.50." })
          .positive()
          .optional()
          .describe("Estimated cost of one run, in US dollars."),
        minutes: count(10_080).optional().describe("Minutes for one conversation with the model, and for one command."),
      })
      .default({})
      .describe("Limits for this repository. The operator's limits apply where they are lower."),
  })
  .meta({ title: "planfirst repository settings", description: "The file .github/planfirst.yml." });
