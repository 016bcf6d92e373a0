import { distance } from "fastest-levenshtein";
import type { MarkdownBlock } from "../markdown/blocks.ts";
import { splitLabel, tidy } from "../markdown/inline.ts";
import { type ProblemReport, quoted } from "../problems.ts";

/** One bullet. Without a label, `value` is all of its text. */
export type Bullet = { line: number; endLine: number; nested: boolean; text: string; label: string; value: string };

export type PlanField<Name extends string = string> = Bullet & { name: Name };

/**
 * The bullets of a list of fields, in reading order. They are flattened, so that a field belongs to the bullet above it
 * whether it is indented by four spaces, by one or not at all. Whatever is not a bullet is reported.
 */
export function readBullets(
  blocks: readonly MarkdownBlock[],
  owner: string,
  names: readonly string[],
  report: ProblemReport,
): Bullet[] {
  function read(block: MarkdownBlock, nested: boolean): Bullet[] {
    if (block.kind !== "bullet") {
      report.error(block.line, `This text is not a bullet of ${owner}, so it would be ignored. Move or remove it.`);
      return [];
    }
    const [first, ...rest] = block.children;
    if (first?.kind !== "paragraph") return block.children.flatMap((child) => read(child, nested));
    const { line, endLine, text } = first;
    checkWrappedLines(text, line, names, report);
    const entry = { line, endLine, nested, text, label: "", value: text, ...splitLabel(text) };
    return [entry, ...rest.flatMap((child) => read(child, true))];
  }
  return blocks.flatMap((block) => read(block, false));
}

// A field with no bullet, or one indented too far, is a wrapped line of the field above it to Markdown.
function checkWrappedLines(text: string, firstLine: number, names: readonly string[], report: ProblemReport): void {
  for (const [index, line] of text.split("\n").entries()) {
    const label = splitLabel(line.replace(/^[-*+]\s+/, ""))?.label ?? "";
    const name = index > 0 && /^\p{Lu}/u.test(label) ? findName(label, names) : undefined;
    if (name) {
      report.error(
        firstLine + index,
        `"${name}:" continues the line above. Give it a bullet, indented like its neighbours.`,
      );
    }
  }
}

/** The entry as one of the fields that its owner may have. */
export function asField<Name extends string>(
  entry: Bullet,
  owner: string,
  names: readonly Name[],
  report: ProblemReport,
): PlanField<Name> | undefined {
  if (entry.label === "") {
    report.error(entry.line, `${owner} has a bullet that is not a field. Start it with ${oneOf(names)}, and a colon.`);
    return undefined;
  }
  const exact = /\d/.test(entry.label) ? undefined : findName(entry.label, names);
  if (exact) return { ...entry, name: exact };
  const similar = findSimilarName(entry.label, names);
  const advice = similar ? `Did you mean "${similar}"?` : `Use ${oneOf(names)}.`;
  report.error(entry.line, `${owner} has an unknown field, ${quoted(entry.label)}. ${advice}`);
  // Read as the field that was meant, which would otherwise be reported again as missing.
  return similar && { ...entry, name: similar };
}

/** Each entry that `startsGroup`, with those up to the next. The first entry always starts a group. */
export function groupBullets<Item>(
  entries: readonly Item[],
  startsGroup: (entry: Item) => boolean,
): { head: Item; details: Item[] }[] {
  const groups: { head: Item; details: Item[] }[] = [];
  for (const entry of entries) {
    const current = groups.at(-1);
    if (current && !startsGroup(entry)) current.details.push(entry);
    else groups.push({ head: entry, details: [] });
  }
  return groups;
}

/** The first field of that name. Any further one is reported. */
export function atMostOne(
  fields: readonly PlanField[],
  name: string,
  owner: string,
  report: ProblemReport,
): PlanField | undefined {
  const [first, ...others] = fields.filter((field) => field.name === name);
  for (const other of others) report.error(other.line, `${owner} has a second "${name}:". Keep one.`);
  return first;
}

/** The value of a field that holds prose. */
export function readText(field: PlanField, report: ProblemReport): string {
  const text = tidy(field.value);
  if (text === "") report.error(field.line, `"${field.name}:" is empty. Write its text after the colon.`);
  return text;
}

/** What is left of a name when letter case, spacing, numbering and punctuation are set aside. */
function lettersOf(name: string): string {
  return name.toLowerCase().replace(/\P{L}/gu, "");
}

export function findName<Name extends string>(written: string, names: readonly Name[]): Name | undefined {
  const letters = lettersOf(written);
  return names.find((name) => lettersOf(name) === letters);
}

/** The name that `written` is probably a slip for: a letter in four may be wrong, or two may have changed places. */
export function findSimilarName<Name extends string>(written: string, names: readonly Name[]): Name | undefined {
  const letters = lettersOf(written);
  return names.find((name) => {
    const wanted = lettersOf(name);
    const edits = distance(letters, wanted);
    return edits <= wanted.length / 4 || (edits === 2 && sorted(letters) === sorted(wanted));
  });
}

function sorted(letters: string): string {
  return [...letters].sort().join("");
}

/** Such as `Default, Answer or Option`. */
export function oneOf(names: readonly string[]): string {
  return names.length > 1 ? `${names.slice(0, -1).join(", ")} or ${names.at(-1)}` : names.join("");
}
