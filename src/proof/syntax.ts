/** A node of a syntax tree, with tree-sitter's names. Offsets count UTF-16 code units, and lines count from 1. */
export type SyntaxNode = {
  type: string;
  /** Its role in its parent, such as `body` or `condition`. */
  field: string | null;
  /** False for keywords and punctuation. */
  named: boolean;
  text: string;
  start: number;
  end: number;
  line: number;
  endLine: number;
  parent: SyntaxNode | null;
  children: SyntaxNode[];
};

/** With `hasErrors`, parts of the file were not understood, and the tree holds the rest. */
export type SyntaxTree = { source: string; root: SyntaxNode; hasErrors: boolean };

/** Puts `text` in place of a range of the source. */
export type Edit = { start: number; end: number; text: string };

/** The edits must not overlap. */
export function applyEdits(source: string, edits: Edit[]): string {
  return edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((text, edit) => text.slice(0, edit.start) + edit.text + text.slice(edit.end), source);
}

/** The node and all that is inside it, in the order of the text, without the nodes that `skip` matches. */
export function walk(root: SyntaxNode, skip: (node: SyntaxNode) => boolean = () => false): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  const visit = (node: SyntaxNode): void => {
    if (skip(node)) return;
    nodes.push(node);
    node.children.forEach(visit);
  };
  visit(root);
  return nodes;
}

/** From the parent up to the root. */
export function ancestorsOf({ parent }: SyntaxNode): SyntaxNode[] {
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

export function child(node: SyntaxNode, field: string): SyntaxNode | undefined {
  return node.children.find((each) => each.field === field);
}

export function contains(outer: Pick<Edit, "start" | "end">, inner: Pick<Edit, "start" | "end">): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

// The grammars name the same things in different ways.

export const isComment = ({ type }: SyntaxNode): boolean => type.endsWith("comment");

export const isString = ({ type, named }: SyntaxNode): boolean => named && /string(?:_literal)?$/.test(type);

export const isImport = ({ type, named }: SyntaxNode): boolean =>
  named && /^(?:import_|future_import|use_declaration|using_directive|namespace_use_declaration)/.test(type);

export const isAnnotation = ({ type }: SyntaxNode): boolean =>
  /^(?:decorator|(?:marker_)?annotation|(?:inner_)?attribute_item|attribute_list)$/.test(type);

export const isCall = ({ type }: SyntaxNode): boolean =>
  /(?:^call|call_expression|invocation(?:_expression)?)$/.test(type);

export const isFunction = (node: SyntaxNode): boolean =>
  /function|method(?!_inv)|constructor|lambda$|lambda_expression|closure_expression|func_literal/.test(node.type) &&
  child(node, "body") !== undefined;

export function argumentsOf(call: SyntaxNode): SyntaxNode[] {
  const list = child(call, "arguments") ?? call.children.find(({ type }) => type === "token_tree");
  return (list?.children ?? [])
    .filter((node) => node.named && !isComment(node))
    .map((node) => (node.type === "argument" ? (node.children.at(-1) ?? node) : node));
}

/** What a call calls, as in `it.skip` or `assert_eq!`, without white space. Earlier arguments in a chain become `()`. */
export function calleeOf(call: SyntaxNode): string {
  const spell = (node: SyntaxNode): string => {
    if (node.field === "arguments" || node.type === "token_tree") return "()";
    if (node.field === "block" || node.field === "type_arguments" || isComment(node)) return "";
    return node.children.length === 0 ? node.text : node.children.map(spell).join("");
  };
  return spell(call).replace(/\(\)$/, "");
}

/** The words and signs of the code, without comments and layout. A string is one token, whatever its quotes. */
export function tokensIn(root: SyntaxNode, skip: (node: SyntaxNode) => boolean = () => false): SyntaxNode[] {
  const isLeftOut = (node: SyntaxNode): boolean =>
    isComment(node) || skip(node) || (node.parent !== null && isString(node.parent));
  return walk(root, isLeftOut).filter(
    (node) => isString(node) || (node.children.length === 0 && node !== root && !/^[,;\s]*$/.test(node.text)),
  );
}

export function spelling(token: SyntaxNode): string {
  return isString(token) ? token.text.replace(/['`]/g, '"').replaceAll("\r", "") : token.text;
}

/** Makes `statement` the first of a function's body. Null for a body that is one expression, unless it can be wrapped. */
export function atStartOf(body: SyntaxNode, statement: string, source: string): Edit | null {
  const at = (start: number, text: string): Edit => ({ start, end: start, text });
  const marginOf = ({ start }: SyntaxNode): string => source.slice(source.lastIndexOf("\n", start - 1) + 1, start);
  // On a line of its own where the others have one, which a formatter's check is more likely to take.
  const before = (first: SyntaxNode, separator: string): Edit =>
    at(first.start, marginOf(first).trim() === "" ? `${statement}\n${marginOf(first)}` : statement + separator);
  const [opening, next] = body.children;
  if (opening?.type === "{" && next) return before(next, " ");
  if (body.parent?.type === "arrow_function") {
    return { start: body.start, end: body.end, text: `{ ${statement} return ${body.text}; }` };
  }
  return /^(?:block|body_statement|block_body)$/.test(body.type) ? before(body, "; ") : null;
}
