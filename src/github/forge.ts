import { branchPrefixOf } from "../config/settings.ts";
import type { Expected, Forge, Ports } from "../engine/ports.ts";
import type { Clones } from "../git/clones.ts";
import type { Login } from "../run/issue.ts";
import { isSameLabel } from "../run/label.ts";
import { branchWriter } from "./branch-writer.ts";
import type { Connect } from "./connect.ts";
import { orNotFound, orRefusal } from "./errors.ts";
import { readImages } from "./images.ts";
import { readMergeChecks } from "./merge-checks.ts";
import { perform } from "./perform.ts";
import { addressesOf, branchHeads, readPlan, readSettings } from "./repository.ts";
import { listChecks, show } from "./show.ts";
import { lastSeenOf, readLinked, readSnapshot } from "./snapshot.ts";

/** The engine's forge, on GitHub. */
export function gitHubForge(connect: Connect, clones: Clones): Ports["openForge"] {
  return async (repository, fence): Promise<Forge> => {
    const api = await connect(repository, fence);
    const { at } = api;
    const { repos } = api.octokit.rest;
    // A comment's `author_association` is no permission, and strangers have `read`.
    const isMaintainer = askedOnce(async (username) => {
      const reply = await orNotFound(repos.getCollaboratorPermissionLevel({ ...at, username }));
      return reply?.data.permission === "admin" || reply?.data.permission === "write";
    });
    const headsOf = askedOnce((prefix) => branchHeads(api, prefix));

    /** What a run needs in order to begin. Whoever needs an answer meets its failure. */
    async function prepareForRun({ labels }: Expected): Promise<void> {
      const { settings } = await lastSeenOf(api);
      const by = labels.findLast(({ label }) => isSameLabel(label, settings.label))?.by;
      if (by) await Promise.allSettled([isMaintainer(by), headsOf(branchPrefixOf(settings)), api.readTokens.current()]);
    }

    return {
      async readSnapshot(issue, run, expected) {
        const prepared = prepareForRun(expected);
        return readSnapshot(api, issue, run, expected.head).finally(() => prepared);
      },
      async readSettings() {
        const { default_branch: branch } = (await repos.get(at)).data;
        // A repository with no commit has no branch.
        return readSettings(api, (await orNotFound(repos.getBranch({ ...at, branch })))?.data.commit.sha ?? null);
      },
      async maintainersAmong(logins) {
        const maintainers = new Set<Login>();
        for (const login of logins) if (await isMaintainer(login)) maintainers.add(login);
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
      branchHeads: headsOf,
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

/** A forge lasts for one pass, so each pass asks afresh. */
function askedOnce<T>(ask: (question: string) => Promise<T>): (question: string) => Promise<T> {
  const answers = new Map<string, Promise<T>>();
  return (question) => {
    const answer = answers.get(question) ?? ask(question);
    answers.set(question, answer);
    return answer;
  };
}
