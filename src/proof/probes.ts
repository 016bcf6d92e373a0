import { diffArrays } from "diff";
import { isTestFile } from "./file-kinds.ts";
import { inBackticks, type JudgedFile } from "./finding.ts";
import { type Language, languageOf } from "./languages.ts";
import { MAX_PROBES } from "./proof.ts";
import { readTests } from "./read-tests.ts";
import {
  ancestorsOf,
  applyEdits,
  atStartOf,
  calleeOf,
  child,
  contains,
  type Edit,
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

/** A small fault in a changed line. `fault` continues "the tests still pass if"; `text` gives the faulty file, `tree` the sound one. */
export type Probe = { path: string; line: number; fault: string; text(): string; tree: SyntaxTree };

type Fault = { edit: Edit | null; fault: string };
type Mutator = (node: SyntaxNode, language: Language, source: string) => Fault | null;

const MAX_EMPTIED_AROUND = 2;

const notShipped = /^(?:docs?|examples?|samples?|bench(?:es|marks?)?)\//;

/** The probes of a change, in the order in which to try them: one of each kind in turn, and the files in turn. */
export function probesFor(files: JudgedFile[]): Probe[] {
  const changed = files
    .flatMap(({ path, syntax: { before, after } }) =>
      after && !isTestFile(path) && !notShipped.test(path) && !isReformatted(before, after)
        ? [{ path, after, lines: changedLines(before, after) }]
        : [],
    )
    .toSorted((a, b) => b.lines.size - a.lines.size);
  const own = changed.map(({ path, after, lines }) => probesIn(path, after, (line) => lines.has(line)));
  const small = inTurn(own);
  // Honest tests can miss every small fault in a line or two. Before they are doubted, they get the largest.
  const around = inTurn(changed.map(({ path, after, lines }) => emptiedAround(path, after, [...lines])))
    .filter(
      ({ path, line, fault }) =>
        !small.some((each) => each.path === path && each.line === line && each.fault === fault),
    )
    .slice(0, MAX_EMPTIED_AROUND);
  return small.toSpliced(MAX_PROBES - around.length, 0, ...around);
}

export function probesIn(path: string, tree: SyntaxTree, isChanged: (line: number) => boolean): Probe[] {
  const nodes = productCode(path, tree).filter((node) => isChanged(node.line));
  const isNew = (node: SyntaxNode): boolean =>
    tokensIn(node).every(({ line }) => isChanged(line) || line === node.endLine);
  const candidates = nodes.filter((node) => !isFunction(node) || isNew(node));
  return inTurn(mutators.map((mutator) => mutate(path, tree, candidates, mutator)));
}

function emptiedAround(path: string, tree: SyntaxTree, lines: number[]): Probe[] {
  const tokens = productCode(path, tree).filter((node) => node.children.length === 0 && lines.includes(node.line));
  const functions = tokens.filter(({ named }) => named).flatMap((token) => ancestorsOf(token).find(isFunction) ?? []);
  return mutate(path, tree, [...new Set(functions)], emptyBody);
}

function mutate(path: string, tree: SyntaxTree, nodes: SyntaxNode[], mutator: Mutator): Probe[] {
  const [language, { source }] = [languageOf(path), tree];
  return nodes.flatMap((node) => {
    const { edit, fault = "" } = (language && mutator(node, language, source)) ?? {};
    return edit ? [{ path, line: node.line, fault, tree, text: () => applyEdits(source, [edit]) }] : [];
  });
}

function inTurn<T>(lists: T[][]): T[] {
  const ranked = lists.flatMap((list) => list.map((item, rank) => ({ item, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

/** Whether the syntax tree is the same, but for comments, separators and brackets that change no grouping. */
function isReformatted(before: SyntaxTree | null, after: SyntaxTree): boolean {
  const shapeOf = (node: SyntaxNode): string => {
    if (isComment(node) || (!node.named && /^[(),;]$/.test(node.text))) return "";
    if (isString(node) || node.children.length === 0) return `${spelling(node)} `;
    const inner = node.children.map(shapeOf).join("");
    return node.type === "parenthesized_expression" ? inner : `${node.type}(${inner})`;
  };
  return before !== null && !before.hasErrors && !after.hasErrors && shapeOf(before.root) === shapeOf(after.root);
}

/** The lines whose code differs. Comments and indentation are no code. */
function changedLines(before: SyntaxTree | null, after: SyntaxTree): Set<number> {
  const linesOf = (tree: SyntaxTree | null): [number, string][] => {
    const lines = new Map<number, string>();
    for (const token of tree ? tokensIn(tree.root) : []) {
      lines.set(token.line, `${lines.get(token.line) ?? ""} ${spelling(token)}`);
    }
    return [...lines];
  };
  const [was, is] = [linesOf(before), linesOf(after)];
  const parts = diffArrays(was, is, { comparator: (a, b) => a[1] === b[1], maxEditLength: 5_000 });
  const added = parts?.flatMap(({ added, value }) => (added ? value : [])) ?? is;
  return new Set(added.map(([line]) => line));
}

const logging =
  /^(?:(?:self|this)(?:\.|->)|[$@])?_?(?:log|logger|logging|warnings|tracing|metrics|slog|Debug|Trace)(?:\.|::|->)|^console\.(?:debug|warn|trace)|^(?:debug|deprecate|warn|(?:debug_)?assert\w*!?|(?:trace|debug|info|warn|error)!|require|import)$/i;

/** Without what tests should not have to pin down: logging, the text of errors, types, imports and annotations. */
function productCode(path: string, tree: SyntaxTree): SyntaxNode[] {
  const { inline } = readTests(path, tree);
  return walk(tree.root, (node) => {
    if (isComment(node) || isImport(node) || isAnnotation(node) || inline.some((range) => contains(range, node)))
      return true;
    if (/^(?:type|type_annotation|type_alias_declaration|interface_declaration|ambient_declaration)$/.test(node.type))
      return true;
    if (node.field === "source" || /^(?:throw|raise|assert)_statement$/.test(node.parent?.type ?? "")) return true;
    const [only] = node.type === "expression_statement" ? node.children : [node];
    // A string that stands alone is documentation.
    return only !== undefined && ((only !== node && isString(only)) || (isCall(only) && logging.test(calleeOf(only))));
  });
}

const replace = ({ start, end }: SyntaxNode, text: string): Edit => ({ start, end, text });

function quoted({ text }: SyntaxNode): string {
  const line = text.replace(/\s+/g, " ");
  return inBackticks(line.length > 60 ? `${line.slice(0, 59)}…` : line);
}

const emptyBody: Mutator = (node, language, source) => {
  const body = isFunction(node) ? child(node, "body") : undefined;
  // A closure's type is not written down, and nor is what it could return.
  if (!body || /lambda|closure/.test(node.type) || !body.children.concat(body).some(doesSomething)) return null;
  const name = child(node, "name") ?? (node.parent && child(node.parent, "name"));
  const edit = atStartOf(body, language.leave(node), source);
  return { edit, fault: `${name ? quoted(name) : "this function"} does nothing` };
};

function doesSomething(node: SyntaxNode): boolean {
  if (/^(?:statement_)?block$|^compound_statement$|^body_statement$/.test(node.type)) return false;
  return node.named && !isComment(node) && !/^(?:pass|\.\.\.|(?:"""|''').*)$/s.test(node.text);
}

const negateCondition: Mutator = (node, { not = "!" }) => {
  const isBranch = /^(?:if|elif|elsif|else_if|unless|ternary|conditional)(?:_|$)/.test(node.parent?.type ?? "");
  if (node.field !== "condition" || !isBranch || node.type.startsWith("let_")) return null;
  const negated = node.type === "parenthesized_expression" ? `(${not}${node.text})` : `${not}(${node.text})`;
  return { edit: replace(node, negated), fault: `the condition ${quoted(node)} is negated` };
};

function swapping(...pairs: [string, string][]): Mutator {
  const swaps = new Map(pairs.flatMap(([a, b]) => [[a, b] as const, [b, a] as const]));
  return (node) => {
    const other = swaps.get(node.text);
    const { type = "", children = [] } = node.parent ?? {};
    const isOperator = !node.named && /^(?:binary|boolean_operator|comparison_operator)/.test(type);
    if (!other || !isOperator || (node.text === "+" && children.some(isString))) return null;
    return { edit: replace(node, other), fault: `this ${quoted(node)} becomes ${inBackticks(other)}` };
  };
}

const changeValue: Mutator = (node) => {
  const other = node.named && node.field !== "key" ? otherValue(node) : null;
  if (other === null) return null;
  return { edit: replace(node, other), fault: `this ${quoted(node)} becomes ${quoted({ ...node, text: other })}` };
};

function otherValue(node: SyntaxNode): string | null {
  const { type, text } = node;
  if (/^(?:true|false|boolean|boolean_literal)$/.test(type)) {
    return { true: "false", false: "true", True: "False", False: "True" }[text] ?? null;
  }
  if (/number|int/.test(type) && /^(?:0|[1-9]\d{0,14})(?:\.\d+)?$/.test(text)) {
    return text.replace(/^\d+/, (whole) => String(Number(whole) + 1));
  }
  if (type === "regex") return `/x${text.slice(1)}`;
  const [, opening, content, closing] =
    (isString(node) && /^([\w@$]*#*("""|'''|["'`]))(.*)(\2#*)$/.exec(text)?.toSpliced(2, 1)) || [];
  if (opening === undefined) return null;
  // The compiler checks the placeholders of a macro's format, so they must stay.
  return `${opening}x${node.parent?.type === "token_tree" || content === "x" ? content : ""}${closing}`;
}

const removeStatement: Mutator = (node, { emptyStatement = "{}" }) => {
  const [first] = node.children;
  const isCallAlone = node.type === "expression_statement" && first !== undefined && isCall(first);
  const setsField =
    /^(?:expression|assignment)_statement$/.test(node.type) && /^[\w$]+(?:\.|\[|->)[^=(]*=[^=]/.test(node.text);
  if (!(isCallAlone || setsField || /^(?:throw|raise)_statement$/.test(node.type))) return null;
  if (!ancestorsOf(node).some(isFunction) || /^super\b/.test(node.text)) return null;
  return { edit: replace(node, emptyStatement), fault: `${quoted(node)} is left out` };
};

/** Those that tests are most likely to catch come first, since the first catch ends the wait. */
const mutators: Mutator[] = [
  emptyBody,
  negateCondition,
  swapping(["<", "<="], [">", ">="]),
  swapping(["==", "!="], ["===", "!=="], ["&&", "||"], ["and", "or"], ["is", "is not"], ["+", "-"], ["*", "/"]),
  changeValue,
  removeStatement,
];
