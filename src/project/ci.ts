import { posix } from "node:path";
import { shellWord } from "../text/shell-word.ts";
import { type CommandKind, commandsOf, kindOf } from "./command-kinds.ts";
import type { ProjectFiles } from "./files.ts";
import { type CiJob, type CiService, type CiStep, readJobs } from "./workflows.ts";

const MAX_JOBS = 4;

/** `command` runs from the root, and `folder` is where it does its work. */
export type CiCommand = { command: string; kind: CommandKind; folder: string; env: Record<string, string> };

export type CiAction = Extract<CiStep, { kind: "uses" }>;

/** How one job gets ready to test. `actions` are those of every row of its matrix. */
export type Preparation = {
  path: string;
  commands: CiCommand[];
  test: CiCommand | null;
  actions: CiAction[];
  services: CiService[];
};

/** The job that prepares Copilot's agent if there is one, and otherwise the likeliest test job for each folder. */
export function preparationsIn(files: ProjectFiles): Preparation[] {
  const jobs = readJobs(files);
  const forAgents = jobs.find(({ id }) => id === "copilot-setup-steps");
  if (forAgents) return [preparationOf(forAgents)];

  const testing = jobs
    .filter(({ onChanges }) => onChanges)
    .map((job) => ({ job, preparation: preparationOf(job) }))
    .filter(({ preparation }) => preparation.test !== null)
    .sort((a, b) => likeliness(b) - likeliness(a));
  const [first] = testing;
  return testing
    .filter((each) => each === first || (likeliness(each) >= 0 && !isSpecial(each.job)))
    .map(({ preparation }) => preparation)
    .filter(({ test }, index, all) => all.findIndex((other) => other.test?.folder === test?.folder) === index)
    .slice(0, MAX_JOBS);
}

const nameOf = ({ path }: CiJob): string => posix.parse(path).name.toLowerCase();

function isSpecial(job: CiJob): boolean {
  const special = /e2e|integration|browser|release|publish|deploy|bench|fuzz|nightly|miri|wasm|example|docs|lint/i;
  return special.test(`${nameOf(job)} ${job.id}`);
}

function likeliness({ job, preparation }: { job: CiJob; preparation: Preparation }): number {
  return (
    2 * Number(/^(?:ci|tests?|main|build|unit.?tests?)$/.test(nameOf(job))) +
    2 * Number(/^(?:unit.?)?tests?$/i.test(job.id)) +
    Number(/test|unit/i.test(job.id)) -
    4 * Number(isSpecial(job)) -
    3 * Number(usesAnotherJobsFiles(preparation.actions))
  );
}

function usesAnotherJobsFiles(actions: CiAction[]): boolean {
  return actions.some(({ action }) => action === "actions/download-artifact");
}

/** A command that only some rows of the matrix run is a variation that CI tries, and not something that tests need. */
function preparationOf({ path, services, variants }: CiJob): Preparation {
  const rows = variants.map((steps) => {
    const all = steps.flatMap(commandsIn);
    const end = all.findIndex(({ kind }) => kind === "test");
    return { before: end === -1 ? all : all.slice(0, end), test: all[end] ?? null };
  });
  const testing = rows.some(({ test }) => test) ? rows.filter(({ test }) => test) : rows;
  const actions = variants.flat().filter((step) => step.kind === "uses");
  const isCommon = ({ command }: CiCommand): boolean =>
    testing.every(({ before }) => before.some((other) => other.command === command));
  const commands = usesAnotherJobsFiles(actions) ? [] : (testing[0]?.before.filter(isCommon) ?? []);
  return { path, commands, test: testing[0]?.test ?? null, actions, services };
}

function commandsIn(step: CiStep): CiCommand[] {
  if (step.kind === "uses") return [];
  const env = Object.fromEntries(Object.entries(step.env).filter(([name]) => /^(?!PATH$|HOME$)[a-z_]\w*$/i.test(name)));
  const commands = commandsOf(step.script).map((line) => {
    const command = inFolder(step.folder, line);
    const moves = [...command.matchAll(/(?:^|&& )cd ["']?([^\s"']+)/g)].map(([, to = ""]) => to);
    const kind = kindOf(line.replace(/^(?:(?:cd|export|source|\.) .*? && |\w+=.*? && )+/, ""));
    return { command, kind, folder: posix.join(".", ...moves, ".").replace(/\/$/, ""), env };
  });
  // Where no command says that it tests, the step's name may.
  const isTestStep = /^(?:run(?:ning)? )?(?:the |all |unit )*tests?(?: suite)?(?: \(.*| with .*| on .*)?$/i.test(
    step.name,
  );
  const test =
    commands.find(({ kind }) => kind === "test") ??
    (isTestStep ? commands.findLast(({ kind }) => kind === "other") : null);
  // One that cannot run here still marks where setup ends.
  return commands.flatMap((each): CiCommand[] =>
    each === test ? [{ ...each, kind: "test" }] : step.usable ? [each] : [],
  );
}

export function inFolder(folder: string, command: string): string {
  const path = folder.replace(/\/$/, "");
  return path === "." ? command : `cd ${shellWord(path)} && ${command}`;
}
