import { wordsIn } from "../../plan/shell/parse.ts";
import { type ManifestPart, script, settings, usedScripts } from "./part.ts";

const affectEveryRule = ["SHELL", ".SHELLFLAGS", "MAKEFLAGS", ".IGNORE", ".ONESHELL", ".DEFAULT_GOAL"];

/** A variable's assignments, or a target's prerequisites and recipes. */
type MakeEntry = { assignments: string[]; prerequisites: string[]; recipe: string[] };

/** The targets that the commands or the tests use, with their prerequisites and variables. */
export function makefileParts(text: string, commands: string[]): ManifestPart[] {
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
