import { createRequire } from "node:module";
import type { Parser, TreeCursor } from "web-tree-sitter";
import { languageOf } from "../../proof/languages.ts";
import type { SyntaxNode, SyntaxTree } from "../../proof/syntax.ts";

/** Larger or deeper files are generated, and reading one would hold up the whole server. */
const MAX_CHARS = 500_000;
const MAX_DEPTH = 400;

let runtime: Promise<typeof import("web-tree-sitter")> | undefined;
const parsers = new Map<string, Promise<Parser>>();

async function loadParser(grammar: string): Promise<Parser> {
  runtime ??= import("web-tree-sitter").then((module) => module.Parser.init().then(() => module));
  const { Language, Parser } = await runtime;
  const file = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Language.load(file));
}

/** Null for a file of no known language, or one that is too large. */
export async function parse(path: string, source: string | null): Promise<SyntaxTree | null> {
  const grammar = languageOf(path)?.grammar;
  if (!grammar || source === null || source.length > MAX_CHARS) return null;
  const loading = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, loading);
  const tree = (await loading).parse(source);
  if (!tree) return null;
  const cursor = tree.walk();
  try {
    const root = copy(cursor, source, null, 0);
    return root && { source, root, hasErrors: tree.rootNode.hasError };
  } finally {
    cursor.delete();
    tree.delete();
  }
}

/** Tree-sitter's nodes live in WebAssembly memory, which no garbage collector frees. Null if it is too deep. */
function copy(cursor: TreeCursor, source: string, parent: SyntaxNode | null, depth: number): SyntaxNode | null {
  if (depth > MAX_DEPTH) return null;
  const { startIndex: start, endIndex: end } = cursor;
  const node: SyntaxNode = {
    type: cursor.nodeType,
    field: cursor.currentFieldName,
    named: cursor.nodeIsNamed,
    text: source.slice(start, end),
    start,
    end,
    line: cursor.startPosition.row + 1,
    endLine: cursor.endPosition.row + 1,
    parent,
    children: [],
  };
  for (let more = cursor.gotoFirstChild(); more; more = cursor.gotoNextSibling()) {
    const child = copy(cursor, source, node, depth + 1);
    if (!child) return null;
    node.children.push(child);
  }
  if (node.children.length > 0) cursor.gotoParent();
  return node;
}
