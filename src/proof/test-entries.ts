// JavaScript has two lists around its tests that grow whenever tests are added: what it requires, and tables of cases.

import {
  ancestorsOf,
  argumentsOf,
  calleeOf,
  child,
  isCall,
  isComment,
  isString,
  type SyntaxNode,
  spelling,
  tokensIn,
  walk,
} from "./syntax.ts";

/** A required name or a table's row. A new one does no more to the old tests than a new import or a new test does. */
export type Entry = { node: SyntaxNode; text: string; binds?: string };

/** `nodes` are all of a file's, and `tests` those that declare a test. */
export function entriesIn(nodes: SyntaxNode[], tests: Set<SyntaxNode>): Entry[] {
  const tables = nodes.filter((node) => node.type === "array" && isTable(node, tests));
  const rows = tables
    .flatMap(partsOf)
    .filter(isData)
    .map((node) => ({ node, text: textOf(node) }));
  return [...nodes.flatMap(requiredBy), ...rows];
}

const partsOf = ({ children }: SyntaxNode): SyntaxNode[] => children.filter((node) => node.named && !isComment(node));

const textOf = (node: SyntaxNode): string => JSON.stringify(tokensIn(node).map(spelling));

/** Empty unless `node` is a declaration at the top of the file that only requires, as `const { a, b } = require("c")` does. */
function requiredBy(node: SyntaxNode): Entry[] {
  if (node.parent?.type !== "program" || !/^(?:lexical|variable)_declaration$/.test(node.type)) return [];
  const entries: Entry[] = [];
  for (const declarator of partsOf(node)) {
    const [target, value] = [child(declarator, "name"), child(declarator, "value")];
    if (!target || !value || !isRequire(value)) return [];
    for (const { type, text } of target.type === "object_pattern" ? partsOf(target) : [target]) {
      if (!type.includes("identifier")) return [];
      entries.push({ node, text: `${type} ${text} ${textOf(value)}`, binds: text });
    }
  }
  return entries;
}

function isRequire(node: SyntaxNode): boolean {
  const object = node.type === "member_expression" && child(node, "object");
  return object ? isRequire(object) : isCall(node) && calleeOf(node) === "require" && argumentsOf(node).every(isData);
}

/** Whether all that is done with the array is to declare tests for each of its rows. */
function isTable(array: SyntaxNode, tests: Set<SyntaxNode>): boolean {
  const [declarator, , scope] = ancestorsOf(array);
  const name = declarator?.type === "variable_declarator" && child(declarator, "name");
  const uses =
    name && scope
      ? walk(scope).filter((node) => node !== name && node.type !== "string_fragment" && node.text === name.text)
      : [array];
  return uses.length > 0 && uses.every((use) => isRunAsTests(use, tests));
}

/** The body of the loop over `use`, if each of its turns sees one row, and nothing of the others or of their number. */
function bodyOfLoopOver(use: SyntaxNode): SyntaxNode | undefined {
  const [parent, call] = ancestorsOf(use);
  if (parent?.type === "for_in_statement") {
    return use.field === "right" &&
      /^for\s*\(\s*(?:const|let)\b/.test(parent.text) &&
      child(parent, "operator")?.text === "of"
      ? child(parent, "body")
      : undefined;
  }
  const [callback] =
    call && isCall(call) && use.field === "object" && /\.forEach$/.test(calleeOf(call)) ? argumentsOf(call) : [];
  if (!callback || /\barguments\b/.test(callback.text)) return undefined;
  const list = child(callback, "parameters");
  const [first, second] = list ? partsOf(list) : [];
  return second || first?.text.startsWith("...") ? undefined : child(callback, "body");
}

function isRunAsTests(use: SyntaxNode, tests: Set<SyntaxNode>): boolean {
  const body = bodyOfLoopOver(use);
  if (!body) return false;
  const statements = body.type === "statement_block" ? partsOf(body) : [body];
  const isTest = (node: SyntaxNode): boolean =>
    tests.has(node) || (node.type === "expression_statement" && partsOf(node).every((part) => tests.has(part)));
  return statements.length > 0 && statements.every(isTest);
}

const dataTypes =
  /^(?:object|array|pair|property_identifier|number|true|false|null|undefined|regex\w*|unary_expression)$/;

/** Whether it is a value that is written out, so that no code runs to make it. */
function isData(value: SyntaxNode): boolean {
  const isPlainString = (node: SyntaxNode): boolean => isString(node) && !node.text.includes("${");
  return walk(value, (node) => isComment(node) || isPlainString(node)).every(
    ({ named, type }) => !named || dataTypes.test(type),
  );
}
