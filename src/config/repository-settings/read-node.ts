import { closest, distance } from "fastest-levenshtein";
import { type Document, isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from "yaml";
import { z } from "zod";
import { dropInvisible } from "../../text/printable.ts";
import type { SettingsProblem } from "../settings.ts";

/** Every scalar in `document` is a string, and its offsets refer to `text`. Reading adds to `problems`. */
export type YamlFile = {
  text: string;
  document: Document.Parsed;
  lineAt: (offset: number) => number;
  problems: SettingsProblem[];
};

/** The keys that lead to a value, such as `["limits", "tokens"]`. */
type KeyPath = string[];
type MapSchema = z.ZodObject | z.ZodRecord;

const booleans = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));
/** Not `1.000`, which is a thousand to many. */
const fraction = /^(?:0?\.\d+|\d+\.\d{1,2})$/;
const wholeNumber = /^\+?(?:\d+|\d{1,3}(?:[,_ ]\d{3})+)(?:\.0{1,2})?$/;

/** The valid part of a node, converted to the schema's types, or undefined. Each invalid part is reported. */
export function readNode(written: ParsedNode | null, wrapped: z.ZodType, path: KeyPath, source: YamlFile): unknown {
  if (written === null) return undefined;
  const subject = path.length === 0 ? "The file" : shown(path.join("."));
  const refuse = (cause: string): undefined => report(source, written, `${subject} ${cause}`);
  const node = isAlias(written) ? (written.resolve(source.document) as ParsedNode | undefined) : written;
  if (node === undefined) return refuse("starts with `*`, which YAML reads as an alias. Put quotes around the value.");
  if (node.tag !== undefined && !node.tag.startsWith("tag:yaml.org,2002:")) {
    return refuse("starts with `!`, which YAML reads as a tag and drops. Put quotes around the value.");
  }

  const isWrapped = wrapped instanceof z.ZodDefault || wrapped instanceof z.ZodOptional;
  const schema = isWrapped ? (wrapped.unwrap() as z.ZodType) : wrapped;
  if (isText(node)) {
    const isVariable = path[0] === "env" && path.length === 2;
    const isEmpty = node.type === "PLAIN" ? /^(?:|~|null)$/i.test(node.value) : node.value.trim() === "";
    const takesText = schema instanceof z.ZodString || (schema instanceof z.ZodArray && !isEmpty);
    const cause = takesText ? misreading(node, source.text, path[0] === "instructions") : null;
    if (cause !== null) return refuse(cause);
    if (isVariable) return node.value;
    if (isEmpty) return undefined;
  }
  if (schema instanceof z.ZodArray) {
    const items = isSeq(node) ? node.items : [node];
    const values = items.flatMap((item) => readNode(item, schema.element as z.ZodType, path, source) ?? []);
    // A list of only invalid items must not become `[]`: `setup: []`, for one, turns detection off.
    return values.length === 0 && items.length > 0 ? undefined : values;
  }
  if (schema instanceof z.ZodObject || schema instanceof z.ZodRecord) {
    if (isMap(node)) return readMap(node, schema, path, source);
    return isSeq(node) && node.items.length === 0 ? undefined : refuse("must be lines of the form `key: value`.");
  }
  if (isMap(node) && schema instanceof z.ZodString) {
    return refuse("has text with `: ` or braces, which YAML reads as keys and values. Put quotes around the text.");
  }
  if (!isText(node)) return refuse(`must be a single value, not a ${isSeq(node) ? "list" : "map"}.`);
  return readScalar(node.value.replaceAll("\u00A0", " ").trim(), schema, refuse);
}

function readMap(map: YAMLMap.Parsed, schema: MapSchema, path: KeyPath, source: YamlFile): object {
  const firstLines = new Map<string, number>();
  const entries: [string, unknown][] = [];
  for (const { key, value } of map.items) {
    const written = isText(key) ? key.value : source.text.slice(key.range[0], key.range[1]);
    const field = fieldFor(written, schema, path);
    if (typeof field === "string") {
      report(source, key, field);
      continue;
    }
    const fullName = shown([...path, field.name].join("."));
    const firstLine = firstLines.get(field.name);
    if (firstLine !== undefined) {
      report(source, key, `${fullName} is already set on line ${firstLine}. Keep one.`);
      continue;
    }
    firstLines.set(field.name, source.lineAt(key.range[0]));
    if (value === null) report(source, key, `${fullName} has no value. Add a colon and one.`);
    else entries.push([field.name, readNode(value, field.schema, [...path, field.name], source)]);
  }
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** The field that a key names, or a message. */
function fieldFor(key: string, schema: MapSchema, path: KeyPath): { name: string; schema: z.ZodType } | string {
  const fullName = shown([...path, key].join("."));
  if (schema instanceof z.ZodRecord) {
    const error = z.safeParse(schema.keyType, key).error;
    return error ? `${fullName} ${error.issues[0]?.message}` : { name: key, schema: schema.valueType as z.ZodType };
  }
  const fold = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, "");
  const names = Object.keys(schema.shape);
  const nearest = closest(fold(key), names.map(fold));
  const name = names.find((name) => fold(name) === nearest) ?? "";
  if (nearest === fold(key)) return { name, schema: schema.shape[name] };
  const isNear = distance(fold(key), nearest) <= Math.max(2, nearest.length / 3);
  const hint = isNear ? `Did you mean ${shown(name)}?` : `Use one of ${names.map(shown).join(", ")}.`;
  return `${fullName} is not a setting. ${hint}`;
}

function report(source: YamlFile, node: ParsedNode, message: string): undefined {
  source.problems.push({ line: source.lineAt(node.range[0]), message });
}

function isText(node: ParsedNode): node is Scalar.Parsed & Scalar<string> {
  return isScalar(node) && typeof node.value === "string";
}

/** YAML's own guess at a type is never used: the setting says what is wanted, and the text is read as that. */
function readScalar(written: string, schema: z.ZodType, refuse: (cause: string) => undefined): unknown {
  if (schema instanceof z.ZodBoolean) {
    return booleans.get(written.toLowerCase()) ?? refuse(`must be \`true\` or \`false\`, not ${shown(written)}.`);
  }
  const isNumber = schema instanceof z.ZodNumber && (wholeNumber.test(written) || fraction.test(written));
  const result = schema.safeParse(isNumber ? Number(written.replace(/[,_ ]/g, "")) : written);
  return result.success ? result.data : refuse(`${result.error.issues[0]?.message} Found ${shown(written)}.`);
}

/** How YAML's reading of a text differs from what its author most likely meant, if it does. */
function misreading(scalar: Scalar<string>, fileText: string, mayWrap: boolean): string | null {
  const [start = 0, end = 0] = scalar.range ?? [];
  const written = scalar.value;
  if (!mayWrap && dropInvisible(written) !== written) return "holds an invisible character. Type the value again.";
  if (scalar.type !== "PLAIN") return null;
  const comment = /^[ \t]*#(.?)/.exec(fileText.slice(end, end + 200));
  if (comment && (/[^\s#]/.test(comment[1] ?? "") || (!mayWrap && hasOpenQuote(written)))) {
    return "is cut short by ` #`, which starts a comment. Put quotes around the value, or a space after a comment's `#`.";
  }
  if (mayWrap) return null;
  if (/^[“”‘’„].*[“”‘’]$/.test(written)) {
    return "is in typographic quotes, which YAML keeps as text. Use straight ones.";
  }
  if (fileText.slice(start, end).includes("\n")) {
    return "goes on over several lines, which YAML joins into one. Start each item with `- ` at the same indentation, or use `>` to join lines.";
  }
  return null;
}

function hasOpenQuote(text: string): boolean {
  return /["']/.test(text.replace(/\\.|"(?:\\.|[^"\\])*"|'[^']*'/g, ""));
}

/** Outside text as a short code span. */
function shown(text: string): string {
  const line = text.replaceAll("`", "'").replace(/\s+/g, " ");
  return `\`${line.length > 60 ? `${line.slice(0, 60)}…` : line || " "}\``;
}
