import { existsSync, readdirSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { ENV_FILE, loadEnvFile } from "../../src/cli/env-file.ts";
import { stopSignal } from "../../src/cli/stop-signal.ts";
import { readModelSettings } from "../../src/config/model-settings.ts";
import { readSandboxSettings } from "../../src/config/sandbox-settings.ts";
import { variableNames } from "../../src/config/server-settings.ts";
import { problemsOf } from "../../src/config/variables.ts";
import { itemised } from "../../src/local/terminal.ts";
import { describeReport } from "./report.ts";
import { isNamed, tasks } from "./tasks.ts";

const taskList = itemised(
  "The tasks are:",
  tasks.map(({ id, request }) => `${id.padEnd(24)}${request.split("\n")[0]}`),
);

function unusedFolder(path: string): string {
  // npm runs a script from the project's root, wherever it was called.
  const folder = resolve(process.env.INIT_CWD ?? "", path);
  if (!existsSync(folder) || (statSync(folder).isDirectory() && readdirSync(folder).length === 0)) return folder;
  throw new InvalidArgumentError("It must be a new or an empty folder.");
}

const program = new Command("npm run eval --")
  .description("Has the configured model plan and implement sample tasks, and scores its work with hidden tests.")
  .argument("[task...]", "tasks such as shop/instalments, or samples such as shop; by default, all")
  .option("--keep <folder>", "keep each task's repository, with its plan and branch, and its logs", unusedFolder)
  .option("--json", "print the report as JSON; add --silent to npm's own options")
  .addHelpText("after", `\n${taskList}\n\nExits 0 whatever the score, 1 if it had to stop, 2 on a wrong call.`)
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse();
const { keep, json } = program.opts();

const names = program.args;
const unknown = names.filter((name) => !tasks.some((task) => isNamed(task, name)));
if (unknown.length > 0) program.error(`No task or sample is named ${unknown.join(" or ")}. ${taskList}`);
const chosen = tasks.filter((task) => names.length === 0 || names.some((name) => isNamed(task, name)));

loadEnvFile();
const model = readModelSettings(process.env);
const sandbox = readSandboxSettings(process.env, variableNames);
if (model.kind === "invalid" || sandbox.kind === "invalid") {
  const problems = itemised("The evaluation cannot start:", problemsOf(model, sandbox));
  program.error(
    `${problems}\nSettings come from the environment or from ${ENV_FILE}. OPENAI_BASE_URL and PLANFIRST_MODEL choose the provider and the model; see docs/models.md.`,
  );
}

const signal = stopSignal();

// Loaded only now, so that a wrong call is answered at once.
const { evaluate } = await import("./evaluate.ts");
const { planner, agent } = model.settings;
const implementer = agent ? `${agent.name} with ${agent.model}` : model.settings.implementer;
const outcome = await evaluate(chosen, { sandbox: sandbox.settings, keep, signal });
const report = { models: { planner, implementer }, ...outcome };
console.log(json ? JSON.stringify(report, null, 2) : describeReport(report));
if (keep && existsSync(keep)) console.error(`\nThe plans, branches and logs are in ${keep}.`);
process.exitCode = report.stopped === null ? 0 : 1;
