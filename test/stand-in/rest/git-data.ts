import { z } from "zod";
import { commitAs, Person, resolveCommit } from "../actions/commits.ts";
import { findCommit } from "../git/commits.ts";
import { EMPTY_TREE, type GitObject, isSha, type Sha } from "../git/objects.ts";
import { type Entry, findEntry, isValidPath, readTree, typeOf, withEntry } from "../git/trees.ts";
import { found, parse, Refusal } from "../http/refusal.ts";
import { type Call, created, ok, pusher, REPO, type Reply, route } from "../http/route.ts";
import { base64Lines, gitCommitJson } from "../json/git.ts";
import { apiUrl, nodeId } from "../json/links.ts";
import type { Hub } from "../state.ts";
import { rawReply } from "./contents.ts";

const MAX_BLOB_BYTES = 40 * 2 ** 20;
// GitHub documents no limit for a new tree. It times out, and users report that from about here on.
const MAX_TREE_EDITS = 250;
const MAX_TREE_TEXT = 2 * 2 ** 20;

const NewBlob = z.object({ content: z.string(), encoding: z.enum(["utf-8", "base64"]).default("utf-8") });
const TreeEdit = z.object({
  path: z.string().refine(isValidPath, "tree.path contains a malformed path component"),
  mode: z.enum(["100644", "100755", "040000", "160000", "120000"]),
  type: z.enum(["blob", "tree", "commit"]).optional(),
  sha: z.string().nullish(),
  content: z.string().optional(),
});
const NewTree = z.object({ base_tree: z.string().optional(), tree: z.array(TreeEdit).min(1, "Invalid tree info") });
const NewCommit = z.object({
  message: z.string(),
  tree: z.string(),
  parents: z.array(z.string()).default([]),
  author: Person.optional(),
  committer: Person.optional(),
  signature: z.string().optional(),
});

async function isA(hub: Hub, type: GitObject["type"], sha: string): Promise<boolean> {
  return isSha(sha) && (await hub.objects.read(sha))?.type === type;
}

/** A commit or a ref stands for its tree. */
async function resolveTree(hub: Hub, name: string): Promise<Sha | undefined> {
  return (await isA(hub, "tree", name)) ? name : (await resolveCommit(hub, name))?.tree;
}

async function createBlob(call: Call): Promise<Reply> {
  pusher(call);
  const blob = parse(NewBlob, call.body);
  const content = Buffer.from(blob.content, blob.encoding);
  if (content.length > MAX_BLOB_BYTES) throw new Refusal(422, "Sorry, your input was too large to process.");
  const sha = await call.hub.objects.write({ type: "blob", content });
  return created({ sha, url: apiUrl(call.hub, `/git/blobs/${sha}`) });
}

async function getBlob({ hub, param, accept }: Call): Promise<Reply> {
  const object = await hub.objects.read(param("file_sha"));
  const { sha, content } = found(object?.type === "blob" ? object : undefined);
  if (accept.includes(".raw")) return rawReply(content);
  const url = apiUrl(hub, `/git/blobs/${sha}`);
  return ok({
    sha,
    node_id: nodeId("Blob", sha),
    url,
    size: content.length,
    content: base64Lines(content),
    encoding: "base64",
  });
}

/** Nothing stands for a deletion. */
async function entryFor(hub: Hub, root: Sha, edit: z.infer<typeof TreeEdit>): Promise<Entry | undefined> {
  const { path, mode, sha, content } = edit;
  const type = typeOf(mode);
  if ((sha === undefined) === (content === undefined)) {
    throw new Refusal(
      422,
      "Must supply either tree.sha or tree.content. Request will be rejected if both are present.",
    );
  }
  if (sha === null) {
    if (!(await findEntry(hub.objects, root, path))) throw new Refusal(422, "GitRPC::BadObjectState");
    return undefined;
  }
  if ((edit.type ?? type) !== type) throw new Refusal(422, `tree.mode ${mode} is not valid for a ${edit.type}`);
  const target = sha ?? (await hub.objects.write({ type: "blob", content: Buffer.from(content ?? "") }));
  // A submodule's commit lives in another repository.
  const valid = type === "commit" ? isSha(sha ?? "") : await isA(hub, type, target);
  if (!valid) throw new Refusal(422, `tree.sha ${target} is not a valid ${type}`);
  return { mode, sha: target };
}

async function createTree(call: Call): Promise<Reply> {
  const { hub } = call;
  pusher(call);
  const { base_tree, tree: edits } = parse(NewTree, call.body);
  if (
    edits.length > MAX_TREE_EDITS ||
    edits.reduce((sum, { content = "" }) => sum + content.length, 0) > MAX_TREE_TEXT
  ) {
    throw new Refusal(422, "Sorry, your request timed out. It's likely that your input was too large to process.");
  }
  let root = base_tree === undefined ? EMPTY_TREE : await resolveTree(hub, base_tree);
  if (!root) throw new Refusal(422, "base_tree is not a valid tree oid");
  for (const edit of edits) root = await withEntry(hub.objects, root, edit.path, await entryFor(hub, root, edit));
  return created(await treeJson(hub, root, false));
}

async function treeJson(hub: Hub, root: Sha, recursive: boolean): Promise<object> {
  const tree: object[] = [];
  async function visit(folder: Sha, prefix: string): Promise<void> {
    for (const [name, { mode, sha }] of await readTree(hub.objects, folder)) {
      const type = typeOf(mode);
      const size = type === "blob" ? (await hub.objects.read(sha))?.content.length : undefined;
      const url = type === "commit" ? undefined : apiUrl(hub, `/git/${type}s/${sha}`);
      tree.push({ path: prefix + name, mode, type, sha, size, url });
      if (recursive && type === "tree") await visit(sha, `${prefix}${name}/`);
    }
  }
  await visit(root, "");
  return { sha: root, url: apiUrl(hub, `/git/trees/${root}`), tree, truncated: false };
}

async function createCommit(call: Call): Promise<Reply> {
  const { hub } = call;
  const user = pusher(call);
  const draft = parse(NewCommit, call.body);
  if (!(await isA(hub, "tree", draft.tree))) throw new Refusal(422, "Tree SHA does not exist");
  for (const parent of draft.parents) {
    if (!(await isA(hub, "commit", parent)))
      throw new Refusal(422, "Parent SHA does not exist or is not a commit object");
  }
  return created(gitCommitJson(hub, await commitAs(hub, user, draft)));
}

export const gitDataRoutes = [
  route(`POST ${REPO}/git/blobs`, "contents", createBlob),
  route(`GET ${REPO}/git/blobs/{file_sha}`, "contents", getBlob),
  route(`POST ${REPO}/git/trees`, "contents", createTree),
  route(`GET ${REPO}/git/trees/{tree_sha}`, "contents", async ({ hub, param, query }) =>
    // Any value turns `recursive` on, even `false`.
    ok(await treeJson(hub, found(await resolveTree(hub, param("tree_sha"))), query("recursive") !== undefined)),
  ),
  route(`POST ${REPO}/git/commits`, "contents", createCommit),
  route(`GET ${REPO}/git/commits/{commit_sha}`, "contents", async ({ hub, param }) =>
    ok(gitCommitJson(hub, found(await findCommit(hub.objects, param("commit_sha"))))),
  ),
];
