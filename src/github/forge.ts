import type { Forge, Ports } from "../engine/ports.ts";
import type { Clones } from "../git/clones.ts";
import type { Login } from "../run/issue.ts";
import { branchWriter } from "./branch-writer.ts";
import type { Connect } from "./connect.ts";
import { orNotFound, orRefusal } from "./errors.ts";
import { readImages } from "./images.ts";
import { readMergeChecks } from "./merge-checks.ts";
import { perform } from "./perform.ts";
import { addressesOf, branchHeads, readPlan, readSettings } from "./repository.ts";
import { listChecks, show } from "./show.ts";
import { readLinked, readSnapshot } from "./snapshot.ts";

/** The engine's forge, on GitHub. */
export function gitHubForge(connect: Connect, clones: Clones): Ports["openForge"] {
  return async (repository, fence): Promise<Forge> => {
    const api = await connect(repository, fence);
    const { at } = api;
    const { repos } = api.octokit.rest;
    return {
      readSnapshot: (issue, run) => readSnapshot(api, issue, run),
      async readSettings() {
        const { default_branch: branch } = (await repos.get(at)).data;
        // A repository with no commit has no branch.
        return readSettings(api, (await orNotFound(repos.getBranch({ ...at, branch })))?.data.commit.sha ?? null);
      },
      // Asked afresh each time. A comment's `author_association` is no permission, and strangers have `read`.
      async maintainersAmong(logins) {
        const maintainers = new Set<Login>();
        for (const username of new Set(logins)) {
          const reply = await orNotFound(repos.getCollaboratorPermissionLevel({ ...at, username }));
          if (reply?.data.permission === "admin" || reply?.data.permission === "write") maintainers.add(username);
        }
        return maintainers;
      },
      async teamsOf(username, teams) {
        const own: string[] = [];
        for (const team of teams) {
          const [org = "", team_slug = ""] = team.split("/");
          const reply = await orRefusal(api.octokit.rest.teams.getMembershipForUserInOrg({ org, team_slug, username }));
          if (reply.kind === "done" && reply.value.data.state === "active") own.push(team);
        }
        return own;
      },
      readMergeChecks: (pull, branch) => readMergeChecks(api, pull, branch),
      readLinked: (number) => readLinked(api, number),
      readImages: (issue, urls) => readImages(api, issue, urls),
      planBlobAt: async (commit, path) => (await readPlan(api, commit, path))?.blob ?? null,
      async lastChangeTo(path, head) {
        const [latest] = (await repos.listCommits({ ...at, sha: head, path, per_page: 1 })).data;
        const date = latest?.commit.committer?.date;
        return latest && date ? { commit: latest.sha, at: date } : null;
      },
      branchHeads: (prefix) => branchHeads(api, prefix),
      listChecks: (commit) => listChecks(api, commit),
      perform: (issue, effect) => perform(api, issue, effect),
      show: (update) => show(api, update),
      hasRoom: api.hasRoom,
      async openClone(signal) {
        const { cloneUrl } = await addressesOf(api);
        return clones.open({ repositoryId: repository.repositoryId, url: cloneUrl, tokens: api.readTokens, signal });
      },
      branch: (name, pull) => branchWriter(api, name, pull),
    };
  };
}
