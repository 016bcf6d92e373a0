import type { Octokit } from "@octokit/rest";

export type GitHub = { octokit: Octokit; at: { owner: string; repo: string } };

export function orNull<T>(request: Promise<T>): Promise<T | null> {
  return request.catch((error) => (error.status === 404 ? null : Promise.reject(error)));
}

export async function readFile({ octokit, at }: GitHub, path: string, ref: string): Promise<Buffer | null> {
  const file = await orNull(octokit.rest.repos.getContent({ ...at, path, ref }));
  return file && Buffer.from(file.data.content, "base64");
}

export const isBranchOf = (issue: number, branch: string) => new RegExp(`^planfirst[/-]${issue}(-|$)`).test(branch);

export async function openPullsOf({ octokit, at }: GitHub, issue: number) {
  const pulls = await octokit.paginate(octokit.rest.pulls.list, { ...at, state: "open", per_page: 100 });
  return pulls.filter(({ head, user }) => user?.type === "Bot" && isBranchOf(issue, head.ref));
}
