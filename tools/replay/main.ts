import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { stopSignal } from "../../src/cli/stop-signal.ts";
import { readSandboxSettings } from "../../src/config/sandbox-settings.ts";
import { variableNames } from "../../src/config/server-settings.ts";
import { problemsOf } from "../../src/config/variables.ts";
import { itemised } from "../../src/local/terminal.ts";
import { describeCommit, describeTotals, totalsOf } from "./report.ts";

function wholeNumber(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number.");
}

function folder(path: string): string {
  // npm runs a script from the project's root, wherever it was called.
  const found = resolve(process.env.INIT_CWD ?? "", path);
  if (existsSync(found)) return found;
  throw new InvalidArgumentError("There is no such folder.");
}

const program = new Command("npm run replay --")
  .description("Takes a repository's recent commits through the real jobs, as they are and with seeded bad variants.")
  .argument("<git dir>", "a local repository, bare or not", folder)
  .option("--commits <count>", "how many commits that change both code and tests", wholeNumber, 8)
  .option("--from <revision>", "the newest commit to look at", "HEAD")
  .option("--seed <number>", "chooses the bad variants", wholeNumber, 1)
  .option("--no-variants", "only the commits as they are")
  .option("--setup <command>", "in place of the repository's setup; may be repeated", (next, all = []) => [
    ...all,
    next,
  ])
  .option("--verify <command>", "a task's command, where {tests} stands for its test files; by default the suite")
  .option("--suite <command>", "the plan's own command; by default the one that planfirst finds")
  .option("--json", "print the report as JSON; add --silent to npm's own options")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse();
const options = program.opts();

const sandbox = readSandboxSettings(process.env, variableNames);
if (sandbox.kind === "invalid") program.error(itemised("The replay cannot start:", problemsOf(sandbox)));

// Loaded only now, so that a wrong call is answered at once.
const { replay } = await import("./replay.ts");
const commits = await replay(program.processedArgs[0], {
  ...options,
  sandbox: sandbox.settings,
  signal: stopSignal(),
  onCommit: (commit) => console.error(describeCommit(commit)),
}).catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
const totals = totalsOf(commits);
console.log(options.json ? JSON.stringify({ totals, commits }, null, 2) : `\n${describeTotals(totals)}`);
