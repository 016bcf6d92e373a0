import { type Document, isMap, isScalar, LineCounter, parseAllDocuments, visit, type YAMLError } from "yaml";
import type { SettingsProblem } from "../../core/settings.ts";

export type YamlFile = {
  text: string;
  /** Without the settings that have a syntax error; null if nothing can be read. Every scalar is a string. */
  document: Document.Parsed | null;
  problems: SettingsProblem[];
  lineAt: (offset: number) => number;
};

// The reader goes no deeper than the schema, so aliases cannot multiply. But finding each takes a pass over the file.
const maxAliases = 100;

const quoteIt = "Put quotes around a value that holds `: ` or starts with a symbol.";
const causes: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "This line is indented with a tab, which YAML forbids. Use spaces.",
  BLOCK_AS_IMPLICIT_KEY: `YAML reads a second key here. Check the indentation of the next line. ${quoteIt}`,
  MULTILINE_IMPLICIT_KEY:
    "This line is not of the form `key: value`. Check its colon, the space after it and its indentation.",
  BAD_DQ_ESCAPE: "A backslash in double quotes starts an escape. Use single quotes.",
  BAD_SCALAR_START: `This value starts with a symbol that YAML reserves. Put quotes around it.`,
  RESOURCE_EXHAUSTION: "The file is nested too deeply to be read.",
};

export function readYaml(text: string): YamlFile {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(Math.min(offset, text.length - 1)).line);
  const options = { schema: "failsafe", uniqueKeys: false, prettyErrors: false, lineCounter };
  const [document, ...others] = parseAllDocuments(text, options).filter((document) => !isBlank(document));
  if (document === undefined) return { text, document: null, problems: [], lineAt };

  const firstOnLine = new Map(document.errors.toReversed().map((error) => [lineAt(error.pos[0]), error]));
  const problems = [
    ...[...firstOnLine].map(([line, error]) => ({
      line,
      message: causes[error.code] ?? `This is not valid YAML: ${error.message}.`,
    })),
    ...others.map((other) => ({
      line: lineAt(other.range[0]),
      message: "A second YAML document starts here. Remove the `---` or `...` that separates them.",
    })),
  ];
  if (document.errors.some(({ code }) => code === "RESOURCE_EXHAUSTION"))
    return { text, document: null, problems, lineAt };

  const aliases: number[] = [];
  visit(document, { Alias: (_, alias) => void aliases.push(alias.range?.[0] ?? 0) });
  const oneTooMany = aliases[maxAliases];
  if (oneTooMany !== undefined) {
    problems.push({ line: lineAt(oneTooMany), message: `The file has more than ${maxAliases} aliases.` });
  }
  const isReadable = oneTooMany === undefined && dropBrokenSettings(document);
  return { text, document: isReadable ? document : null, problems, lineAt };
}

function isBlank({ contents, errors }: Document.Parsed): boolean {
  return errors.length === 0 && (contents === null || (isScalar(contents) && contents.range[0] === contents.range[1]));
}

/** What the parser makes of text after an error is a guess. Returns false if the whole document is one. */
function dropBrokenSettings({ contents, errors }: Document.Parsed): boolean {
  if (!isMap(contents)) return errors.length === 0;
  const starts = contents.items.map(({ key }) => key.range[0]);
  const broken = new Set(errors.map(({ pos }) => starts.findLastIndex((start) => start <= pos[0])));
  // After a tab, a nested key is taken for a setting of its own.
  for (const { code, pos } of errors) {
    if (code === "TAB_AS_INDENT") broken.add(starts.findIndex((start) => start > pos[0]));
  }
  contents.items = contents.items.filter((_, index) => !broken.has(index));
  return true;
}
