export type Tree = Readonly<Record<string, string>>;

export type Commit = { sha: string; parents: Commit[]; tree: Tree; by: string; at: string };

/** A change, as the trees before and after it. */
export type Diff = { from: Tree; to: Tree };

export function changedPaths(from: Tree, to: Tree) {
  return Object.keys({ ...from, ...to }).filter((path) => from[path] !== to[path]);
}

export function withFiles(tree: Tree, files: Record<string, string | undefined>): Tree {
  return Object.fromEntries(Object.entries({ ...tree, ...files }).filter(([, text]) => text !== undefined));
}

/** The commit and its ancestors, oldest first. */
export function history(head: Commit, found = new Set<Commit>()) {
  if (found.has(head)) return found;
  for (const parent of head.parents) history(parent, found);
  return found.add(head);
}

/** A three-way merge. Null if it has a conflict. */
export function applied({ from, to }: Diff, onto: Tree): Tree | null {
  const { tree, conflicts } = automaticMerge({ from, to }, onto);
  return conflicts.length > 0 ? null : tree;
}

/** Git's automatic merge. A file that conflicts passes no command. */
export function automaticMerge({ from, to }: Diff, onto: Tree) {
  const merged = changedPaths(from, to).map((path) => [path, mergedFile(from[path], to[path], onto[path])]);
  const files = merged.map(([path, text]) => [path, text === null ? "<<<<<<< harmful" : text]);
  return {
    tree: withFiles(onto, Object.fromEntries(files)),
    conflicts: merged.flatMap(([path, text]) => (text === null ? path : [])),
  };
}

function mergedFile(base?: string, ours?: string, theirs?: string) {
  const whole = oneSide(base, ours, theirs);
  if (whole !== null) return whole;
  const [before, left, right] = [base, ours, theirs].map((text) => text?.split("\n") ?? []);
  if (before.length !== left.length || before.length !== right.length) return null;
  const lines = before.map((line, index) => oneSide(line, left[index], right[index]));
  return lines.includes(null) ? null : lines.join("\n");
}

function oneSide(base?: string, ours?: string, theirs?: string) {
  return theirs === base || theirs === ours ? ours : ours === base ? theirs : null;
}

/** Gives equal contents the same id, as git does. */
export class Objects<T> {
  readonly #ids = new Map<string, string>();
  readonly #contents = new Map<string, T>();

  id(content: T) {
    const key = typeof content === "string" ? content : JSON.stringify(Object.entries(content).sort());
    if (!this.#ids.has(key)) this.#ids.set(key, `object${this.#ids.size}`);
    this.#contents.set(this.#ids.get(key), content);
    return this.#ids.get(key);
  }

  get(id: string) {
    return this.#contents.get(id);
  }
}
