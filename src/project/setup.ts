import { posix } from "node:path";
import type { Settings } from "../config/settings.ts";
import { callsIn } from "../plan/shell/parse.ts";
import { listed } from "../text/wording.ts";
import { type CiAction, type CiCommand, inFolder, type Preparation, preparationsIn } from "./ci.ts";
import { kindOf, spelled } from "./command-kinds.ts";
import { ecosystems } from "./ecosystems/all.ts";
import type { Recipe } from "./ecosystems/ecosystem.ts";
import { getPythonTool } from "./ecosystems/python.ts";
import { folderAt, type ProjectFiles } from "./files.ts";
import { type Sharing, sharingOf } from "./install-inputs.ts";
import { manifestsIn, type Project, projectFor, projectsIn } from "./projects.ts";
import { type NeededService, neededService, toolsForServices } from "./services.ts";
import { requestFor, type ToolRequest, versionFiles } from "./tools.ts";
import { isCiFile } from "./workflows.ts";

/** A command with a network. If one that `mayFail` does, people are told, and the tests show whether it matters. */
export type SetupStep = { command: string; mayFail?: boolean; env?: Record<string, string> };

/** How a checkout gets ready for its tests. */
export type Setup = {
  /** Where it was learnt: a path, several, or `setup` for the setting. Empty if nothing was found. */
  source: string;
  tools: ToolRequest[];
  /** Shared between commits while `inputs` are identical. */
  install: SetupStep[];
  inputs: Sharing["inputs"];
  /** Run in every checkout, after the install. */
  build: SetupStep[];
  /** For every command. The repository's `env` wins. */
  env: Record<string, string>;
  /** The usual command for each project's tests. */
  tests: string[];
  /** CI's commands that need root, a container engine or an account. */
  leftOut: string[];
  services: NeededService[];
  wantsHistory: boolean;
};

const MAX_FILES_READ = 400;

const alsoRead = ["setup.cfg", "tox.ini", ".yarnrc.yml", "pnpm-lock.yaml", "pnpm-workspace.yaml", ...versionFiles];

function isRead(path: string): boolean {
  return alsoRead.includes(posix.basename(path)) || /requirements.*\.txt$/.test(path) || manifestsIn([path]).length > 0;
}

/** The files whose text `learnSetup` needs, the outermost first. */
export function filesToRead(paths: readonly string[]): string[] {
  return paths
    .filter((path) => isCiFile(path) || isRead(path))
    .sort((a, b) => Number(isCiFile(b)) - Number(isCiFile(a)) || a.split("/").length - b.split("/").length)
    .slice(0, MAX_FILES_READ);
}

type Step = SetupStep & { installs: boolean };

/** From the `setup` setting if there is one, else from the repository's CI, and for the rest from its manifests. */
export function learnSetup(files: ProjectFiles, settings: Pick<Settings, "setup" | "services">): Setup {
  const jobs = preparationsIn(files);
  const actions = jobs.flatMap((job) => job.actions);
  const projects = projectsFor(files, jobs).map((project) => ({
    ...project,
    recipe: project.ecosystem.recipe(folderAt(files, project.folder), (manager) => pinnedIn(actions, manager)),
  }));
  const fromCi = jobs.flatMap(({ commands }) => commands);
  const learnt = [...submodules(files), ...learntSteps(projects, fromCi)];
  const steps = settings.setup ? [...submodules(files), ...settings.setup.map(given)] : learnt;

  const shared = steps.findLastIndex(({ installs }) => installs) + 1 || (settings.setup ? steps.length : 0);
  const install = steps.slice(0, shared);
  const commands = install.map(({ command }) => command);
  const folders = projects.map(({ folder }) => folder);
  const { inputs, discard, rebuild }: Sharing = install.every(({ installs }) => installs)
    ? sharingOf(files, folders, commands)
    : { inputs: "all", discard: [], rebuild: [] };
  const manifests = projects.flatMap(({ folder, ecosystem }) =>
    files.paths.filter((path) => posix.dirname(path) === folder && ecosystem.manifest.test(posix.basename(path))),
  );
  const sources = [...new Set(jobs.length > 0 ? jobs.map(({ path }) => path) : manifests)];
  const usualTests = projects.flatMap(({ folder, recipe }) => (recipe.test ? inFolder(folder, recipe.test) : []));
  return {
    source: settings.setup ? "setup" : listed(sources),
    tools: toolsFor(files, projects, actions, [...toolsForServices(settings.services), ...makeIfUsed(files)]),
    install: [...install, ...discard.map(given)],
    inputs,
    build: [...rebuild.map(given), ...steps.slice(shared)],
    env: settings.setup ? {} : Object.assign({}, ...projects.map(({ recipe }) => recipe.env)),
    tests: usualTests.length > 0 ? usualTests : jobs.flatMap(({ test }) => test?.command ?? []),
    leftOut: settings.setup ? [] : fromCi.filter(({ kind }) => kind === "outside").map(({ command }) => command),
    services: settings.services.length > 0 ? [] : jobs.flatMap(({ services }) => services.map(neededService)),
    wantsHistory: asksForHistory(files, actions),
  };
}

const callsOf = (command: string): string[] => callsIn(command).map(spelled);

/** The projects whose programs CI's test jobs use. Where that cannot be told, all of them. */
function projectsFor({ paths, texts }: ProjectFiles, jobs: Preparation[]): Project[] {
  const manifests = Object.keys(texts).concat(paths.filter((path) => /lock|\.sum$/.test(posix.basename(path))));
  const used = jobs.flatMap(({ commands, test, actions }) =>
    ecosystems.flatMap((ecosystem) => {
      const uses = ({ command }: CiCommand): boolean =>
        callsIn(command).some(({ program }) => ecosystem.program.test(program));
      const folders = [...commands, ...(test ? [test] : [])].filter(uses).map(({ folder }) => folder);
      const isSetUp = actions.some(({ action }) => action.includes(`setup-${ecosystem.tool}`));
      const places = folders.length === 0 && isSetUp ? [test?.folder ?? "."] : folders;
      return places.flatMap((folder) => projectFor(folder, ecosystem, manifests) ?? []);
    }),
  );
  const distinct = used.filter(
    (a, index) => used.findIndex((b) => a.folder === b.folder && a.ecosystem === b.ecosystem) === index,
  );
  return distinct.length > 0 ? distinct : projectsIn(paths);
}

type WithRecipe = Project & { recipe: Recipe };

/** CI's own commands, after the usual install of each project that they do not install in full. */
function learntSteps(projects: WithRecipe[], fromCi: CiCommand[]): Step[] {
  const kept = fromCi
    .filter(({ kind }) => kind === "install" || kind === "configure" || kind === "other")
    .map((each) => ({ ...each, command: intoEnvironment(each.command) }));
  const isInstalled = ({ folder, ecosystem }: Project): boolean =>
    kept.some((each) => each.folder === folder && callsOf(each.command).some((call) => ecosystem.installs?.test(call)));
  const pythonTools = projects.some(({ ecosystem }) => ecosystem.tool === "python") ? ["uv", "poetry", "pipenv"] : [];
  const managers = [
    ...projects.flatMap(({ recipe }) => recipe.getManager ?? []),
    ...pythonTools
      .filter((name) => kept.some(({ command }) => callsIn(command).some(({ program }) => program === name)))
      .map(getPythonTool),
  ];
  const usual = projects
    .filter((project) => !isInstalled(project))
    .flatMap(({ folder, recipe }) => [
      ...recipe.install.map((command) => ({ command: inFolder(folder, command), installs: true })),
      ...(recipe.extras ?? []).map((command) => ({
        command: inFolder(folder, command),
        installs: true,
        mayFail: true,
      })),
    ]);
  const steps: Step[] = [
    ...managers.map((command) => ({ command, installs: true })),
    ...usual,
    ...kept.map(({ command, kind, env, folder }) => {
      const isNeeded = projects.some(
        (each) => each.folder === folder && callsOf(command).some((call) => each.ecosystem.installs?.test(call)),
      );
      return { command, env, installs: kind !== "other", mayFail: !isNeeded };
    }),
  ];
  return steps.filter(({ command }, index) => steps.findIndex((other) => other.command === command) === index);
}

/** Python packages go into `.venv`, and the project itself as a link, so that tests see the model's edits. */
function intoEnvironment(command: string): string {
  if (!/\bpip3? install\b/.test(command)) return command;
  return command.replace(/ --(?:user|system)\b/g, "").replace(/(?<! -e| --editable) (["']?\.(?:[["'\s]|$))/, " -e $1");
}

function given(command: string): Step {
  return { command, installs: ["install", "configure"].includes(kindOf(command)) };
}

/** Through setup's proxy and with no token, so a repository cannot aim the server's own git anywhere. */
function submodules({ paths }: ProjectFiles): Step[] {
  const overHttps = "-c url.https://github.com/.insteadOf=git@github.com:";
  const command = `git ${overHttps} submodule update --init --recursive --depth 1`;
  return paths.includes(".gitmodules") ? [{ command, installs: true, mayFail: true }] : [];
}

function pinnedIn(actions: CiAction[], manager: string): string | undefined {
  const { inputs } = actions.find(({ action }) => action.includes(manager)) ?? {};
  return /^\d[\w.]*$/.exec(inputs?.version ?? inputs?.[`${manager}-version`] ?? "")?.[0];
}

function makeIfUsed({ paths }: ProjectFiles): string[] {
  return paths.includes("Makefile") ? ["make"] : [];
}

function toolsFor(files: ProjectFiles, projects: WithRecipe[], actions: CiAction[], others: string[]): ToolRequest[] {
  const names = projects.flatMap(({ ecosystem, recipe }) => [ecosystem.tool, ...Object.keys(recipe.tools ?? {})]);
  const requests = [...new Set([...names, ...others])].map((name) => {
    const own = projects.filter(({ ecosystem }) => ecosystem.tool === name).map(({ folder }) => folder);
    const folders = [...new Set([...own, "."])].map((folder) => folderAt(files, folder));
    const ranges = projects.flatMap(({ recipe }) => recipe.tools?.[name] ?? []);
    return requestFor(name, folders, actions, ranges);
  });
  // The app runs on Node, so a project that takes any version need not look for one.
  return requests.filter(({ name, ranges }) => name !== "node" || ranges.length > 0);
}

function asksForHistory({ texts }: ProjectFiles, actions: CiAction[]): boolean {
  const versionFromTags = /setuptools.scm|hatch-vcs|versioneer|dynamic-versioning|MinVer|GitVersion|axion-release/;
  return (
    actions.some(({ inputs }) => inputs["fetch-depth"] === "0" || inputs["fetch-tags"] === "true") ||
    Object.values(texts).some((text) => versionFromTags.test(text))
  );
}

/** Whether what setup leaves may depend on the source files. */
export function buildsSources({ build, inputs }: Setup): boolean {
  return build.length > 0 || inputs === "all";
}
