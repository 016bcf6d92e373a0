import { wordsIn } from "../../plan/shell/parse.ts";
import { type ManifestPart, reachable, settings, testScriptName } from "./part.ts";

const affectEveryRule = ["SHELL", ".SHELLFLAGS", "MAKEFLAGS", ".IGNORE", ".ONESHELL", ".DEFAULT_GOAL"];

/** A variable's assignments, or a target's prerequisites and recipes. */
type Definition = { assignments: string[]; prerequisites: string[]; recipe: string[] };

/** The targets that the commands or the tests use, with their prerequisites and variables. */
export function makefileParts(text: string, commands: string[]): ManifestPart[] {
  const definitions = definitionsIn(text);
  const names = [...definitions.keys()];
  const calls = commands.flatMap((command) => command.match(/\bmake\b[^;&|]*/g) ?? []).map(wordsIn);
  const roots = calls.flatMap(([, ...words]) => {
    const targets = words.filter((word) => definitions.has(word));
    const first = names.find((name) => !name.startsWith(".") && definitions.get(name)?.assignments.length === 0);
    return targets.length > 0 ? targets : [first];
  });
  const used = reachable(
    names,
    (name) => roots.includes(name) || testScriptName.test(name),
    (name) => namesIn(definitions.get(name)),
  );
  return [
    ...used.flatMap((name) => partsOf(name, definitions.get(name))),
    ...settings(Object.fromEntries(affectEveryRule.map((name) => [name, definitions.get(name)]))),
  ];
}

/** Each prerequisite is a part of its own, so that a new one is harmless and a lost one is not. */
function partsOf(name: string, definition: Definition | undefined): ManifestPart[] {
  if (definition === undefined) return [];
  return [
    { kind: "script", name, value: [definition.assignments, definition.recipe] },
    ...definition.prerequisites.map((value): ManifestPart => ({ kind: "script", name: `${name}: ${value}`, value })),
  ];
}

function namesIn(definition: Definition | undefined): string[] {
  if (definition === undefined) return [];
  const { assignments, prerequisites, recipe } = definition;
  const variables = [...assignments, ...prerequisites, ...recipe].join(" ").match(/(?<=\$[({])[\w.-]+/g) ?? [];
  return [...prerequisites, ...variables, ...recipe.filter((line) => /\bmake\b/i.test(line)).flatMap(wordsIn)];
}

function definitionsIn(text: string): Map<string, Definition> {
  const definitions = new Map<string, Definition>();
  const define = (name: string): Definition => {
    const definition = definitions.get(name) ?? { assignments: [], prerequisites: [], recipe: [] };
    definitions.set(name, definition);
    return definition;
  };
  let targets: Definition[] = [];
  for (const line of text.replace(/\\\n\s*/g, " ").split("\n")) {
    const statement = line.replace(/(?:^|\s)#.*/, "").trim();
    const assignment = /^(?:(?:export|override)\s+)*([\w.-]+)\s*([:+?!]*=)\s*(.*)/.exec(statement);
    const rule = /^([^:=]+)::?([^;]*)(?:;(.*))?/.exec(statement);
    if (line.startsWith("\t")) {
      if (!/^\s*(?:#|$)/.test(line)) for (const target of targets) target.recipe.push(line.trim());
    } else if (assignment) {
      define(assignment[1] ?? "").assignments.push(`${assignment[2]}${assignment[3]}`);
    } else if (rule) {
      targets = (rule[1]?.match(/\S+/g) ?? []).map(define);
      for (const target of targets) {
        target.prerequisites.push(...(rule[2]?.match(/\S+/g) ?? []));
        if (rule[3]) target.recipe.push(rule[3].trim());
      }
    }
  }
  return definitions;
}
