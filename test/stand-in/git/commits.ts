import type { Objects, Sha } from "./objects.ts";

export type Identity = { name: string; email: string; date: string };
export type Commit = {
  sha: Sha;
  tree: Sha;
  parents: Sha[];
  author: Identity;
  committer: Identity;
  message: string;
  /** `payload` is what was signed: the commit without its `gpgsig` header. */
  signed?: { signature: string; payload: string };
};

export const timestamp = (time: number = Date.now()): string => new Date(time).toISOString().replace(/\.\d+Z$/, "Z");

/** Follows an annotated tag to its commit. */
export async function findCommit(objects: Objects, sha: string): Promise<Commit | undefined> {
  const object = await objects.read(sha);
  if (object?.type !== "commit" && object?.type !== "tag") return undefined;
  const [head = "", ...paragraphs] = object.content.toString().split("\n\n");
  const fields = (name: string) =>
    head.split("\n").flatMap((line) => (line.startsWith(`${name} `) ? [line.slice(name.length + 1)] : []));
  if (object.type === "tag") return findCommit(objects, fields("object").join());
  const [header, signature] = /\ngpgsig (.*(?:\n .*)*)/.exec(head) ?? [];
  const payload = header && [head.replace(header, ""), ...paragraphs].join("\n\n");
  return {
    ...(payload && { signed: { signature: signature.replaceAll("\n ", "\n"), payload } }),
    sha: object.sha,
    tree: fields("tree").join(),
    parents: fields("parent"),
    author: parseIdentity(fields("author").join()),
    committer: parseIdentity(fields("committer").join()),
    message: paragraphs.join("\n\n").trimEnd(),
  };
}

export async function readCommit(objects: Objects, sha: Sha): Promise<Commit> {
  const commit = await findCommit(objects, sha);
  if (!commit) throw new Error(`${sha} is not a commit`);
  return commit;
}

export async function writeCommit(objects: Objects, commit: Omit<Commit, "sha">, signature?: string): Promise<Commit> {
  const lines = [
    `tree ${commit.tree}`,
    ...commit.parents.map((parent) => `parent ${parent}`),
    `author ${formatIdentity(commit.author)}`,
    `committer ${formatIdentity(commit.committer)}`,
    ...(signature ? [`gpgsig ${signature.split("\n").join("\n ")}`] : []),
    "",
    commit.message,
  ];
  return readCommit(objects, await objects.write({ type: "commit", content: Buffer.from(lines.join("\n")) }));
}

/** `head` and its ancestors, each after its parents. The missing parents of a shallow repository are passed over. */
export async function history(objects: Objects, head: Sha): Promise<Commit[]> {
  const ordered: Commit[] = [];
  const seen = new Set<Sha>();
  const stack: (Sha | Commit)[] = [head];
  for (let next = stack.pop(); next; next = stack.pop()) {
    if (typeof next !== "string") ordered.push(next);
    else if (!seen.has(next)) {
      seen.add(next);
      const commit = await findCommit(objects, next);
      if (commit) stack.push(commit, ...commit.parents.toReversed());
    }
  }
  return ordered;
}

export type Comparison = { ahead: Commit[]; behind: number; mergeBase: Commit | undefined };

/** `ahead` holds the commits that only `head` has, oldest first. */
export async function compare(objects: Objects, base: Sha, head: Sha): Promise<Comparison> {
  const inBase = new Set((await history(objects, base)).map(({ sha }) => sha));
  const inHead = await history(objects, head);
  const ahead = inHead.filter(({ sha }) => !inBase.has(sha));
  return {
    ahead,
    behind: inBase.size - (inHead.length - ahead.length),
    mergeBase: inHead.findLast(({ sha }) => inBase.has(sha)),
  };
}

function parseIdentity(line: string): Identity {
  const [, name = "", email = "", seconds = "0"] = /^(.*?) ?<(.*)> (\d+)/.exec(line) ?? [];
  return { name, email, date: timestamp(Number(seconds) * 1000) };
}

function formatIdentity({ name, email, date }: Identity): string {
  const clean = (text: string) => text.replace(/[<>\n]/g, "");
  return `${clean(name)} <${clean(email)}> ${Math.floor(Date.parse(date) / 1000)} +0000`;
}
