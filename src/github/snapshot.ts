import { z } from "zod";
import { NoAccess } from "../engine/ports.ts";
import type { Intent } from "../run/intent.ts";
import type { Snapshot } from "../run/snapshot.ts";
import type { Api } from "./connect.ts";
import { readIssue, readPull } from "./conversations.ts";
import { readSettings } from "./files.ts";
import { readBranch } from "./read-branch.ts";
import { snapshotQuery, snapshotSchema } from "./snapshot-query.ts";

/** A missing issue comes as an error, with the rest of the answer beside it. */
const partialAnswer = z.object({
  errors: z.array(z.object({ type: z.literal("NOT_FOUND") })),
  data: snapshotSchema,
});

const noRepository = partialAnswer.extend({ data: z.object({ repository: z.null() }) });

/** One query for what can change. What hangs on a commit, such as the plan and the settings, is read once for each. */
export async function readSnapshot(
  api: Api,
  issue: number,
  run: Pick<Intent, "branch" | "pull" | "planPath"> | null,
): Promise<Omit<Snapshot, "otherPlans">> {
  const answer = await api.octokit
    .graphql(snapshotQuery, {
      ...api.at,
      issue,
      branch: `refs/heads/${run?.branch ?? ""}`,
      hasBranch: run !== null,
      pull: run?.pull ?? 0,
      hasPull: typeof run?.pull === "number",
    })
    .catch((error: unknown) => {
      if (noRepository.safeParse(error).success) {
        throw new NoAccess("The repository is deleted, or hidden from the app.");
      }
      return partialAnswer.safeParse(error).data?.data ?? Promise.reject(error);
    });
  const { url, defaultBranchRef, ref, pullRequest, ...repository } = snapshotSchema.parse(answer).repository;

  const defaultBranch = defaultBranchRef ? { name: defaultBranchRef.name, head: defaultBranchRef.target.oid } : null;
  const base = pullRequest?.baseRef
    ? { name: pullRequest.baseRef.name, head: pullRequest.baseRef.target.oid }
    : defaultBranch;
  const [settingsFile, issueNow, branch, pull] = await Promise.all([
    readSettings(api, defaultBranch?.head ?? null),
    readIssue(api, repository.issue),
    run && ref && base ? readBranch(api, ref.target.oid, base, run.planPath) : null,
    pullRequest ? readPull(api, pullRequest, base?.head) : null,
  ]);
  return { repositoryUrl: url, defaultBranch, settingsFile, issue: issueNow, branch, pull };
}
