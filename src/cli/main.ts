#!/usr/bin/env node
import { Command, CommanderError } from "commander";

const WRONG_CALL = 2;

const program = new Command("planfirst")
  .description("A GitHub App that agrees a plan with you before it writes code.")
  .showHelpAfterError()
  .exitOverride();

// Each command is imported on use, so that `lint` does not wait for the server's dependencies to load.
program
  .command("serve")
  .description("receive GitHub's webhooks and work on labelled issues; set up through the environment or .env")
  .action(async () => {
    const { serve } = await import("./serve.ts");
    process.exitCode = await serve();
  });

program
  .command("lint")
  .description("check a plan file; exits 0 without errors, 1 with errors, 2 on a wrong call")
  .argument("<file>", "the plan, such as plans/12-rate-limit.md")
  .option("--json", "print the plan and its problems as JSON")
  .action(async (file: string, options: { json?: boolean }) => {
    const { lint } = await import("./lint.ts");
    process.exitCode = await lint(file, options);
  });

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error.exitCode === 0 ? 0 : WRONG_CALL;
}
