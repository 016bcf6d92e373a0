import { z } from "zod";
import { resolveCommit } from "../actions/commits.ts";
import { type Commit, findCommit, history, timestamp } from "../git/commits.ts";
import { isSha } from "../git/objects.ts";
import { counted, paged } from "../http/paging.ts";
import { found, parse, Refusal } from "../http/refusal.ts";
import { type Call, created, pusher, REPO, type Reply, route } from "../http/route.ts";
import { userJson } from "../json/accounts.ts";
import { latestStatuses, statusJson } from "../json/checks.ts";
import { commitJson } from "../json/git.ts";
import { apiUrl } from "../json/links.ts";
import { repositoryJson } from "../json/repository.ts";
import { type CommitStatus, fullName, type Hub } from "../state.ts";
import { emit } from "../webhooks/events.ts";

const MAX_BRANCHES = 10;

const NewStatus = z.object({
  state: z.enum(["error", "failure", "pending", "success"]),
  context: z.string().default("default"),
  description: z.string().max(140).nullable().default(null),
  target_url: z.url().nullable().default(null),
});

const withCreator = (hub: Hub, status: CommitStatus): object => ({
  ...statusJson(hub, status),
  creator: userJson(hub, status.creator),
});

/** The payload lists the branches that hold the commit, whether or not it is their head. */
async function emitStatus(hub: Hub, status: CommitStatus, commit: Commit): Promise<void> {
  const branches: object[] = [];
  for (const [ref, sha] of hub.refs) {
    if (!ref.startsWith("refs/heads/") || branches.length === MAX_BRANCHES) continue;
    if (!(await history(hub.objects, sha)).some((ancestor) => ancestor.sha === commit.sha)) continue;
    const head = { sha, url: apiUrl(hub, `/commits/${sha}`) };
    branches.push({ name: ref.replace("refs/heads/", ""), commit: head, protected: false });
  }
  emit(hub, "status", status.creator, {
    ...statusJson(hub, status),
    ...{ node_id: undefined, url: undefined },
    sha: commit.sha,
    name: fullName(hub),
    commit: commitJson(hub, commit),
    branches,
  });
}

async function createStatus(call: Call): Promise<Reply> {
  const { hub } = call;
  const creator = pusher(call);
  const sha = call.param("sha");
  const { target_url: targetUrl, ...fields } = parse(NewStatus, call.body);
  const commit = isSha(sha) && (await findCommit(hub.objects, sha));
  if (!commit) throw new Refusal(422, `No commit found for SHA: ${sha}`);
  const status = { id: hub.nextId(), sha, creator, targetUrl, createdAt: timestamp(), ...fields };
  hub.statuses.push(status);
  if (hub.permissions.statuses) await emitStatus(hub, status, commit);
  return created(withCreator(hub, status));
}

const shaIn = async ({ hub, param }: Call): Promise<string> =>
  found(await resolveCommit(hub, param("ref")), "Ref not found").sha;

/** A commit without any status is pending. */
function combinedState(statuses: CommitStatus[]): string {
  if (statuses.some(({ state }) => state === "error" || state === "failure")) return "failure";
  return statuses.length > 0 && statuses.every(({ state }) => state === "success") ? "success" : "pending";
}

async function getCombined(call: Call): Promise<Reply> {
  const { hub } = call;
  const sha = await shaIn(call);
  const statuses = latestStatuses(hub, sha);
  const page = counted(call, "statuses", statuses, (status) => statusJson(hub, status));
  const commit_url = apiUrl(hub, `/commits/${sha}`);
  const fields = {
    state: combinedState(statuses),
    sha,
    repository: repositoryJson(hub),
    commit_url,
    url: `${commit_url}/status`,
  };
  return { ...page, body: { ...(page.body as object), ...fields } };
}

export const statusRoutes = [
  route(`POST ${REPO}/statuses/{sha}`, "statuses", createStatus),
  route(`GET ${REPO}/commits/{ref}/status`, "statuses", getCombined),
  route(`GET ${REPO}/commits/{ref}/statuses`, "statuses", async (call) => {
    const sha = await shaIn(call);
    const newestFirst = call.hub.statuses.filter((status) => status.sha === sha).reverse();
    return paged(call, newestFirst, (status) => withCreator(call.hub, status));
  }),
];
