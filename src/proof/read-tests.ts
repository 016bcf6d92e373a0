import { isTestFile } from "./file-kinds.ts";
import { type Language, languageOf } from "./languages.ts";
import {
  ancestorsOf,
  argumentsOf,
  calleeOf,
  child,
  contains,
  isAnnotation,
  isCall,
  isComment,
  isFunction,
  isImport,
  isString,
  type SyntaxNode,
  type SyntaxTree,
  spelling,
  tokensIn,
  walk,
} from "./syntax.ts";
import { type Entry, entriesIn } from "./test-entries.ts";

/** Something that turns tests off, such as `it.skip`. */
export type Marker = { text: string; line: number };

export type Test = {
  /** Empty if all of it is computed. */
  name: string;
  node: SyntaxNode;
  /** Where it begins, with its annotations. */
  start: number;
  end: number;
  body: SyntaxNode | undefined;
  /** Its code without its name. */
  tokens: string[];
  skips: Marker[];
};

export type TestFile = {
  tests: Test[];
  /** The markers that turn off every other test. */
  onlys: Marker[];
  entries: Entry[];
  /** The code around the tests, such as hooks and tables, in which each of the `entries` is one token. */
  shared: string[];
  /** Without those either. */
  sharedWithoutImports: string[];
  /** Where a source file holds its tests. */
  inline: { start: number; end: number }[];
};

export const noTests: TestFile = {
  tests: [],
  onlys: [],
  entries: [],
  shared: [],
  sharedWithoutImports: [],
  inline: [],
};

/** The tests of a test file, or those inside a source file. */
export function readTests(path: string, tree: SyntaxTree | null): TestFile {
  const language = languageOf(path);
  if (!tree || !language) return noTests;
  const inlineItems = isTestFile(path) ? [] : inlineTestsIn(tree.root, language);
  const roots = isTestFile(path) ? [tree.root] : inlineItems.flatMap((item) => [...annotationsBefore(item), item]);
  const nodes = roots.flatMap((root) => walk(root));
  const found = nodes.flatMap((node) => asTest(node, language) ?? []);

  const skips = nodes.flatMap((node) => {
    const marker = asMarker(node, language.skip);
    return marker ? [{ marker, affected: affectedBy(node, found) }] : [];
  });
  const tests = found.map((test) => ({
    ...test,
    skips: skips.flatMap(({ marker, affected }) => (affected.includes(test) ? marker : [])),
  }));
  const testCode = new Set(tests.flatMap(({ node }) => [...annotationsBefore(node), node]));
  const entries = entriesIn(nodes, testCode).filter(({ node }) => !tests.some((test) => contains(test, node)));
  const notShared = new Set([...testCode, ...entries.map(({ node }) => node)]);
  const around = (skip: (node: SyntaxNode) => boolean): SyntaxNode[] =>
    roots.flatMap((root) => tokensIn(root, (node) => notShared.has(node) || skip(node)));
  const inOrder = [...around(() => false).map((node) => ({ node, text: spelling(node) })), ...entries].sort(
    (a, b) => a.node.start - b.node.start,
  );
  return {
    tests,
    onlys: nodes.flatMap((node) => asMarker(node, language.only) ?? []),
    entries,
    shared: inOrder.map(({ text }) => text),
    sharedWithoutImports: around(isImport).map(spelling),
    inline: inlineItems.map((item) => ({ start: startOf(item), end: item.end })),
  };
}

function inlineTestsIn(root: SyntaxNode, { inlineTests }: Language): SyntaxNode[] {
  if (!inlineTests) return [];
  const isMarked = (node: SyntaxNode): boolean =>
    annotationsBefore(node).some((each) => inlineTests.test(squeezed(each)));
  return root.children.filter((node) => node.named && !isAnnotation(node) && !isComment(node) && isMarked(node));
}

function asTest(node: SyntaxNode, { test }: Language): Test | null {
  const declared = isCall(node) ? asCalledTest(node, test.call) : isFunction(node) ? asTestFunction(node, test) : null;
  if (!declared) return null;
  const { title, body } = declared;
  const tokens = [...annotationsBefore(node), node].flatMap((each) => tokensIn(each, (part) => part === title));
  const name = title ? nameIn(title) : "";
  return { name, node, start: startOf(node), end: node.end, body, tokens: tokens.map(spelling), skips: [] };
}

type Declared = { title: SyntaxNode | undefined; body: SyntaxNode | undefined };

function asCalledTest(call: SyntaxNode, pattern: RegExp | undefined): Declared | null {
  // In `it.each(table)("name", …)` the outer call is the test.
  if (call.field === "function" || !pattern?.test(calleeOf(call))) return null;
  const args = argumentsOf(call);
  if (call.type === "macro_invocation") {
    const body = args.findLast(({ text }) => text.startsWith("{"));
    return ancestorsOf(call).some(isFunction) || args[0]?.type !== "identifier" ? null : { title: args[0], body };
  }
  const run = child(call, "block") ?? args.findLast(isFunction);
  if (!run && args.length < 2 && !/\.todo$/.test(calleeOf(call))) return null;
  // With a condition first, as in `test.skip(isSlow, "why")`, it marks the test around it.
  if (!run && args[0] && !isString(args[0]) && args[1] && isString(args[1])) return null;
  return { title: args[0] === run ? undefined : args[0], body: run && child(run, "body") };
}

function asTestFunction(node: SyntaxNode, { name, annotation }: Language["test"]): Declared | null {
  const title = child(node, "name");
  const own = node.children.flatMap((each) => (each.type === "modifiers" ? each.children : each)).filter(isAnnotation);
  const annotations = [...annotationsBefore(node), ...own].map(squeezed);
  const isTest = (title && name?.test(title.text)) || annotations.some((text) => annotation?.test(text));
  const isFixture = annotations.some((text) => /^@[\w.]*fixture\b/.test(text));
  return isTest && !isFixture && !ancestorsOf(node).some(isFunction) ? { title, body: child(node, "body") } : null;
}

/** What is computed in a name, as in `"reads " + format`, stands as the placeholder `%s`. */
function nameIn(title: SyntaxNode): string {
  if (isString(title)) return title.text.slice(1, -1).replace(/\\(['"`\\])/g, "$1");
  if (title.field === "name" || title.parent?.type === "token_tree") return title.text;
  if (!title.type.startsWith("binary")) return "";
  return title.children.flatMap((part) => (part.named ? nameIn(part) || "%s" : [])).join("");
}

/** Some grammars put annotations and doc comments beside what they belong to, and not inside it. */
function annotationsBefore(node: SyntaxNode): SyntaxNode[] {
  const siblings = node.parent?.children ?? [];
  const index = siblings.indexOf(node);
  let first = index;
  while (first > 0 && isPrefix(siblings[first - 1])) first--;
  return siblings.slice(first, index);
}

function isPrefix(node: SyntaxNode | undefined): boolean {
  return node !== undefined && node.type !== "inner_attribute_item" && (isAnnotation(node) || isComment(node));
}

function startOf(node: SyntaxNode): number {
  return (annotationsBefore(node).find(isAnnotation) ?? node).start;
}

function squeezed({ text }: SyntaxNode): string {
  return text.slice(0, 500).replace(/\s+/g, "");
}

function asMarker(node: SyntaxNode, pattern: RegExp | undefined): Marker | null {
  const text = markerText(node);
  if (text === null || !pattern?.test(text)) return null;
  return { text: text.replace(/(?<=\w)[(:=].*/, (rest) => (text.startsWith("#") ? rest : "")), line: node.line };
}

/** The text by which a node may turn tests off. Null if it is of a kind that never does. */
function markerText(node: SyntaxNode): string | null {
  if (isCall(node)) return node.field === "function" || node.parent?.type === "decorator" ? null : calleeOf(node);
  if (isAnnotation(node) || /^(?:raise_statement|assignment)$/.test(node.type)) return squeezed(node);
  if (isComment(node)) return /^\/\/ ?(?:go:|\+)build /.test(node.text) ? node.text.replace(/^\/\/ /, "//") : null;
  // In Ruby, a call without arguments is a bare word.
  if (
    node.type === "identifier" &&
    /^(?:body_statement|block_body|(?:if|unless)_modifier)$/.test(node.parent?.type ?? "")
  ) {
    return node.text;
  }
  if (node.type !== "pair" && node.type !== "simple_symbol") return null;
  const call = ancestorsOf(node).slice(0, 3).find(isCall);
  return call && /\b(?:it|test|describe|suite|context|specify)$/.test(calleeOf(call)) ? squeezed(node) : null;
}

/** The test that a marker is part of, or else the tests of the nearest group around it. One in a helper has none. */
function affectedBy(marker: SyntaxNode, tests: Test[]): Test[] {
  const own = tests.findLast((test) => contains(test, marker));
  // An annotation in a test's body belongs to one statement there.
  if (own) return isAnnotation(marker) && own.body && contains(own.body, marker) ? [] : [own];
  const siblings = marker.parent?.children ?? [];
  const annotated =
    isPrefix(marker) && !isComment(marker) && siblings.find((node) => node.start >= marker.end && !isPrefix(node));
  const scopes = annotated && marker.type === "attribute_item" ? [annotated] : [marker, ...ancestorsOf(marker)];
  for (const scope of scopes) {
    const inside = tests.filter((test) => contains(scope, test));
    if (inside.length > 0) return inside;
    const isHelper = isFunction(scope) && child(scope, "name") !== undefined;
    if (isHelper || (scope !== marker && /assignment|declarator|decorated|class/.test(scope.type))) break;
  }
  return [];
}
