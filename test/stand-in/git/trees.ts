import { EMPTY_TREE, type Objects, type Sha } from "./objects.ts";

export type Mode = "100644" | "100755" | "120000" | "160000" | "040000";
export type Entry = { mode: Mode; sha: Sha };
export type Tree = Map<string, Entry>;

export const FOLDER = "040000";

export function typeOf(mode: Mode): "blob" | "tree" | "commit" {
  if (mode === FOLDER) return "tree";
  return mode === "160000" ? "commit" : "blob";
}

export async function readTree(objects: Objects, sha: Sha): Promise<Tree> {
  const object = await objects.read(sha);
  if (object?.type !== "tree") throw new Error(`${sha} is not a tree`);
  const { content } = object;
  const tree: Tree = new Map();
  for (let at = 0; at < content.length; ) {
    const space = content.indexOf(" ", at);
    const end = content.indexOf(0, space);
    const mode = content.toString("ascii", at, space).padStart(6, "0") as Mode;
    at = end + 21;
    tree.set(content.toString("utf8", space + 1, end), { mode, sha: content.toString("hex", end + 1, at) });
  }
  return tree;
}

export function writeTree(objects: Objects, tree: Tree): Promise<Sha> {
  // git sorts by bytes, and a folder as if its name ended in a slash.
  const key = ([name, { mode }]: [string, Entry]) => Buffer.from(mode === FOLDER ? `${name}/` : name);
  const parts = [...tree]
    .sort((a, b) => Buffer.compare(key(a), key(b)))
    .flatMap(([name, { mode, sha }]) => [Buffer.from(`${mode.replace(/^0/, "")} ${name}\0`), Buffer.from(sha, "hex")]);
  return objects.write({ type: "tree", content: Buffer.concat(parts) });
}

/** The empty path names the tree itself. */
export async function findEntry(objects: Objects, tree: Sha, path: string): Promise<Entry | undefined> {
  let entry: Entry | undefined = { mode: FOLDER, sha: tree };
  for (const name of path.split("/").filter(Boolean)) {
    if (entry?.mode !== FOLDER) return undefined;
    entry = (await readTree(objects, entry.sha)).get(name);
  }
  return entry;
}

/** Sets or removes one path, and drops the folders that this leaves empty. */
export async function withEntry(objects: Objects, root: Sha, path: string, entry: Entry | undefined): Promise<Sha> {
  const tree = await readTree(objects, root);
  const [name = "", ...rest] = path.split("/");
  let next = entry;
  if (rest.length > 0) {
    const folder = tree.get(name);
    const inner = folder?.mode === FOLDER ? folder.sha : EMPTY_TREE;
    next = { mode: FOLDER, sha: await withEntry(objects, inner, rest.join("/"), entry) };
  }
  if (next && next.sha !== EMPTY_TREE) tree.set(name, next);
  else tree.delete(name);
  return writeTree(objects, tree);
}

export function isValidPath(path: string): boolean {
  return !path.includes("\0") && path.split("/").every((name) => !["", ".", "..", ".git"].includes(name.toLowerCase()));
}
