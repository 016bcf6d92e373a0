import { decodeText } from "../text/decode.ts";
import { readNode } from "./repository-settings/read-node.ts";
import { settingsSchema } from "./repository-settings/schema.ts";
import { readYaml } from "./repository-settings/yaml-file.ts";
import type { Settings, SettingsFile, SettingsProblem } from "./settings.ts";

const maxBytes = 64 * 1024;

export const defaultSettings: Settings = withDefaults({});

/** Reads `.github/planfirst.yml`; null stands for no file. Never throws, and reports all problems, in line order. */
export function parseSettings(bytes: Uint8Array | null): SettingsFile {
  if (bytes === null) return { settings: defaultSettings, problems: [] };
  if (bytes.length > maxBytes) return oversizedSettings(bytes.length);
  const decoded = decodeText(bytes);
  if (decoded.kind === "undecodable") return refused(decoded.line, decoded.message);

  const { text, document, lineAt, problems: syntaxProblems } = readYaml(tidied(decoded.text));
  if (document === null) return { settings: defaultSettings, problems: inLineOrder(syntaxProblems) };
  const problems = [...syntaxProblems];
  const valid = readNode(document.contents, settingsSchema, [], {
    text,
    document,
    lineAt,
    report: (node, message) => problems.push({ line: lineAt(node.range[0]), message }),
  });
  return { settings: withDefaults(valid ?? {}), problems: inLineOrder(problems) };
}

export function oversizedSettings(size: number): SettingsFile {
  return refused(1, `The file has ${Math.ceil(size / 1024)} KB; the limit is 64 KB.`);
}

/** Undoes what editors and pasting from a web page do to YAML. Every line keeps its number. */
function tidied(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/^(\s*)```(?:ya?ml)?(\n.*\n)```\s*$/s, "$1$2")
    .replace(/^[ \u00A0-]*(?:[\w-]+:[ \u00A0]*)?/gm, (start) => start.replaceAll("\u00A0", " "));
}

function withDefaults(valid: unknown): Settings {
  const { instructions = null, setup = null, image = null, limits, ...others } = settingsSchema.parse(valid);
  const { tokens = null, minutes = null } = limits;
  return { ...others, instructions, setup, image, limits: { tokens, minutes } };
}

function refused(line: number, message: string): SettingsFile {
  return { settings: defaultSettings, problems: [{ line, message }] };
}

function inLineOrder(problems: SettingsProblem[]): SettingsProblem[] {
  return problems.toSorted((a, b) => a.line - b.line);
}
