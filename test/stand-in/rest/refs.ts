import { z } from "zod";
import { moveRef } from "../actions/refs.ts";
import { compare, readCommit } from "../git/commits.ts";
import { isSha, type Sha } from "../git/objects.ts";
import { isValidRef } from "../git/repository.ts";
import { paged } from "../http/paging.ts";
import { found, parse, Refusal } from "../http/refusal.ts";
import { type Call, created, NO_CONTENT, ok, pusher, REPO, type Reply, route } from "../http/route.ts";
import { commitJson } from "../json/git.ts";
import { apiUrl, encodePath, nodeId, webUrl } from "../json/links.ts";
import { branchHead, fullName, type Hub } from "../state.ts";

const FullSha = z.string().refine(isSha, "must be exactly 40 characters and contain only [0-9a-f]");
const NewRef = z.object({ ref: z.string(), sha: FullSha });
const RefUpdate = z.object({ sha: FullSha, force: z.boolean().default(false) });

async function refJson(hub: Hub, ref: string): Promise<object> {
  const sha = found(hub.refs.get(ref));
  const { type } = found(await hub.objects.read(sha));
  const object = { sha, type, url: apiUrl(hub, `/git/${type}s/${sha}`) };
  return { ref, node_id: nodeId("Ref", ref), url: apiUrl(hub, `/git/${encodePath(ref)}`), object };
}

function refsUnder(hub: Hub, prefix: string): [string, Sha][] {
  return [...hub.refs].filter(([ref]) => ref.startsWith(prefix)).sort(([a], [b]) => (a < b ? -1 : 1));
}

async function checkTarget(hub: Hub, ref: string, sha: Sha): Promise<void> {
  const object = await hub.objects.read(sha);
  if (!object) throw new Refusal(422, "Object does not exist");
  if (object.type !== "commit" && !ref.startsWith("refs/tags/")) throw new Refusal(422, "Object is not a commit");
}

function writableRefIn({ hub, param }: Call): { ref: string; current: Sha } {
  const ref = `refs/${param("ref")}`;
  const current = hub.refs.get(ref);
  if (!current) throw new Refusal(422, "Reference does not exist");
  if (ref.startsWith("refs/pull/")) throw new Refusal(422, `${ref} is read-only.`);
  return { ref, current };
}

async function createRef(call: Call): Promise<Reply> {
  const { hub } = call;
  const user = pusher(call);
  const { ref, sha } = parse(NewRef, call.body);
  const [, name] = /^refs\/(?!pull\/)[^/]+\/(.+)$/.exec(ref) ?? [];
  if (!name || isSha(name) || !(await isValidRef(hub.objects.dir, ref))) {
    throw new Refusal(422, `${ref} is not a valid ref name.`);
  }
  if (hub.refs.has(ref)) throw new Refusal(422, "Reference already exists");
  // A ref is a file, so `a` and `a/b` cannot both exist.
  if ([...hub.refs.keys()].some((other) => other.startsWith(`${ref}/`) || ref.startsWith(`${other}/`))) {
    throw new Refusal(422, "Reference update failed");
  }
  await checkTarget(hub, ref, sha);
  await moveRef(hub, user, ref, sha);
  return created(await refJson(hub, ref));
}

async function updateRef(call: Call): Promise<Reply> {
  const { hub } = call;
  const user = pusher(call);
  const { sha, force } = parse(RefUpdate, call.body);
  const { ref, current } = writableRefIn(call);
  await checkTarget(hub, ref, sha);
  if (!force && (await compare(hub.objects, current, sha)).behind > 0) {
    throw new Refusal(422, "Update is not a fast forward");
  }
  await moveRef(hub, user, ref, sha);
  return ok(await refJson(hub, ref));
}

async function deleteRef(call: Call): Promise<Reply> {
  const user = pusher(call);
  const { ref } = writableRefIn(call);
  if (ref === `refs/heads/${call.hub.defaultBranch}`) throw new Refusal(422, "Cannot delete the default branch");
  await moveRef(call.hub, user, ref, undefined);
  return NO_CONTENT;
}

async function getBranch({ hub, param }: Call): Promise<Reply> {
  const name = param("branch");
  const commit = await readCommit(hub.objects, found(branchHead(hub, name), "Branch not found"));
  const self = apiUrl(hub, `/branches/${encodePath(name)}`);
  return ok({
    name,
    commit: commitJson(hub, commit),
    protected: false,
    protection: { enabled: false },
    protection_url: `${self}/protection`,
    _links: { self, html: webUrl(hub, `/tree/${encodePath(name)}`) },
  });
}

function listRules(call: Call): Reply {
  const ruleset = { ruleset_source_type: "Repository", ruleset_source: fullName(call.hub), ruleset_id: 1 };
  const types = call.hub.switches.rejectRefUpdates ? ["creation", "update", "deletion"] : [];
  return paged(call, types, (type) => ({ type, ...ruleset }));
}

export const refRoutes = [
  route(`GET ${REPO}/git/ref/{ref}`, "contents", async ({ hub, param }) =>
    ok(await refJson(hub, `refs/${param("ref")}`)),
  ),
  route(`GET ${REPO}/git/matching-refs/{ref}`, "contents", async ({ hub, param }) =>
    ok(await Promise.all(refsUnder(hub, `refs/${param("ref")}`).map(([ref]) => refJson(hub, ref)))),
  ),
  route(`POST ${REPO}/git/refs`, "contents", createRef),
  route(`PATCH ${REPO}/git/refs/{ref}`, "contents", updateRef),
  route(`DELETE ${REPO}/git/refs/{ref}`, "contents", deleteRef),
  route(`GET ${REPO}/branches`, "contents", (call) =>
    paged(call, refsUnder(call.hub, "refs/heads/"), ([ref, sha]) => ({
      name: ref.replace("refs/heads/", ""),
      commit: { sha, url: apiUrl(call.hub, `/commits/${sha}`) },
      protected: false,
    })),
  ),
  route(`GET ${REPO}/branches/{branch}`, "contents", getBranch),
  route(`GET ${REPO}/rules/branches/{branch}`, "metadata", listRules),
];
