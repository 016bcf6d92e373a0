import { type Document, isScalar, LineCounter, parseAllDocuments, visit, type YAMLError } from "yaml";
import { decodeText } from "../text/decode.ts";
import { readNode, type YamlFile } from "./repository-settings/read-node.ts";
import { settingsSchema } from "./repository-settings/schema.ts";
import type { Settings, SettingsFile, SettingsProblem } from "./settings.ts";

const maxBytes = 64 * 1024;

export const defaultSettings: Settings = withDefaults({});

/** Reads `.github/planfirst.yml`; null stands for no file. Never throws, and reports all problems, in line order. */
export function parseSettings(bytes: Uint8Array | null): SettingsFile {
  if (bytes === null) return { settings: defaultSettings, problems: [] };
  if (bytes.length > maxBytes) return oversizedSettings(bytes.length);
  const decoded = decodeText(bytes);
  if (decoded.kind === "undecodable") return refused(decoded.line, decoded.message);

  const { document, ...file } = readYaml(tidied(decoded.text));
  const valid = document && readNode(document.contents, settingsSchema, [], { ...file, document });
  return { settings: withDefaults(valid ?? {}), problems: file.problems.toSorted((a, b) => a.line - b.line) };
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
  return { ...others, instructions, setup, image, limits: { ...limits, tokens, minutes } };
}

function refused(line: number, message: string): SettingsFile {
  return { settings: defaultSettings, problems: [{ line, message }] };
}

// Resolving an alias takes a pass over the file. Aliases cannot expand without end, since reading follows the schema.
const maxAliases = 100;

const causes: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "This line is indented with a tab, which YAML forbids. Use spaces.",
  BLOCK_AS_IMPLICIT_KEY:
    "YAML reads a second key here. Put quotes around a value that holds `: `, and check the next line's indentation.",
  MULTILINE_IMPLICIT_KEY: "This line is not of the form `key: value`. Check its indentation and the space after `:`.",
  BAD_DQ_ESCAPE: "A backslash in double quotes starts an escape. Use single quotes.",
  BAD_SCALAR_START: "This value starts with a symbol that YAML reserves. Put quotes around it.",
  RESOURCE_EXHAUSTION: "The file is nested too deeply to be read.",
};

/** `document` is null if there is nothing to read. */
type ParsedYaml = Omit<YamlFile, "document"> & { document: Document.Parsed | null };

/** Leaves out, and reports, each setting that has a syntax error. */
function readYaml(text: string): ParsedYaml {
  const whole = parse(text);
  if (whole.document !== null || whole.problems.length === 0) return whole;

  // After a syntax error the parser only guesses at the rest, so each top-level setting is parsed alone.
  const problems: SettingsProblem[] = [];
  let intact = "";
  let linesBefore = 0;
  for (const setting of text.split(/(?<=\n)(?=\w)/)) {
    const { document, problems: found } = parse(setting.trimEnd());
    const problem = document === null ? found[0] : undefined;
    const lineEnds = setting.replace(/[^\n]/g, "");
    if (problem) problems.push({ line: linesBefore + problem.line, message: problem.message });
    intact += problem ? lineEnds : setting;
    linesBefore += lineEnds.length;
  }
  const rest = parse(intact);
  return { ...rest, problems: [...problems, ...rest.problems] };
}

function parse(text: string): ParsedYaml {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(Math.min(offset, text.length - 1)).line);
  const problemAt = (offset: number, message: string): SettingsProblem => ({ line: lineAt(offset), message });
  const refused = (...problems: SettingsProblem[]): ParsedYaml => ({ document: null, text, lineAt, problems });

  const options = { schema: "failsafe", resolveKnownTags: false, uniqueKeys: false, prettyErrors: false, lineCounter };
  const documents = parseAllDocuments(text, options);
  const [error] = "empty" in documents ? documents.errors : documents.flatMap(({ errors }) => errors);
  if (error) return refused(problemAt(error.pos[0], causes[error.code] ?? `This is not valid YAML: ${error.message}.`));

  const [document, ...others] = documents.filter((document) => !isBlank(document));
  if (document === undefined) return refused();
  const aliasOffsets: number[] = [];
  visit(document, { Alias: (_, { range }) => void aliasOffsets.push(range?.[0] ?? 0) });
  const oneTooMany = aliasOffsets[maxAliases];
  if (oneTooMany !== undefined) return refused(problemAt(oneTooMany, `The file has more than ${maxAliases} aliases.`));

  const another = "A second YAML document starts here. Remove the `---` or `...` that separates them.";
  return { document, text, lineAt, problems: others.map(({ range }) => problemAt(range[0], another)) };
}

function isBlank({ contents }: Document.Parsed): boolean {
  return contents === null || (isScalar(contents) && contents.range[0] === contents.range[1]);
}
