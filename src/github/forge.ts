import type { Forge, Ports } from "../engine/ports.ts";
import type { Clones } from "../git/clones.ts";
import type { ViewUpdate } from "../run/effect.ts";
import { branchWriter } from "./branch-writer.ts";
import { closeCheck, listChecks, writeCheck } from "./checks.ts";
import type { Api, Connect } from "./connect.ts";
import { orRefusal } from "./errors.ts";
import { readPlan, readSettings } from "./files.ts";
import { branchHeads, cloneUrl, defaultBranchHead, lastChangeTo, maintainersAmong } from "./lookups.ts";
import { perform } from "./perform.ts";
import { readSnapshot } from "./snapshot.ts";
import { writeComment, writeDescription } from "./texts.ts";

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
        clones.open({ repositoryId: repository.repositoryId, url: await cloneUrl(api), token: api.readToken }),
      branch: (name, pull) => branchWriter(api, name, pull),
    };
  };
}

function show(api: Api, update: ViewUpdate): Promise<void> {
  switch (update.kind) {
    case "comment":
      return writeComment(api, update);
    case "description":
      return writeDescription(api, update);
    case "check":
      return writeCheck(api, update, update.replaces);
    case "close-check":
      return closeCheck(api, update.check, update.output);
  }
}
