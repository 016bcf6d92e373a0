import { type Part, settings } from "./part.ts";
import { readToml, valueAt } from "./toml.ts";

const runners = ["pytest", "coverage", "tox", "nosetests"];
const checkers = ["mypy", "pyright", "ruff", "flake8", "pylint"];
const taskTables = ["tool.poe.tasks", "tool.pdm.scripts", "tool.taskipy.tasks", "tool.hatch.envs.default.scripts"];

export function pyprojectParts(text: string, commands: string[]): Part[] | null {
  const toml = readToml(text);
  if (toml === null) return null;
  const keys = [...toolsFor(commands).map((tool) => `tool.${tool}`), "project.entry-points.pytest11"];
  const tasks = taskTables.flatMap((table) =>
    Object.entries(valueAt(toml, table) ?? {})
      .filter(([name]) => isNamed(name, commands))
      .map(([name, value]): Part => ({ kind: "script", name: `${table}.${name}`, value })),
  );
  return [...settings(Object.fromEntries(keys.map((key) => [key, valueAt(toml, key)]))), ...tasks];
}

export function setupCfgParts(text: string, commands: string[]): Part[] {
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
