import { posix } from "node:path";
import { z } from "zod";
import { commitAs, Person, resolveCommit } from "../actions/commits.ts";
import { moveRef } from "../actions/refs.ts";
import { findCommit } from "../git/commits.ts";
import { EMPTY_TREE } from "../git/objects.ts";
import { type Entry, FOLDER, findEntry, isValidPath, type Mode, readTree, withEntry } from "../git/trees.ts";
import { found, parse, Refusal } from "../http/refusal.ts";
import { type Call, ok, pusher, REPO, type Reply, route } from "../http/route.ts";
import { base64Lines, gitCommitJson } from "../json/git.ts";
import { apiUrl, encodePath, webUrl } from "../json/links.ts";
import { branchHead, type Hub } from "../state.ts";

const PATH = `${REPO}/contents/{path}`;
const MAX_INLINE_BYTES = 2 ** 20;
const TYPES: Partial<Record<Mode, string>> = { [FOLDER]: "dir", "120000": "symlink" };

const Change = z.object({
  message: z.string(),
  sha: z.string().optional(),
  branch: z.string().optional(),
  author: Person.optional(),
  committer: Person.optional(),
});
const Content = z.object({ content: z.string().regex(/^[\w+/=\s]*$/, "content is not valid Base64") });

export function rawReply(raw: Buffer): Reply {
  return { status: 200, raw, headers: { "content-type": "application/vnd.github.raw; charset=utf-8" } };
}

async function contentOf(hub: Hub, { mode, sha }: Entry): Promise<Buffer> {
  return (mode !== FOLDER && mode !== "160000" && (await hub.objects.read(sha))?.content) || Buffer.alloc(0);
}

/** As in GitHub's listings, a submodule has the type `file`. */
async function entryJson(hub: Hub, ref: string, path: string, entry: Entry): Promise<object> {
  const kind = entry.mode === FOLDER ? "tree" : "blob";
  const self = apiUrl(hub, `/contents/${encodePath(path)}?ref=${encodeURIComponent(ref)}`);
  const git = apiUrl(hub, `/git/${kind}s/${entry.sha}`);
  const html = webUrl(hub, `/${kind}/${encodePath(`${ref}/${path}`)}`);
  return {
    type: TYPES[entry.mode] ?? "file",
    name: posix.basename(path),
    path,
    sha: entry.sha,
    size: (await contentOf(hub, entry)).length,
    url: self,
    git_url: git,
    html_url: html,
    download_url: kind === "blob" ? webUrl(hub, `/raw/${encodePath(`${ref}/${path}`)}`) : null,
    _links: { self, git, html },
  };
}

async function getContents({ hub, param, query, accept }: Call): Promise<Reply> {
  const ref = query("ref") || hub.defaultBranch;
  const path = param("path").replace(/^\/+|\/+$/g, "");
  const { tree } = found(await resolveCommit(hub, ref), `No commit found for the ref ${ref}`);
  const entry = found(await findEntry(hub.objects, tree, path));
  if (entry.mode === FOLDER) {
    const entries = [...(await readTree(hub.objects, entry.sha))];
    return ok(await Promise.all(entries.map(([name, child]) => entryJson(hub, ref, posix.join(path, name), child))));
  }
  const content = await contentOf(hub, entry);
  if (accept.includes(".raw")) return rawReply(content);
  const listed = await entryJson(hub, ref, path, entry);
  if (entry.mode === "120000") return ok({ ...listed, target: content.toString() });
  if (entry.mode === "160000") return ok({ ...listed, type: "submodule", submodule_git_url: webUrl(hub, ".git") });
  if (content.length > MAX_INLINE_BYTES) return ok({ ...listed, encoding: "none", content: "" });
  return ok({ ...listed, encoding: "base64", content: base64Lines(content) });
}

/** Deletes the file when there is no `content`. */
async function changeFile(call: Call, content: Buffer | undefined): Promise<Reply> {
  const { hub } = call;
  const user = pusher(call);
  const path = call.param("path");
  const { branch = hub.defaultBranch, sha, message, committer, author = committer } = parse(Change, call.body);
  if (!isValidPath(path)) throw new Refusal(422, "path contains a malformed path component");
  const parent = await findCommit(hub.objects, branchHead(hub, branch) ?? "");
  if (!parent && hub.refs.size > 0) throw new Refusal(404, `Branch ${branch} not found`);
  const root = parent?.tree ?? EMPTY_TREE;
  const old = await findEntry(hub.objects, root, path);
  if (!old && !content) throw new Refusal(404, "Not Found");
  if (old?.mode === FOLDER) throw new Refusal(422, `${path} is not a file`);
  if (old && !sha) throw new Refusal(422, 'Invalid request.\n\n"sha" wasn\'t supplied.');
  if (old && sha !== old.sha) throw new Refusal(409, `${path} does not match ${sha}`);

  const mode = old?.mode === "100755" ? old.mode : "100644";
  const entry: Entry | undefined = content && { mode, sha: await hub.objects.write({ type: "blob", content }) };
  const tree = await withEntry(hub.objects, root, path, entry);
  const commit = await commitAs(hub, user, { tree, parents: parent ? [parent.sha] : [], message, author, committer });
  await moveRef(hub, user, `refs/heads/${branch}`, commit.sha);
  const body = {
    content: entry ? await entryJson(hub, branch, path, entry) : null,
    commit: gitCommitJson(hub, commit),
  };
  return { status: old ? 200 : 201, body };
}

export const contentRoutes = [
  route(`GET ${PATH}`, "contents", getContents),
  route(`PUT ${PATH}`, "contents", (call) =>
    changeFile(call, Buffer.from(parse(Content, call.body).content, "base64")),
  ),
  route(`DELETE ${PATH}`, "contents", (call) => changeFile(call, undefined)),
];
