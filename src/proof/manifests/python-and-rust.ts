import { parse } from "smol-toml";
import { type ManifestPart, script, settings } from "./part.ts";

const runners = ["pytest", "coverage", "tox", "nosetests"];
const checkers = ["mypy", "pyright", "ruff", "flake8", "pylint"];
const taskTables = ["tool.poe.tasks", "tool.pdm.scripts", "tool.taskipy.tasks", "tool.hatch.envs.default.scripts"];

export function pyprojectParts(text: string, commands: string[]): ManifestPart[] {
  const toml = parse(text);
  const keys = [...toolsFor(commands).map((tool) => `tool.${tool}`), "project.entry-points.pytest11"];
  const tasks = taskTables.flatMap((table) =>
    Object.entries(valueAt(toml, table) ?? {})
      .filter(([name]) => isNamed(name, commands))
      .map(([name, value]) => script(`${table}.${name}`, value)),
  );
  return [...settings(Object.fromEntries(keys.map((key) => [key, valueAt(toml, key)]))), ...tasks];
}

export function setupCfgParts(text: string, commands: string[]): ManifestPart[] {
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

export function cargoParts(text: string): ManifestPart[] {
  const toml = parse(text);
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
