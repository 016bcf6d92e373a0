import type { Forge, Ports } from "../engine/ports.ts";
import type { Clones } from "../git/clones.ts";
import { branchWriter } from "./branch-writer.ts";
import type { Connect } from "./connect.ts";
import { orRefusal } from "./errors.ts";
import { perform } from "./perform.ts";
import {
  addressesOf,
  branchHeads,
  defaultBranchHead,
  lastChangeTo,
  maintainersAmong,
  readPlan,
  readSettings,
} from "./repository.ts";
import { listChecks, show } from "./show.ts";
import { readSnapshot } from "./snapshot.ts";

/** The engine's forge, on GitHub. */
export function gitHubForge(connect: Connect, clones: Clones): Ports["openForge"] {
  return async (repository, fence): Promise<Forge> => {
    const api = await connect(repository, fence);
    return {
      readSnapshot: (issue, run) => readSnapshot(api, issue, run),
      readSettings: async () => readSettings(api, await defaultBranchHead(api)),
      maintainersAmong: (logins) => maintainersAmong(api, logins),
      planBlobAt: async (commit, path) => (await readPlan(api, commit, path))?.blob ?? null,
      lastChangeTo: (path, head) => lastChangeTo(api, path, head),
      branchHeads: (prefix) => branchHeads(api, prefix),
      listChecks: (commit) => listChecks(api, commit),
      perform: (issue, effect) => perform(api, issue, effect),
      show: (update) => orRefusal(show(api, update)),
      openClone: async () =>
        clones.open({
          repositoryId: repository.repositoryId,
          url: (await addressesOf(api)).cloneUrl,
          token: api.readToken,
        }),
      branch: (name, pull) => branchWriter(api, name, pull),
    };
  };
}
