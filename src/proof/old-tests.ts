import { posix } from "node:path";
import { nodesIn, parseShell } from "../plan/shell/parse.ts";
import { digest } from "../text/digest.ts";
import { sameCode, type TestChange } from "./changed-tests.ts";
import { isNamedAsTest, isTestFile } from "./file-kinds.ts";
import { languageOf } from "./languages.ts";
import { applyEdits, atStartOf, contains, type Edit, type SyntaxNode } from "./syntax.ts";

const MAX_TRIPWIRES_A_FILE = 20;

/** Whether the file has tests of its own, unlike a helper, a fixture or a snapshot. */
export function holdsTests({ file, before }: TestChange): boolean {
  return before.tests.length > 0 || isNamedAsTest(file.path);
}

/** A source file's new code with its old tests. `edits` apply to the old text. */
export function withOldInlineTests({ file, before, after }: TestChange, edits: Edit[] = []): string {
  const code = applyEdits(
    file.after ?? "",
    after.inline.map((range) => ({ ...range, text: "" })),
  );
  const tests = before.inline.map(({ start, end }) => {
    const own = edits.filter((edit) => contains({ start, end }, edit));
    const shifted = own.map((edit) => ({ ...edit, start: edit.start - start, end: edit.end - start }));
    return applyEdits((file.before ?? "").slice(start, end), shifted);
  });
  return `${[code.trimEnd(), ...tests].join("\n\n")}\n`;
}

/**
 * A tripwire is a statement that fails an old test and prints a word. A command that prints the word really runs that
 * test, whatever it is called and however it chooses its tests.
 */
export type Tripwired = { path: string; text: string; words: string[] };

/** Puts tripwires into the tests that the change altered, or else into the first. Null if none is left to be `seen`. */
export function tripwiresFor(change: TestChange, seen: ReadonlySet<string>): Tripwired | null {
  const { file, old } = change;
  const [language, source] = [languageOf(file.path), file.before];
  if (!language || source === null || !holdsTests(change)) return null;
  const wire = (start: number, test?: SyntaxNode): { word: string; statement: string } => {
    const id = digest(file.path, start);
    return { word: `tripwire${id}`, statement: language.fail("tripwire", id, test) };
  };
  if (old.length === 0) {
    const { word, statement } = wire(0);
    return language.hasScripts && !seen.has(word)
      ? { path: file.path, text: `${source}\n${statement}\n`, words: [word] }
      : null;
  }

  const running = old.filter(({ test }) => test.skips.length === 0);
  const altered = running.filter(({ test, now }) => !now || !sameCode(test, now.test));
  const chosen = (altered.length > 0 ? altered : running.slice(0, 1)).map(({ test }) => test);
  const wires = chosen
    // The tripwire of a test would keep the tests inside it from starting.
    .filter((test) => !chosen.some((other) => other !== test && contains(other, test)))
    .slice(0, MAX_TRIPWIRES_A_FILE)
    .flatMap(({ body, node, start }) => {
      const { word, statement } = wire(start, node);
      const edit = body && atStartOf(body, statement, source);
      return edit && !seen.has(word) ? [{ edit, word }] : [];
    });
  if (wires.length === 0) return null;
  const edits = wires.map(({ edit }) => edit);
  const text = isTestFile(file.path) ? applyEdits(source, edits) : withOldInlineTests(change, edits);
  return { path: file.path, text, words: wires.map(({ word }) => word) };
}

/** The new file with a tripwire in each new test. One that skips itself from inside would set it off first, so it gets none. */
export function tripwiresInNew({ file, fresh }: TestChange): Tripwired[] {
  const [language, source] = [languageOf(file.path), file.after ?? ""];
  const id = digest(file.path);
  const edits = fresh.flatMap(({ body, node, skips }) => {
    const skipsInside = skips.some(({ line }) => line > node.line && line >= (body?.line ?? 0));
    return (language && body && !skipsInside && atStartOf(body, language.fail("tripwire", id, node), source)) || [];
  });
  return edits.length > 0 ? [{ path: file.path, text: applyEdits(source, edits), words: [`tripwire${id}`] }] : [];
}

/** The approved commands: the step's `own`, and the `others` of the plan. */
export type Commands = { own: string[]; others: string[] };

/**
 * The commands that may run the old version of `paths`, the cheapest first. A command for other test files is also
 * tried with each of these in their place. One that names a file which `isNew` cannot work without the new tests.
 */
export function commandsFor(paths: string[], { own, others }: Commands, isNew: (path: string) => boolean): string[] {
  const usable = (command: string): boolean => !testFilesIn(command).some(({ path }) => isNew(path));
  const namesNoOther = (command: string): boolean =>
    testFilesIn(command).length === 0 || testFilesIn(command).some(({ path }) => paths.includes(path));
  const adapted = paths.flatMap((path) =>
    [...own, ...others].flatMap((command) => adaptedTo(path, command)).slice(0, 1),
  );
  const asApproved = (commands: string[]): string[] => commands.filter(usable).filter(namesNoOther);
  return [...new Set([...asApproved(own), ...adapted, ...asApproved(others), ...[...own, ...others].filter(usable)])];
}

function adaptedTo(path: string, command: string): string[] {
  const words = testFilesIn(command).filter((word) => posix.extname(word.path) === posix.extname(path));
  if (words.length === 0 || /^\s*(?:!\s*)?(?:grep|rg|test|\[)\s[^&|;]*$/.test(command)) return [];
  const text = /^[\w./][\w./@+-]*$/.test(path) ? path : `'./${path.replaceAll("'", String.raw`'\''`)}'`;
  return [
    applyEdits(
      command,
      words.map((word) => ({ ...word, text })),
    ),
  ];
}

/** The words of a command that name a test file, as in `test/a.js` or `tests/test_a.py::test_b`. */
function testFilesIn(command: string): { path: string; start: number; end: number }[] {
  return nodesIn(parseShell(command)).flatMap((node) => {
    if (node.type !== "Word") return [];
    const path = posix.normalize(node.value.replace(/::.*|:\d+$/, ""));
    const isFile = /^[^-*][^*\s]*\.\w+$/.test(path) && languageOf(path) !== null && isTestFile(path);
    return isFile ? [{ path, start: node.pos, end: node.end }] : [];
  });
}
