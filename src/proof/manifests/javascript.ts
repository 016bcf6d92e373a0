import { z } from "zod";
import { wordsIn } from "../../plan/shell/parse.ts";
import { blocksAt } from "../languages.ts";
import { type ManifestPart, script, settings, usedScripts } from "./part.ts";

const packageJson = z.looseObject({ scripts: z.record(z.string(), z.string()).default({}) });
const runnerKeys = ["jest", "vitest", "mocha", "ava", "tap", "c8", "nyc"];
const installHooks = ["preinstall", "install", "postinstall", "prepare"];
/** What `npm init` writes. It tests nothing, so nothing can be weaker. */
const placeholder = /^echo \W*Error: no test specified\W* && exit 1$/;

export function packageJsonParts(text: string, commands: string[]): ManifestPart[] {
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
export function packageManagerParts(text: string): ManifestPart[] {
  const lines = text.matchAll(
    /^[ \t"']*(script[-_]?shell|node[-_]?options|ignore[-_]?scripts|if[-_]?present|workspaces?|yarn-?path)\b(.*)/gim,
  );
  return settings(Object.fromEntries([...lines].map(([, key, value]) => [key, value?.replace(/\s/g, "")])));
}

export function viteParts(text: string): ManifestPart[] {
  return settings({ test: blocksAt(text, /\btest["']?\s*:\s*\{/g).map((block) => block.text.replace(/[\s"',]/g, "")) });
}
