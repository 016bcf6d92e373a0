import { distance } from "fastest-levenshtein";
import type { MarkdownBlock, Paragraph } from "../markdown/blocks.ts";
import { labelledLines, splitLabel, tidy } from "../markdown/inline.ts";
import { type ProblemReport, quoted } from "../problems.ts";

/** One bullet. A field is a bullet with a known label. Without a label, `value` is all of its text. */
export type Bullet = { line: number; endLine: number; nested: boolean; text: string; label: string; value: string };

/**
 * The bullets of a list of fields, in reading order. They are flattened, so that a field belongs to the bullet above it
 * whether it is indented by four spaces, by one or not at all. Whatever is not a bullet is reported.
 */
export function readBullets(blocks: MarkdownBlock[], owner: string, names: string[], report: ProblemReport): Bullet[] {
  function read(block: MarkdownBlock, nested: boolean): Bullet[] {
    if (block.kind !== "bullet") {
      report.error(block.line, `This text is not a bullet of ${owner}, so it would be ignored. Move or remove it.`);
      return [];
    }
    const [first, ...rest] = block.children;
    if (first?.kind !== "paragraph") return block.children.flatMap((child) => read(child, nested));
    const { line, endLine, text } = first;
    checkWrappedLines(first, names, report);
    const bullet = { line, endLine, nested, text, label: "", value: text, ...splitLabel(text) };
    return [bullet, ...rest.flatMap((child) => read(child, true))];
  }
  return blocks.flatMap((block) => read(block, false));
}

// Markdown reads a field that has no bullet, or is indented too far, as a wrapped line of the field above it.
function checkWrappedLines(paragraph: Paragraph, names: string[], report: ProblemReport): void {
  for (const { line, label } of labelledLines(paragraph)) {
    const name = line > paragraph.line && /^\p{Lu}/u.test(label) && findName(label, names);
    if (!name) continue;
    report.error(line, `"${name}:" continues the line above. Give it a bullet, indented like its neighbours.`);
  }
}

/** The bullets as fields of their owner, each with its label spelled as in `names`. Any other bullet is reported. */
export function asFields(bullets: Bullet[], owner: string, names: string[], report: ProblemReport): Bullet[] {
  const choices = `${names.slice(0, -1).join(", ")} or ${names.at(-1)}`;
  return bullets.flatMap((bullet) => {
    const { line, label } = bullet;
    if (label === "") {
      report.error(line, `${owner} has a bullet that is not a field. Start it with ${choices}, and a colon.`);
      return [];
    }
    const exact = /\d/.test(label) ? undefined : findName(label, names);
    if (exact) return { ...bullet, label: exact };
    const similar = findSimilarName(label, names);
    const advice = similar ? `Did you mean "${similar}"?` : `Use ${choices}.`;
    report.error(line, `${owner} has an unknown field, ${quoted(label)}. ${advice}`);
    // Read as the field that was meant, which would otherwise be reported again as missing.
    return similar ? { ...bullet, label: similar } : [];
  });
}

type BulletGroup = { head: Bullet; details: Bullet[] };

/** Each bullet that `startsGroup`, with those up to the next. The first bullet always starts a group. */
export function groupBullets(bullets: Bullet[], startsGroup: (bullet: Bullet) => boolean): BulletGroup[] {
  const groups: BulletGroup[] = [];
  for (const bullet of bullets) {
    const current = groups.at(-1);
    if (current && !startsGroup(bullet)) current.details.push(bullet);
    else groups.push({ head: bullet, details: [] });
  }
  return groups;
}

export function allNamed<Field extends Bullet>(fields: Field[], name: string): Field[] {
  return fields.filter(({ label }) => label === name);
}

/** The first field of that name. Any further one is reported. */
export function atMostOne(fields: Bullet[], name: string, owner: string, report: ProblemReport): Bullet | undefined {
  const [first, ...others] = allNamed(fields, name);
  for (const other of others) report.error(other.line, `${owner} has a second "${name}:". Keep one.`);
  return first;
}

/** The value of a field that holds prose. */
export function readText(field: Bullet, report: ProblemReport): string {
  const text = tidy(field.value);
  if (text === "") report.error(field.line, `"${field.label}:" is empty. Write its text after the colon.`);
  return text;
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
  const sorted = (text: string): string => [...text].sort().join("");
  return names.find((name) => {
    const wanted = lettersOf(name);
    const edits = distance(letters, wanted);
    return edits <= wanted.length / 4 || (edits === 2 && sorted(letters) === sorted(wanted));
  });
}
