import { z } from "zod";
import { oversizedSettings, parseSettings } from "../config/repository-settings.ts";
import { type SettingsFile, settingsPath } from "../config/settings.ts";
import type { Sha } from "../git/objects.ts";
import { oversizedPlan, parsePlanBytes } from "../plan/parse-plan.ts";
import type { Branch, PlanFile } from "../run/snapshot.ts";
import { decodeText } from "../text/decode.ts";
import type { Api } from "./client.ts";
import { orNotFound, statusOf } from "./errors.ts";

type BaseBranch = { name: string; head: Sha };
type BranchComparison = Pick<Branch, "commits" | "changedPaths" | "mergeBase" | "behind">;

const PAGE = 100;

export async function readBranch(api: Api, head: Sha, base: BaseBranch, planPath: string): Promise<Branch> {
  const [comparison, plan] = await Promise.all([compare(api, base.head, head), readPlan(api, head, planPath)]);
  const { behind, mergeBase } = comparison;
  const readPaths = async (): Promise<string[]> => pathsOf(await comparisonPage(api, mergeBase, base.head, 1));
  const changedOnBase = behind ? await api.remember(`paths/${mergeBase}/${base.head}`, readPaths) : [];
  return { head, baseBranch: base.name, baseHead: base.head, ...comparison, changedOnBase, plan };
}

function compare(api: Api, base: Sha, head: Sha): Promise<BranchComparison> {
  return api.remember(`compare/${base}/${head}`, async () => {
    const first = await comparisonPage(api, base, head, 1);
    const commits = [...first.commits];
    for (let page = 2; (page - 1) * PAGE < first.total_commits; page++) {
      commits.push(...(await comparisonPage(api, base, head, page)).commits);
    }
    return {
      commits: commits.map(({ sha, parents }) => ({ sha, parents: parents.map((parent) => parent.sha) })),
      changedPaths: pathsOf(first),
      mergeBase: first.merge_base_commit.sha,
      behind: first.behind_by > 0,
    };
  });
}

type ComparisonPage = Awaited<ReturnType<Api["octokit"]["rest"]["repos"]["compareCommitsWithBasehead"]>>["data"];

async function comparisonPage({ octokit, at }: Api, base: Sha, head: Sha, page: number): Promise<ComparisonPage> {
  const parameters = { ...at, basehead: `${base}...${head}`, per_page: PAGE, page };
  return (await octokit.rest.repos.compareCommitsWithBasehead(parameters)).data;
}

function pathsOf({ files = [] }: ComparisonPage): string[] {
  return files.flatMap((file) => (file.previous_filename ? [file.previous_filename, file.filename] : file.filename));
}

// A commit can land and be force-pushed away before the app has seen it on the branch. Only the timeline then tells.

export const forcePushesField = `forcePushes: timelineItems(last: 10, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT]) {
  nodes { ... on HeadRefForcePushedEvent { beforeCommit { oid } } }
}`;

export const forcePushesSchema = z.object({
  nodes: z.array(z.object({ beforeCommit: z.object({ oid: z.string() }).nullable() })),
});

/** What the branch held, beyond `base`, just before each force-push. */
export async function commitsBefore(api: Api, { nodes }: z.infer<typeof forcePushesSchema>, base: Sha): Promise<Sha[]> {
  const heads = nodes.flatMap(({ beforeCommit }) => beforeCommit?.oid ?? []);
  const comparisons = await Promise.all(heads.map((head) => orNotFound(compare(api, base, head))));
  return comparisons.flatMap((comparison) => comparison?.commits.map(({ sha }) => sha) ?? []);
}

const fileSchema = z.object({
  type: z.literal("file"),
  sha: z.string(),
  size: z.number(),
  encoding: z.string(),
  content: z.string(),
});

/** Above 1 MB, which is far over either file's limit, GitHub leaves the bytes out. */
type StoredFile = { blob: Sha; size: number; bytes: Buffer | null };

export function readSettings(api: Api, commit: Sha | null): Promise<SettingsFile> {
  return api.remember(`settings/${commit}`, async () => {
    const file = commit === null ? null : await readFile(api, commit, settingsPath);
    return file && !file.bytes ? oversizedSettings(file.size) : parseSettings(file?.bytes ?? null);
  });
}

export function readPlan(api: Api, commit: Sha, path: string): Promise<PlanFile | null> {
  return api.remember(`plan/${commit}/${path}`, async () => {
    const file = await readFile(api, commit, path);
    if (!file) return null;
    if (!file.bytes) return { blob: file.blob, text: null, ...oversizedPlan() };
    const decoded = decodeText(file.bytes);
    return { blob: file.blob, text: decoded.kind === "text" ? decoded.text : null, ...parsePlanBytes(file.bytes) };
  });
}

/** Null unless the path is a file. */
async function readFile(api: Api, commit: Sha, path: string): Promise<StoredFile | null> {
  const response = await api.octokit.rest.repos.getContent({ ...api.at, path, ref: commit }).catch((error: Error) => {
    // A replica that does not know the commit yet says nothing of the file, and "no file" would be remembered.
    if (statusOf(error) === 404 && !/no commit found/i.test(error.message)) return null;
    throw statusOf(error) === 404 ? new Error(`GitHub does not know ${commit} yet.`, { cause: error }) : error;
  });
  const file = fileSchema.safeParse(response?.data).data;
  if (!file) return null;
  const bytes = file.encoding === "base64" ? Buffer.from(file.content, "base64") : null;
  return { blob: file.sha, size: file.size, bytes };
}

/** The head of each branch whose name starts with `prefix`. */
export async function branchHeads({ octokit, at }: Api, prefix: string): Promise<Map<string, Sha>> {
  const refs = await octokit.paginate(octokit.rest.git.listMatchingRefs, { ...at, ref: `heads/${prefix}` });
  return new Map(refs.map(({ ref, object }) => [ref.slice("refs/heads/".length), object.sha]));
}

export async function headOf({ octokit, at }: Api, branch: string): Promise<Sha | null> {
  return (await orNotFound(octokit.rest.git.getRef({ ...at, ref: `heads/${branch}` })))?.data.object.sha ?? null;
}

export function addressesOf(api: Api): Promise<{ cloneUrl: string; nodeId: string }> {
  return api.remember("addresses", async () => {
    const { clone_url, node_id } = (await api.octokit.rest.repos.get(api.at)).data;
    return { cloneUrl: clone_url, nodeId: node_id };
  });
}
