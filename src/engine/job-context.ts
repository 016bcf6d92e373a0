import type { TranscriptEntry } from "../agent/transcript.ts";
import { type JobContext, roleOf } from "../jobs/context.ts";
import { type Model, ModelError, type ModelRequest } from "../model/model.ts";
import { issueKey } from "../run/issue.ts";
import type { JobStart } from "../store/jobs.ts";
import type { Secrets } from "../text/secrets.ts";
import { counted } from "../text/wording.ts";
import { checkBudgets } from "./budgets.ts";
import type { Ports } from "./ports.ts";
import { untilStoreAnswers } from "./timing.ts";

/**
 * What a job may use, tied to its run. Of the forge it gets only the clone and its own branch.
 * While the store is unavailable the job waits, and keeps what it has done.
 */
export async function jobContext(
  ports: Ports,
  start: JobStart,
  startId: string,
  signal: AbortSignal,
): Promise<JobContext> {
  const { store, limits, secrets } = ports;
  const { order } = start;
  const { issue, run, job, settings } = order;
  const withStore = <T>(use: () => Promise<T>): Promise<T> => untilStoreAnswers(ports, signal, use);
  const model = ports.models[roleOf(job)];
  const forge = await ports.openForge(issue, () => start.check());
  const timeLimitMs = Math.min(limits.minutes, settings.limits.minutes ?? limits.minutes) * 60_000;
  const agent = job.kind === "change" ? ports.extensions?.agent : undefined;
  const modelId = agent?.name ?? `${model.name} on ${model.api}`;
  const endDelay = async (): Promise<unknown> => start.delay && withStore(() => start.setDelay(null));
  const saved = await withStore(() => store.jobs.loadCheckpoint(job.key));

  return {
    ...ports.extensions,
    checkBudgets: (model) => withStore(() => checkBudgets(ports, order, model)),
    clone: await forge.openClone(signal),
    sandbox: await ports.sandbox,
    settings,
    base: order.base,
    planSetup: order.planSetup,
    status: order.status,
    readImages: (urls) => forge.readImages(issue.number, urls),
    signal,
    timeLimitMs,
    model: {
      ...model,
      async reply(request, signal) {
        await withStore(() => checkBudgets(ports, order, model));
        const answer = await replyWithin(timeLimitMs, model, request, signal);
        await endDelay();
        return answer;
      },
    },
    checkpoint: {
      saved: saved?.model === modelId ? saved : null,
      save: (checkpoint) => withStore(() => start.saveCheckpoint(checkpoint && { ...checkpoint, model: modelId })),
    },
    warn(text) {
      ports.log.warn(text);
      if (start.delay?.kind === "outage") return;
      const delay = { kind: "warning", since: ports.clock.now(), text } as const;
      start.setDelay(delay).catch((err) => ports.log.debug({ err }, "A warning is in the log only"));
    },
    async spend(usage) {
      ports.meter.tokensSpent?.(roleOf(job), usage);
      await withStore(() => store.spending.add(order, startId, usage));
      // An outside agent's replies are known only by this.
      await endDelay();
    },
    transcribe: transcriber(secrets, (from, entries) =>
      withStore(() => store.history.transcribe(startId, from, entries)),
    ),
    patches: {
      save: (id, patch) => withStore(() => start.savePatch(id, patch)),
      load: (id) => withStore(() => store.jobs.loadPatch(id)),
    },
    branch: forge.branch(order.branch ?? "", order.pull),
    isWanted: () => withStore(() => start.isHeld()),
    noteCommit: (committed) => withStore(() => start.noteCommit(committed)),
    waitOutLag: () => ports.clock.sleep(ports.lagMs, signal),
    async notedCommit() {
      const results = await withStore(() => store.jobs.results(issueKey(issue), run));
      return (
        results.flatMap((result) => (result.kind === "committed" && result.key === job.key ? result.commit : []))[0] ??
        null
      );
    },
  };
}

async function replyWithin(
  ms: number,
  model: Model,
  request: ModelRequest,
  signal: AbortSignal,
): ReturnType<Model["reply"]> {
  const deadline = AbortSignal.timeout(ms);
  return model.reply(request, AbortSignal.any([signal, deadline])).catch((error: unknown) => {
    if (signal.aborted || !deadline.aborted) throw error;
    const problem = `"${model.name}" gave no reply within ${counted(ms / 60_000, "minute")}.`;
    throw new ModelError(
      "unreachable",
      problem,
      "If it is only slow, raise `limits.minutes` or `PLANFIRST_MAX_MINUTES`.",
    );
  });
}

/** Above any tool's result and any prompt, so only a very large file that the model writes is cut. */
const MAX_ENTRY_CHARS = 250_000;
const MAX_CHARS = 8_000_000;

/** What an empty entry is taken to cost. */
const ENTRY_CHARS = 50;

const full: TranscriptEntry = { kind: "note", text: "The transcript has reached its size limit, and ends here." };

/** Redacts and bounds the transcript of one start. `save` is told how many entries came before the ones that it gets. */
export function transcriber(
  secrets: Secrets,
  save: (from: number, entries: TranscriptEntry[]) => Promise<void>,
): (entries: TranscriptEntry[]) => Promise<void> {
  let count = 0;
  let room = MAX_CHARS;
  return async (entries) => {
    const kept: TranscriptEntry[] = [];
    for (const entry of entries) {
      if (room < 0) break;
      // Before the cut, which could leave part of a secret.
      const text = cut(secrets.redact(entry.text));
      room -= text.length + ENTRY_CHARS;
      kept.push(room < 0 ? full : { ...entry, text, ...(entry.tool && { tool: secrets.redact(entry.tool) }) });
    }
    if (kept.length === 0) return;
    const from = count;
    count += kept.length;
    await save(from, kept);
  };
}

function cut(text: string): string {
  const over = text.length - MAX_ENTRY_CHARS;
  return over > 0 ? `${text.slice(0, MAX_ENTRY_CHARS)}\n[${over} more characters are not in the transcript.]` : text;
}
