import { type Document, isScalar, LineCounter, parseAllDocuments, visit, type YAMLError } from "yaml";
import type { SettingsProblem } from "../settings.ts";

export type YamlFile = {
  /** Every scalar in it is a string. Null if there is nothing to read. */
  document: Document.Parsed | null;
  /** What the document's offsets refer to. */
  text: string;
  lineAt: (offset: number) => number;
  problems: SettingsProblem[];
};

// The reader goes no deeper than the schema, so aliases cannot multiply. But finding each takes a pass over the file.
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

/** Leaves out, and reports, each setting that has a syntax error. */
export function readYaml(text: string): YamlFile {
  const whole = parse(text);
  if (whole.document !== null || whole.problems.length === 0) return whole;

  // What a parser makes of the text after an error is a guess, so each setting is tried alone.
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

function parse(text: string): YamlFile {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(Math.min(offset, text.length - 1)).line);
  const problemAt = (offset: number, message: string): SettingsProblem => ({ line: lineAt(offset), message });
  const refused = (...problems: SettingsProblem[]): YamlFile => ({ document: null, text, lineAt, problems });

  const options = { schema: "failsafe", resolveKnownTags: false, uniqueKeys: false, prettyErrors: false, lineCounter };
  const documents = parseAllDocuments(text, options);
  const [error] = "empty" in documents ? documents.errors : documents.flatMap(({ errors }) => errors);
  if (error) return refused(problemAt(error.pos[0], causes[error.code] ?? `This is not valid YAML: ${error.message}.`));

  const [document, ...others] = documents.filter((document) => !isBlank(document));
  if (document === undefined) return refused();
  const oneTooMany = aliasOffsets(document)[maxAliases];
  if (oneTooMany !== undefined) return refused(problemAt(oneTooMany, `The file has more than ${maxAliases} aliases.`));

  const another = "A second YAML document starts here. Remove the `---` or `...` that separates them.";
  return { document, text, lineAt, problems: others.map(({ range }) => problemAt(range[0], another)) };
}

function isBlank({ contents }: Document.Parsed): boolean {
  return contents === null || (isScalar(contents) && contents.range[0] === contents.range[1]);
}

function aliasOffsets(document: Document.Parsed): number[] {
  const offsets: number[] = [];
  visit(document, {
    Alias: (_, { range }) => {
      offsets.push(range?.[0] ?? 0);
    },
  });
  return offsets;
}
