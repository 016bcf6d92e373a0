import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { wordsIn } from "../plan/shell/parse.ts";

/**
 * A part of a manifest that bears on the tests or the Verify commands. Adding a `script` is harmless, because nothing
 * ran it before. Adding a `setting` changes how the existing ones run.
 */
export type ManifestPart = { kind: "script" | "setting"; name: string; value: unknown };

/** A reader throws on text that is not in its format. */
const readers: [name: RegExp, read: (text: string, commands: string[]) => ManifestPart[]][] = [
  [/^package\.json$/, packageJsonParts],
  [/^(?:\.npmrc|\.yarnrc(?:\.yml)?|pnpm-workspace\.yaml)$/, packageManagerParts],
  [/^vite\.config\.\w+$/, viteParts],
  [/^pyproject\.toml$/, pyprojectParts],
  [/^setup\.cfg$/, setupCfgParts],
  [/^Cargo\.toml$/, cargoParts],
  [/^pom\.xml$/, pomParts],
  [/^build\.gradle(?:\.kts)?$/, gradleParts],
  [/^(?:[Mm]akefile|GNUmakefile|.+\.mk)$/, makefileParts],
];

/** None for a file that is no manifest, and null for a manifest that cannot be read. */
export function partsOf(path: string, text: string | null, commands: string[]): ManifestPart[] | null {
  const read = readers.find(([name]) => name.test(posix.basename(path)))?.[1];
  if (read === undefined) return [];
  try {
    return text === null ? null : read(text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n"), commands);
  } catch {
    return null;
  }
}

function script(name: string, value: unknown): ManifestPart {
  return { kind: "script", name, value };
}

/** Leaves out the settings that the manifest does not have. */
function settings(values: Record<string, unknown>): ManifestPart[] {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0))
    .map(([name, value]) => ({ kind: "setting", name, value }));
}

/** The scripts among `all` that are `called` or named as tests, and those that they lead to. */
function usedScripts(all: string[], called: string[], next: (name: string) => string[]): string[] {
  const used = new Set(all.filter((name) => called.includes(name) || /^(?:tests?|e2e|coverage)(?:$|[:_-])/.test(name)));
  for (const name of used) for (const other of next(name)) if (all.includes(other)) used.add(other);
  return [...used];
}

const packageJson = z.looseObject({ scripts: z.record(z.string(), z.string()).default({}) });
const runnerKeys = ["jest", "vitest", "mocha", "ava", "tap", "c8", "nyc"];
const installHooks = ["preinstall", "install", "postinstall", "prepare"];
/** What `npm init` writes. It tests nothing, so nothing can be weaker. */
const placeholder = /^echo \W*Error: no test specified\W* && exit 1$/;

function packageJsonParts(text: string, commands: string[]): ManifestPart[] {
  const manifest = packageJson.parse(JSON.parse(text));
  const { scripts } = manifest;
  const names = Object.keys(scripts);
  const named = (command: string): string[] => wordsIn(command).flatMap((word) => scriptsNamedBy(word, names));
  const withHooks = (name: string): string[] => [name, `pre${name}`, `post${name}`];
  const leadsTo = (name: string): string[] => [...withHooks(name), ...named(scripts[name] ?? "")];
  const used = usedScripts(names, commands.flatMap(named), leadsTo);
  const isHook = (name: string): boolean =>
    installHooks.includes(name) || used.some((other) => other !== name && withHooks(other).includes(name));
  const parts = Object.entries(scripts).flatMap(([name, value]) => {
    if (placeholder.test(value)) return [];
    if (isHook(name)) return settings({ [`scripts.${name}`]: value });
    return used.includes(name) ? [script(`scripts.${name}`, value)] : [];
  });
  return [...parts, ...settings(Object.fromEntries(runnerKeys.map((key) => [key, manifest[key]])))];
}

/** Script runners also take `npm:lint` and `test:*`. */
function scriptsNamedBy(word: string, names: string[]): string[] {
  const wanted = word.replace(/^npm:/, "");
  const prefix = /^(.+:)\*+$/.exec(wanted)?.[1];
  return names.filter((name) => name === wanted || (prefix !== undefined && name.startsWith(prefix)));
}

/** The keys of .npmrc, .yarnrc and pnpm-workspace.yaml that change how a script runs. */
function packageManagerParts(text: string): ManifestPart[] {
  const lines = text.matchAll(
    /^[ \t"']*(script[-_]?shell|node[-_]?options|ignore[-_]?scripts|if[-_]?present|workspaces?|yarn-?path)\b(.*)/gim,
  );
  return settings(Object.fromEntries([...lines].map(([, key, value]) => [key, value?.replace(/\s/g, "")])));
}

function viteParts(text: string): ManifestPart[] {
  return settings({ test: blocksAt(text, /\btest["']?\s*:\s*\{/g).map((block) => block.text.replace(/[\s"',]/g, "")) });
}

const runners = ["pytest", "coverage", "tox", "nosetests"];
const checkers = ["mypy", "pyright", "ruff", "flake8", "pylint"];
const taskTables = ["tool.poe.tasks", "tool.pdm.scripts", "tool.taskipy.tasks", "tool.hatch.envs.default.scripts"];

function pyprojectParts(text: string, commands: string[]): ManifestPart[] {
  const toml = parseToml(text);
  const keys = [...toolsFor(commands).map((tool) => `tool.${tool}`), "project.entry-points.pytest11"];
  const tasks = taskTables.flatMap((table) =>
    Object.entries(valueAt(toml, table) ?? {})
      .filter(([name]) => isNamed(name, commands))
      .map(([name, value]) => script(`${table}.${name}`, value)),
  );
  return [...settings(Object.fromEntries(keys.map((key) => [key, valueAt(toml, key)]))), ...tasks];
}

function setupCfgParts(text: string, commands: string[]): ManifestPart[] {
  const tools = toolsFor(commands);
  return text.split(/^(?=\[)/m).flatMap((section) => {
    const name = /^\[(.+)\]/.exec(section)?.[1] ?? "";
    if (!name.split(/[:.-]/).some((word) => tools.includes(word))) return [];
    return settings({ [name]: section.replace(/^[ \t]*[#;].*/gm, "").replace(/\s/g, "") });
  });
}

function toolsFor(commands: string[]): string[] {
  return [...runners, ...checkers.filter((tool) => isNamed(tool, commands) || isNamed("lint", commands))];
}

function isNamed(name: string, commands: string[]): boolean {
  return commands.some((command) => command.split(/[^\w-]/).includes(name));
}

const cargoKeys = Object.entries({
  package: ["autotests"],
  lib: ["test", "doctest", "harness"],
  bin: ["test", "harness"],
  test: ["test", "harness", "required-features"],
  "profile.test": ["debug-assertions", "overflow-checks"],
  workspace: ["default-members", "exclude"],
}).flatMap(([table, keys]) => keys.map((key) => `${table}.${key}`));

function cargoParts(text: string): ManifestPart[] {
  const toml = parseToml(text);
  // One part for each entry, so that a new crate or test target is harmless and a lost one is not.
  const entries = ["workspace.members", "test.name", "test.path"].flatMap((key) =>
    [valueAt(toml, key) ?? []].flat().map((value) => script(`${key}: ${value}`, value)),
  );
  return [...settings(Object.fromEntries(cargoKeys.map((key) => [key, valueAt(toml, key)]))), ...entries];
}

/** Follows a dotted key. Through an array of tables it gives the values that those tables have. */
function valueAt(table: unknown, dottedKey: string): unknown {
  const step = (value: unknown, key: string): unknown => {
    if (Array.isArray(value)) return value.flatMap((item) => step(item, key) ?? []);
    return typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined;
  };
  return dottedKey.split(".").reduce(step, table);
}

const pluginElement = /<plugin>.*?(?:<\/plugin>|$)/g;
const testProperty =
  /<(skipTests|skipITs|test|groups|excludedGroups|testSourceDirectory|(?:maven\.test|surefire|failsafe)\.(?![\w.]*version)[\w.]+)>([^<]*)/g;

function pomParts(text: string): ManifestPart[] {
  const pom = text
    .replace(/<!--[\s\S]*?-->/g, "")
    .replace(/\s/g, "")
    .replace(/<([\w.-]+)\/>/g, "<$1></$1>");
  const plugins = pom.match(pluginElement) ?? [];
  const configurationOf = (name: string): string[] =>
    plugins
      .filter((plugin) => plugin.includes(`>${name}<`))
      .flatMap((plugin) => plugin.match(/<(configuration|executions)>.*?<\/\1>/g) ?? []);
  const outsidePlugins = pom.replace(pluginElement, "");
  return [
    ...settings({
      "maven-surefire-plugin": configurationOf("maven-surefire-plugin"),
      "maven-failsafe-plugin": configurationOf("maven-failsafe-plugin"),
      ...Object.fromEntries([...outsidePlugins.matchAll(testProperty)].map(([, name, value]) => [name, value])),
    }),
    ...[...pom.matchAll(/<module>([^<]*)/g)].map(([, value]) => script(`module ${value}`, value)),
  ];
}

/** The start of a block or statement about the test task, in Groovy or Kotlin. */
const testTask = String.raw`(?<![\w.])(?:(?:tasks\.)?test(?=\s*[{.])|(?:tasks\.)?(?:withType|named|getByName)\s*[(<]\s*["']?[Tt]est\b|tasks\[["']test\b|gradle\.startParameter\b)`;
const testBlock = new RegExp(String.raw`${testTask}[^{\n]{0,200}\{`, "g");
const testStatement = new RegExp(String.raw`${testTask}[^{\n]{0,200}$`, "gm");

function gradleParts(text: string): ManifestPart[] {
  const code = text.replace(/^[ \t]*\/\/.*/gm, "");
  const statements = [...blocksAt(code, testBlock).map((block) => block.text), ...(code.match(testStatement) ?? [])];
  return settings({ test: statements.map((statement) => statement.replace(/\s/g, "")) });
}

const affectEveryRule = ["SHELL", ".SHELLFLAGS", "MAKEFLAGS", ".IGNORE", ".ONESHELL", ".DEFAULT_GOAL"];

/** A variable's assignments, or a target's prerequisites and recipes. */
type MakeEntry = { assignments: string[]; prerequisites: string[]; recipe: string[] };

/** The targets that the commands or the tests use, with their prerequisites and variables. */
function makefileParts(text: string, commands: string[]): ManifestPart[] {
  const entries = entriesIn(text);
  const names = [...entries.keys()];
  const calls = commands.flatMap((command) => command.match(/\bmake\b[^;&|]*/g) ?? []).map(wordsIn);
  const defaultTarget = names.find((name) => !name.startsWith(".") && entries.get(name)?.assignments.length === 0);
  const called = calls.flatMap(([, ...words]) => {
    const targets = words.filter((word) => entries.has(word));
    return targets.length > 0 ? targets : (defaultTarget ?? []);
  });
  const used = usedScripts(names, called, (name) => namesIn(entryFor(name, entries)));
  // Each prerequisite is a part of its own, so that a new one is harmless and a lost one is not.
  const parts = used.flatMap((name) => {
    const { assignments, prerequisites, recipe } = entryFor(name, entries);
    return [script(name, [assignments, recipe]), ...prerequisites.map((value) => script(`${name}: ${value}`, value))];
  });
  return [...parts, ...settings(Object.fromEntries(affectEveryRule.map((name) => [name, entries.get(name)])))];
}

function namesIn({ assignments, prerequisites, recipe }: MakeEntry): string[] {
  const variables = [...assignments, ...prerequisites, ...recipe].join(" ").match(/(?<=\$[({])[\w.-]+/g) ?? [];
  return [...prerequisites, ...variables, ...recipe.filter((line) => /\bmake\b/i.test(line)).flatMap(wordsIn)];
}

/** Adds an empty entry for a name that has none. */
function entryFor(name: string, entries: Map<string, MakeEntry>): MakeEntry {
  const entry = entries.get(name) ?? { assignments: [], prerequisites: [], recipe: [] };
  entries.set(name, entry);
  return entry;
}

function entriesIn(text: string): Map<string, MakeEntry> {
  const entries = new Map<string, MakeEntry>();
  let targets: MakeEntry[] = [];
  for (const line of text.replace(/\\\n\s*/g, " ").split("\n")) {
    const statement = line.replace(/(?:^|\s)#.*/, "").trim();
    const assignment = /^(?:(?:export|override)\s+)*([\w.-]+)\s*([:+?!]*=)\s*(.*)/.exec(statement);
    const rule = /^([^:=]+)::?([^;]*)(?:;(.*))?/.exec(statement);
    if (line.startsWith("\t")) {
      if (!/^\s*(?:#|$)/.test(line)) for (const target of targets) target.recipe.push(line.trim());
    } else if (assignment) {
      entryFor(assignment[1] ?? "", entries).assignments.push(`${assignment[2]}${assignment[3]}`);
    } else if (rule) {
      targets = (rule[1]?.match(/\S+/g) ?? []).map((name) => entryFor(name, entries));
      for (const target of targets) {
        target.prerequisites.push(...(rule[2]?.match(/\S+/g) ?? []));
        if (rule[3]) target.recipe.push(rule[3].trim());
      }
    }
  }
  return entries;
}

/** Each block that begins at a match of `opening`, without those inside another. */
function blocksAt(code: string, opening: RegExp): { start: number; text: string }[] {
  let end = 0;
  return [...code.matchAll(opening)].flatMap(({ index: start }) => {
    if (start < end) return [];
    end = endOfBlock(code, start);
    return [{ start, text: code.slice(start, end) }];
  });
}

/** After the brace that closes the first block from `start`, or after a semicolon before any block. */
function endOfBlock(code: string, start: number): number {
  let depth = 0;
  for (const { 0: token, index } of code.slice(start).matchAll(/[{};]/g)) {
    if (token === "{") depth++;
    if (token === "}") depth--;
    if (depth <= 0) return start + index + 1;
  }
  return code.length;
}
