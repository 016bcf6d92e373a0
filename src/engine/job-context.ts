import { issueKey } from "../core/issue.ts";
import type { Order } from "../core/job.ts";
import { settingsPath } from "../core/settings.ts";
import { branchWriter } from "../github/branch-writer.ts";
import { cloneUrl } from "../github/lookups.ts";
import type { JobContext } from "../jobs/context.ts";
import { JobFault } from "../jobs/fault.ts";
import type { Model } from "../model/model.ts";
import type { Parts } from "./parts.ts";

/** Hands a job the parts that it may use, tied to its run. It gets no client for GitHub, only its own branch. */
export async function jobContext(parts: Parts, order: Order, signal: AbortSignal): Promise<JobContext> {
  const { store, sandbox, limits } = parts;
  const { issue, run, job, settings } = order;
  const api = await parts.connect(issue);
  const clone = await parts.clones.open({
    repositoryId: issue.repositoryId,
    url: await cloneUrl(api),
    token: api.readToken,
  });

  return {
    clone,
    sandbox,
    settings,
    signal,
    timeLimitMs: Math.min(limits.minutes, settings.limits.minutes ?? limits.minutes) * 60_000,
    model: withinBudget(parts, order),
    spend: (usage) => store.jobs.spend(order, usage),
    patches: { save: (id, patch) => store.jobs.savePatch(id, patch), load: (id) => store.jobs.loadPatch(id) },
    branch: branchWriter(api, order.branch ?? ""),
    isWanted: () => store.jobs.isWanted(job.key),
    noteCommit: (committed) => store.jobs.record(order, committed),
    async notedCommit() {
      const results = await store.jobs.results(issueKey(issue), run);
      return (
        results.flatMap((result) => (result.kind === "committed" && result.key === job.key ? result.commit : []))[0] ??
        null
      );
    },
  };
}

/** The run's stored spending is looked at before every call, so the limit holds across jobs and restarts. */
function withinBudget({ store, model, limits }: Parts, order: Order): Model {
  const own = order.settings.limits.tokens;
  const [limit, setting] =
    own !== null && own < limits.tokens
      ? [own, `Raise \`limits.tokens\` in \`${settingsPath}\`.`]
      : [limits.tokens, "The server's operator can raise `PLANFIRST_MAX_TOKENS`."];
  return {
    async reply(request, signal) {
      const { input, output } = await store.jobs.usage(order);
      if (input + output < limit) return model.reply(request, signal);
      throw new JobFault(`This run has used its budget of ${limit.toLocaleString("en")} tokens. ${setting}`);
    },
  };
}
