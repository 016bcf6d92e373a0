import { settingsPath } from "../config/settings.ts";
import type { BranchWriter } from "../git/branch-writer.ts";
import { faultFrom, type JobContext, JobFault } from "../jobs/context.ts";
import { runJob } from "../jobs/run-job.ts";
import type { Model } from "../model/model.ts";
import type { Job } from "../run/job.ts";
import type { Outcome, Result } from "../run/result.ts";
import { describeCall, describeOutcome, progressLine } from "./progress.ts";
import type { Session } from "./session.ts";

export type LocalOrder = {
  job: Job;
  /** Begins each line of progress, since jobs run side by side. */
  label: string;
  model: Model;
  branch: BranchWriter;
  /** Where a commit is noted before the branch moves. */
  results: Result[];
  signal: AbortSignal;
};

/** Runs one of the server's jobs, once: someone is watching, so an error is a fault at once. Null if it was cut off. */
export async function doJob(session: Session, order: LocalOrder): Promise<Outcome | null> {
  const { job, label, signal } = order;
  const show = (text: string): void => session.terminal.say(progressLine(label, session.secrets.redact(text)));
  const outcome = await runJob(job, jobContext(session, order, show)).catch((error: unknown): Outcome | null => {
    if (signal.aborted) return null;
    return faultFrom(error) ?? { kind: "fault", message: String(error), command: null };
  });
  if (outcome) describeOutcome(job, outcome).forEach(show);
  return outcome;
}

function jobContext(session: Session, order: LocalOrder, show: (text: string) => void): JobContext {
  const { clone, sandbox, settings, limits, patches, usage } = session;
  const { job, branch, results, signal } = order;
  return {
    clone,
    sandbox,
    settings,
    signal,
    timeLimitMs: Math.min(limits.minutes, settings.limits.minutes ?? limits.minutes) * 60_000,
    model: watched(session, order.model, show),
    transcribe: async () => {},
    async spend({ input, cached, output }) {
      usage.input += input;
      usage.cached += cached;
      usage.output += output;
    },
    patches: {
      save: async (id, patch) => void patches.set(id, patch),
      load: async (id) => patches.get(id) ?? Promise.reject(new Error(`There is no patch ${id}.`)),
    },
    branch,
    isWanted: async () => !signal.aborted,
    noteCommit: async (committed) => void results.push({ ...committed, key: job.key }),
    notedCommit: async () => null,
  };
}

/** Holds the model to the budget, and shows its calls. A key that was committed or pasted does not reach it. */
function watched(session: Session, model: Model, show: (text: string) => void): Model {
  const { secrets } = session;
  return {
    ...model,
    async reply(request, signal) {
      checkBudget(session);
      const messages = request.messages.map((message) => ({ ...message, text: secrets.redact(message.text) }));
      const answer = await model.reply({ ...request, system: secrets.redact(request.system), messages }, signal);
      for (const call of answer.reply.calls) show(describeCall(call));
      return answer;
    },
  };
}

function checkBudget({ usage, limits, settings }: Session): void {
  const limit = Math.min(limits.tokens, settings.limits.tokens ?? limits.tokens);
  if (usage.input + usage.output < limit) return;
  const setting = limit < limits.tokens ? `limits.tokens in ${settingsPath}` : "PLANFIRST_MAX_TOKENS";
  throw new JobFault(`This run has used its budget of ${limit.toLocaleString("en")} tokens. Raise ${setting}.`);
}
