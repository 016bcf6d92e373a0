import { fullName, type Hub, OWNER, REPOSITORY } from "../state.ts";
import { userJson } from "./accounts.ts";
import { apiUrl, nodeId, webUrl } from "./links.ts";

const PLAIN_LINKS =
  "contributors deployments downloads events forks hooks languages merges stargazers subscribers subscription tags teams";

const LINKS = {
  ...Object.fromEntries(PLAIN_LINKS.split(" ").map((name) => [name, name])),
  archive: "{archive_format}{/ref}",
  assignees: "assignees{/user}",
  blobs: "git/blobs{/sha}",
  branches: "branches{/branch}",
  collaborators: "collaborators{/collaborator}",
  comments: "comments{/number}",
  commits: "commits{/sha}",
  compare: "compare/{base}...{head}",
  contents: "contents/{+path}",
  git_commits: "git/commits{/sha}",
  git_refs: "git/refs{/sha}",
  git_tags: "git/tags{/sha}",
  issue_comment: "issues/comments{/number}",
  issue_events: "issues/events{/number}",
  issues: "issues{/number}",
  keys: "keys{/key_id}",
  labels: "labels{/name}",
  milestones: "milestones{/number}",
  notifications: "notifications{?since,all,participating}",
  pulls: "pulls{/number}",
  releases: "releases{/id}",
  statuses: "statuses/{sha}",
  trees: "git/trees{/sha}",
};

export function repositoryJson(hub: Hub): object {
  const { host } = new URL(hub.origin);
  const openIssues = hub.issues.filter(({ closed }) => !closed).length;
  return {
    id: REPOSITORY.id,
    node_id: nodeId("Repository", REPOSITORY.id),
    name: hub.names[0],
    full_name: fullName(hub),
    owner: userJson(hub, OWNER),
    private: hub.switches.isPrivate,
    visibility: hub.switches.isPrivate ? "private" : "public",
    default_branch: hub.defaultBranch,
    url: apiUrl(hub),
    html_url: webUrl(hub),
    clone_url: webUrl(hub, ".git"),
    git_url: `git://${host}/${fullName(hub)}.git`,
    ssh_url: `ssh://git@${host}/${fullName(hub)}.git`,
    svn_url: webUrl(hub),
    ...Object.fromEntries(Object.entries(LINKS).map(([name, path]) => [`${name}_url`, apiUrl(hub, `/${path}`)])),
    ...{ description: null, homepage: null, language: null, license: null, mirror_url: null, topics: [] },
    ...{ fork: false, archived: false, disabled: false, is_template: false },
    ...{ has_issues: true, has_projects: false, has_wiki: false, has_pages: false },
    ...{ has_downloads: false, has_discussions: false },
    ...{ allow_merge_commit: true, allow_squash_merge: true, allow_rebase_merge: false },
    ...{ size: 0, forks: 0, forks_count: 0, stargazers_count: 0, watchers: 0, watchers_count: 0 },
    open_issues: openIssues,
    open_issues_count: openIssues,
    created_at: hub.createdAt,
    updated_at: hub.createdAt,
    pushed_at: hub.createdAt,
  };
}
