import type { Sha } from "../git/objects.ts";
import type { Login } from "../run/issue.ts";
import type { Secrets } from "../text/secrets.ts";
import type { Api, Octokit } from "./connect.ts";
import { orNotFound } from "./errors.ts";

export type RepositoryState = {
  id: number;
  /** Today's, if the repository was asked for by an earlier one. */
  name: string;
  owner: Login;
  repo: string;
  url: string;
  cloneUrl: string;
  archived: boolean;
  hasIssues: boolean;
  defaultBranch: string;
  /** Null in a repository with no commit. */
  head: Sha | null;
};

/** It has the installation's own permissions, because GitHub says what rules allow to the one who asks. */
export async function mintInspectionToken(asApp: Octokit, installationId: number, secrets: Secrets): Promise<string> {
  const { data } = await asApp.rest.apps.createInstallationAccessToken({ installation_id: installationId });
  secrets.add(data.token);
  return data.token;
}

export async function readRepository({ octokit, at }: Pick<Api, "octokit" | "at">): Promise<RepositoryState> {
  const { data } = await octokit.rest.repos.get(at);
  const branch = await orNotFound(octokit.rest.repos.getBranch({ ...at, branch: data.default_branch }));
  return {
    id: data.id,
    name: data.full_name,
    owner: data.owner.login,
    repo: data.name,
    url: data.html_url,
    cloneUrl: data.clone_url,
    archived: data.archived,
    hasIssues: data.has_issues,
    defaultBranch: data.default_branch,
    head: branch?.data.commit.sha ?? null,
  };
}
