import { settingsPath } from "../config/settings.ts";
import { branchWriter } from "../github/branch-writer.ts";
import { cloneUrl } from "../github/lookups.ts";
import { type JobContext, JobFault, modelFor } from "../jobs/context.ts";
import { issueKey } from "../run/issue.ts";
import type { Order } from "../run/job.ts";
import type { Start } from "../store/start.ts";
import { untilStoreAnswers } from "./backoff.ts";
import type { Parts } from "./ports.ts";
import { transcriber } from "./transcriber.ts";

/**
 * Hands a job the parts that it may use, tied to its run. It gets no client for GitHub, only its own branch.
 * While the store is away the job waits, and keeps what it has done.
 */
export async function jobContext(
  parts: Parts,
  start: Start,
  startId: string,
  signal: AbortSignal,
): Promise<JobContext> {
  const { store, limits, secrets, log } = parts;
  const { order } = start;
  const { issue, run, job, settings } = order;
  const patiently = <T>(use: () => Promise<T>): Promise<T> => untilStoreAnswers(use, signal, log);
  const model = modelFor(job, parts.models);
  const api = await parts.connect(issue, () => start.check());
  const clone = await parts.clones.open({
    repositoryId: issue.repositoryId,
    url: await cloneUrl(api),
    token: api.readToken,
  });

  return {
    clone,
    sandbox: await parts.sandbox,
    settings,
    signal,
    timeLimitMs: Math.min(limits.minutes, settings.limits.minutes ?? limits.minutes) * 60_000,
    model: {
      name: model.name,
      contextTokens: model.contextTokens,
      async reply(request, signal) {
        await patiently(() => checkBudgets(parts, order));
        return model.reply(request, signal);
      },
    },
    spend: (usage) => patiently(() => store.spending.add(order, startId, usage)),
    transcribe: transcriber(secrets, (from, entries) =>
      patiently(() => store.history.transcribe(startId, from, entries)),
    ),
    patches: {
      save: (id, patch) => patiently(() => start.savePatch(id, patch)),
      load: (id) => patiently(() => store.jobs.loadPatch(id)),
    },
    branch: branchWriter(api, order.branch ?? "", order.pull),
    isWanted: () => patiently(() => start.isHeld()),
    noteCommit: (committed) => patiently(() => start.noteCommit(committed)),
    async notedCommit() {
      const results = await patiently(() => store.jobs.results(issueKey(issue), run));
      return (
        results.flatMap((result) => (result.kind === "committed" && result.key === job.key ? result.commit : []))[0] ??
        null
      );
    },
  };
}

/** Stored spending is looked at before every call of the model, so the limits hold across jobs, servers and restarts. */
async function checkBudgets({ store, limits }: Parts, order: Order): Promise<void> {
  const own = order.settings.limits.tokens;
  const [limit, setting] =
    own !== null && own < limits.tokens
      ? [own, `Raise \`limits.tokens\` in \`${settingsPath}\`.`]
      : [limits.tokens, "The server's operator can raise `PLANFIRST_MAX_TOKENS`."];
  const { input, output } = await store.spending.ofRun(order);
  if (input + output >= limit) {
    throw new JobFault(`This run has used its budget of ${limit.toLocaleString("en")} tokens. ${setting}`);
  }
  if (limits.tokensPerDay !== null && (await store.spending.today()) >= limits.tokensPerDay) {
    throw new JobFault(
      "The server has used today's budget of tokens, which all runs share. Wait until 00:00 UTC, or ask its operator " +
        "to raise `PLANFIRST_MAX_TOKENS_PER_DAY`.",
    );
  }
}
