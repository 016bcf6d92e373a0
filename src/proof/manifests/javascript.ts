import { z } from "zod";
import { wordsIn } from "../../plan/shell/parse.ts";
import { blocksAt } from "../languages.ts";
import { type ManifestPart, reachable, settings, testScriptName } from "./part.ts";

const packageJson = z.looseObject({ scripts: z.record(z.string(), z.string()).default({}) });
const runnerKeys = ["jest", "vitest", "mocha", "ava", "tap", "c8", "nyc"];
const installHooks = ["preinstall", "install", "postinstall", "prepare"];
/** What `npm init` writes. It tests nothing, so nothing can be weaker. */
const placeholder = /^echo \W*Error: no test specified\W* && exit 1$/;

export function packageJsonParts(text: string, commands: string[]): ManifestPart[] | null {
  const manifest = parse(text);
  if (manifest === null) return null;
  const { scripts } = manifest;
  const names = Object.keys(scripts);
  const named = (command: string): string[] => wordsIn(command).flatMap((word) => scriptsNamedBy(word, names));
  const roots = new Set(commands.flatMap(named));
  const withHooks = (name: string): string[] => [name, `pre${name}`, `post${name}`];
  const used = reachable(
    names,
    (name) => roots.has(name) || testScriptName.test(name),
    (name) => [...withHooks(name), ...named(scripts[name] ?? "")],
  );
  const isHook = (name: string): boolean =>
    installHooks.includes(name) || used.some((other) => other !== name && withHooks(other).includes(name));
  return [
    ...names
      .filter((name) => (used.includes(name) || isHook(name)) && !placeholder.test(scripts[name] ?? ""))
      .map(
        (name): ManifestPart => ({
          kind: isHook(name) ? "setting" : "script",
          name: `scripts.${name}`,
          value: scripts[name],
        }),
      ),
    ...settings(Object.fromEntries(runnerKeys.map((key) => [key, manifest[key]]))),
  ];
}

/** Script runners also take `npm:lint` and `test:*`. */
function scriptsNamedBy(word: string, names: string[]): string[] {
  const wanted = word.replace(/^npm:/, "");
  const prefix = /^(.+:)\*+$/.exec(wanted)?.[1];
  return names.filter((name) => name === wanted || (prefix !== undefined && name.startsWith(prefix)));
}

function parse(text: string): z.infer<typeof packageJson> | null {
  try {
    return packageJson.parse(JSON.parse(text));
  } catch {
    return null;
  }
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
