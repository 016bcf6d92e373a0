import { distance } from "fastest-levenshtein";
import type { MarkdownBlock } from "../markdown/blocks.ts";
import { splitLabel, tidy } from "../markdown/inline.ts";
import { type ProblemReport, quoted } from "../problems.ts";

/** One bullet. Without a label, `value` is all of its text. */
export type Bullet = { line: number; endLine: number; nested: boolean; text: string; label: string; value: string };

export type PlanField = Bullet & { name: string };

/**
 * The bullets of a list of fields, in reading order. They are flattened, so that a field belongs to the bullet above it
 * whether it is indented by four spaces, by one or not at all. Whatever is not a bullet is reported.
 */
export function readBullets(
  blocks: MarkdownBlock[],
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
    const bullet = { line, endLine, nested, text, label: "", value: text, ...splitLabel(text) };
    return [bullet, ...rest.flatMap((child) => read(child, true))];
  }
  return blocks.flatMap((block) => read(block, false));
}

// Markdown reads a field that has no bullet, or is indented too far, as a wrapped line of the field above it.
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

/** The bullets as the fields that their owner may have. Any other bullet is reported. */
export function asFields(
  bullets: Bullet[],
  owner: string,
  names: readonly string[],
  report: ProblemReport,
): PlanField[] {
  return bullets.flatMap((bullet) => {
    if (bullet.label === "") {
      report.error(
        bullet.line,
        `${owner} has a bullet that is not a field. Start it with ${alternatives(names)}, and a colon.`,
      );
      return [];
    }
    const exact = /\d/.test(bullet.label) ? undefined : findName(bullet.label, names);
    if (exact) return { ...bullet, name: exact };
    const similar = findSimilarName(bullet.label, names);
    const advice = similar ? `Did you mean "${similar}"?` : `Use ${alternatives(names)}.`;
    report.error(bullet.line, `${owner} has an unknown field, ${quoted(bullet.label)}. ${advice}`);
    // Read as the field that was meant, which would otherwise be reported again as missing.
    return similar ? { ...bullet, name: similar } : [];
  });
}

/** Each bullet that `startsGroup`, with those up to the next. The first bullet always starts a group. */
export function groupBullets<Item>(
  bullets: readonly Item[],
  startsGroup: (bullet: Item) => boolean,
): { head: Item; details: Item[] }[] {
  const groups: { head: Item; details: Item[] }[] = [];
  for (const bullet of bullets) {
    const current = groups.at(-1);
    if (current && !startsGroup(bullet)) current.details.push(bullet);
    else groups.push({ head: bullet, details: [] });
  }
  return groups;
}

/** The first field of that name. Any further one is reported. */
export function atMostOne(
  fields: PlanField[],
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

/** The values of every field of that name. */
export function readTexts(fields: PlanField[], name: string, report: ProblemReport): string[] {
  return fields.filter((field) => field.name === name).map((field) => readText(field, report));
}

export function checkUniqueIds(
  items: readonly { id: string; line: number }[],
  noun: string,
  report: ProblemReport,
): void {
  const lineOf = new Map<string, number>();
  for (const { id, line } of items) {
    const earlier = lineOf.get(id);
    if (earlier) report.error(line, `${id} is already on line ${earlier}. Give this ${noun} another id.`);
    else lineOf.set(id, line);
  }
}

/** Names are compared without letter case, spacing, numbering and punctuation. */
function lettersOf(name: string): string {
  return name.toLowerCase().replace(/\P{L}/gu, "");
}

export function findName<Name extends string>(written: string, names: readonly Name[]): Name | undefined {
  const letters = lettersOf(written);
  return names.find((name) => lettersOf(name) === letters);
}

/** The name that `written` is probably a typo of: one letter in four may be wrong, or two may be swapped. */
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
function alternatives(names: readonly string[]): string {
  return names.length > 1 ? `${names.slice(0, -1).join(", ")} or ${names.at(-1)}` : names.join("");
}
