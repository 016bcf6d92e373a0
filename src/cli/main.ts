#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";

const WRONG_CALL = 2;

const { version }: { version: string } = createRequire(import.meta.url)("../../package.json");

/** A flag may be repeated, and each may hold several steps. */
const stepList = (value: string, earlier: string[] = []): string[] => [...earlier, ...value.trim().split(/[\s,]+/)];

async function exitWith(status: Promise<number>): Promise<void> {
  process.exitCode = await status;
}

const program = new Command("planfirst")
  .description("A GitHub App that agrees a plan with you before it writes code.")
  .version(version)
  .showHelpAfterError()
  .exitOverride();

// Each command is imported on use, so that `lint` does not wait for the server's dependencies to load.
program
  .command("serve")
  .description("receive GitHub's webhooks and work on labelled issues; set up through the environment or .env")
  .action(async () => exitWith((await import("./serve.ts")).serve()));

program
  .command("setup")
  .description("register the GitHub App, test the model and find a sandbox in your browser; write .env, then serve")
  .action(async () => exitWith((await import("./serve.ts")).serve("always")));

program
  .command("doctor")
  .description(
    "check this machine, the App and the model; exits 0 if nothing failed, 1 if something did, 2 on a wrong call",
  )
  .option("--repo <owner/name>", "also check a repository's settings file, branch rules and setup")
  .option("--timeout <seconds>", "how long GitHub, the model and the database may take to answer", "30")
  .option("--json", "print the findings as JSON")
  .action(async (options) => exitWith((await import("./doctor.ts")).doctor(options)));

program
  .command("link")
  .description("print a link that opens the server's pages as the operator; it is good for 15 minutes")
  .action(async () => exitWith((await import("./link.ts")).link()));

program
  .command("runs")
  .description("list runs, or show one with its history; exits 1 if the store or the run cannot be found")
  .argument("[run]", "as listed, such as owner/repo#12/1; or the number of an issue or pull request")
  .option("--transcript [job]", "print the transcript of the job with this number, or of all the run's jobs")
  .option("--json", "print JSON")
  .action(async (run, options) => exitWith((await import("./runs.ts")).runs(run, options)));

program
  .command("preflight")
  .description("try the setup and the tests that planfirst finds in this repository; needs no model and no GitHub")
  .option("--json", "print the result as JSON")
  .addHelpText(
    "after",
    "\nIt works on the last commit, in the sandbox. Exits 0 if all passes, 1 if not, 2 on a wrong call.",
  )
  .action(async (options) => exitWith((await import("./preflight.ts")).preflight(options)));

program
  .command("plan")
  .description(
    "write a plan for a request into the current repository, or revise one; needs a model key, and no GitHub",
  )
  .argument("<text>", "what you want changed, in quotes; with --revise, your feedback")
  .option("--revise <file>", "revise this plan instead of writing a new one")
  .option("--json", "print the result as JSON")
  .addHelpText(
    "after",
    `
Examples:
  export OPENAI_API_KEY=...    # and OPENAI_BASE_URL and PLANFIRST_MODEL for another provider
  planfirst plan "Limit logins to five a minute"
  planfirst plan --revise plans/limit-logins-to-five-a-minute.md "Count by account, not by address"

The planner reads the last commit, and writes only the plan file.
Exits 0 with a valid plan, 1 without one, 2 on a wrong call.`,
  )
  .action(async (text, options) => exitWith((await import("./plan.ts")).plan(text, options)));

program
  .command("implement")
  .description("carry out a plan in a sandbox, and commit each verified task to a new branch")
  .argument("<file>", "the plan, committed or not")
  .option("-y, --yes", "run the plan's commands, and ask nothing")
  .option("--retry <steps>", "try blocked steps again, such as T1,T3 or Verification", stepList)
  .option("--hint <text>", "with --retry, a hint for the model")
  .option("--skip <tasks>", "go on without these tasks and those that depend on them", stepList)
  .option("--reason <text>", "with --skip, the reason for the summary")
  .option("--accept <steps>", "accept changed tests, or with Verification a failure that the base has too", stepList)
  .option("--restart", "begin a new run, instead of going on with an unfinished one")
  .option("--json", "print the result as JSON")
  .addHelpText(
    "after",
    `
Examples:
  planfirst implement plans/limit-logins-to-five-a-minute.md
  planfirst implement plans/limit-logins-to-five-a-minute.md --yes --json
  planfirst implement plans/limit-logins-to-five-a-minute.md --retry T2 --hint "Use the existing clock"

Work starts from the last commit, or goes on where this plan's last run stopped.
Your work tree, index and current branch stay as they are.
Exits 0 when everything is verified, 1 when blocked or declined, 2 on a wrong call.`,
  )
  .action(async (file, options) => exitWith((await import("./implement.ts")).implement(file, options)));

program
  .command("lint")
  .description("check a plan file; exits 0 without errors, 1 with errors, 2 on a wrong call")
  .argument("<file>", "the plan, such as plans/12-rate-limit.md")
  .option("--json", "print the plan and its problems as JSON")
  .action(async (file, options) => exitWith((await import("./lint.ts")).lint(file, options)));

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error.exitCode === 0 ? 0 : WRONG_CALL;
}
