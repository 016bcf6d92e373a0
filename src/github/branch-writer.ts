import { isUtf8 } from "node:buffer";
import { z } from "zod";
import {
  type BranchWriter,
  branchHasMoved,
  type MadeCommit,
  type NewCommit,
  type Written,
} from "../git/branch-writer.ts";
import { type Sha, SUBMODULE_MODE } from "../git/objects.ts";
import { type Api, LAG_MS } from "./client.ts";
import { isGraphqlError, isUnknownField, orRefusal } from "./errors.ts";
import { addressesOf, commitsBefore, forcePushesField, forcePushesSchema, headOf } from "./repository.ts";

/** Text up to this size travels inside the tree request, which saves a write for each file. */
const INLINE_BYTES = 100_000;

/** GitHub times out on a larger request for a tree, so a large commit's tree is built in several. */
const TREE_LIMITS = { entries: 100, bytes: 1_000_000 };
/** For the rest of the request. */
const ROOM_AROUND_ENTRY = 100;

const forcePushesQuery = `query ForcePushes($owner: String!, $repo: String!, $pull: Int!) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $pull) { ${forcePushesField} } }
}`;
const forcePushesReply = z.object({
  repository: z.object({ pullRequest: z.object({ forcePushes: forcePushesSchema }) }),
});

type TreeEntry = NonNullable<Parameters<Api["octokit"]["rest"]["git"]["createTree"]>[0]>["tree"][number];

/** Commits are made through the API with no author or committer, which is what makes GitHub sign them. */
export function branchWriter(api: Api, branch: string, pull: number | null): BranchWriter {
  const { git, repos } = api.octokit.rest;
  const { at } = api;
  return {
    head: () => headOf(api, branch),
    commit: (commit) => orRefusal(createCommit(api, commit)),
    create: (sha) => written(git.createRef({ ...at, ref: `refs/heads/${branch}`, sha })),
    fastForward: (from, to) => fastForward(api, branch, from, to),
    async wasForcedOff(commit, parent) {
      if (pull === null) return false;
      const { repository } = forcePushesReply.parse(await api.octokit.graphql(forcePushesQuery, { ...at, pull }));
      return (await commitsBefore(api, repository.pullRequest.forcePushes, parent)).includes(commit);
    },
    merge: (base) =>
      orRefusal(
        repos.merge({ ...at, base: branch, head: base }).then(({ status, data }) => (status === 201 ? data.sha : null)),
      ),
  };
}

/** Only GraphQL can make the update depend on the head. With REST, a force-push to an ancestor just before would be undone. */
async function fastForward(api: Api, branch: string, from: Sha, to: Sha): Promise<Written<null>> {
  const update = { name: `refs/heads/${branch}`, beforeOid: from, afterOid: to, force: false };
  const input = { repositoryId: (await addressesOf(api)).nodeId, refUpdates: [update] };
  const mutation = "mutation ($input: UpdateRefsInput!) { updateRefs(input: $input) { clientMutationId } }";
  try {
    await api.octokit.graphql(mutation, { input });
    return { kind: "done", value: null };
  } catch (error) {
    if (!isGraphqlError(error)) throw error;
    if ((await headOf(api, branch)) !== from) return branchHasMoved;
    if (!isUnknownField(error)) {
      // That read may have lagged behind a force-push, which REST would undo.
      await api.clock.sleep(LAG_MS);
      if ((await headOf(api, branch)) !== from) return branchHasMoved;
    }
    // So something else refused it. REST names the rule that did, and also works where the mutation is not offered.
    return written(api.octokit.rest.git.updateRef({ ...api.at, ref: `heads/${branch}`, sha: to, force: false }));
  }
}

function written(request: Promise<unknown>): Promise<Written<null>> {
  return orRefusal(request.then(() => null));
}

async function createCommit(api: Api, wanted: NewCommit): Promise<MadeCommit> {
  const { parent, merged, parentTree, message, files } = wanted;
  const { git } = api.octokit.rest;
  let tree = parentTree;
  let batch: TreeEntry[] = [];
  let bytes = 0;
  async function writeBatch(): Promise<void> {
    tree = (await git.createTree({ ...api.at, base_tree: tree, tree: batch })).data.sha;
    [batch, bytes] = [[], 0];
  }
  // Deletions first, so that a file can take the place of a directory.
  for (const file of files.toSorted((a, b) => Number(a.blob !== null) - Number(b.blob !== null))) {
    const entry = await treeEntry(api, file);
    const size = Buffer.byteLength(JSON.stringify(entry)) + ROOM_AROUND_ENTRY;
    if (batch.length === TREE_LIMITS.entries || bytes + size > TREE_LIMITS.bytes) await writeBatch();
    batch.push(entry);
    bytes += size;
  }
  if (batch.length > 0) await writeBatch();
  const parents = merged ? [parent, merged] : [parent];
  const { data } = await git.createCommit({ ...api.at, message, tree, parents });
  return { commit: data.sha, tree, object: signedObject.safeParse(data.verification).data };
}

/** The payload is the commit without its signature, which git stores as the last header, with its lines indented. */
const signedObject = z
  .object({ payload: z.string(), signature: z.string() })
  .transform(({ payload, signature }) =>
    payload.replace("\n\n", () => `\ngpgsig ${signature.replaceAll("\n", "\n ")}\n\n`),
  );

async function treeEntry(api: Api, { path, mode, blob, read }: NewCommit["files"][number]): Promise<TreeEntry> {
  const entry = { path, mode: mode as TreeEntry["mode"], type: mode === SUBMODULE_MODE ? "commit" : "blob" } as const;
  if (blob === null || mode === SUBMODULE_MODE) return { ...entry, sha: blob };

  const bytes = await read(blob);
  const isPlainText = bytes.length > 0 && bytes.length <= INLINE_BYTES && isUtf8(bytes) && !bytes.includes(0);
  if (isPlainText) return { ...entry, content: bytes.toString() };
  const upload = { ...api.at, content: bytes.toString("base64"), encoding: "base64" };
  return { ...entry, sha: (await api.octokit.rest.git.createBlob(upload)).data.sha };
}
