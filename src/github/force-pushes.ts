import { z } from "zod";
import type { Sha } from "../git/objects.ts";
import type { Api } from "./connect.ts";
import { orNotFound } from "./errors.ts";
import { compare } from "./read-branch.ts";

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

export async function readCommitsBeforeForcePushes(api: Api, pull: number, base: Sha): Promise<Sha[]> {
  const reply = await api.octokit.graphql(
    `query ForcePushes($owner: String!, $repo: String!, $pull: Int!) {
      repository(owner: $owner, name: $repo) { pullRequest(number: $pull) { ${forcePushesField} } }
    }`,
    { ...api.at, pull },
  );
  const schema = z.object({ repository: z.object({ pullRequest: z.object({ forcePushes: forcePushesSchema }) }) });
  return commitsBefore(api, schema.parse(reply).repository.pullRequest.forcePushes, base);
}
