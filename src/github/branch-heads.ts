import type { Sha } from "../core/git.ts";
import type { Api } from "./connect.ts";

/** The head of each branch whose name starts with `prefix`. */
export async function branchHeads({ octokit, at }: Api, prefix: string): Promise<Map<string, Sha>> {
  const refs = await octokit.paginate(octokit.rest.git.listMatchingRefs, { ...at, ref: `heads/${prefix}` });
  return new Map(refs.map(({ ref, object }) => [ref.slice("refs/heads/".length), object.sha]));
}
