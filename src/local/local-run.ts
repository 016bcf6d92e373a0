import { randomUUID } from "node:crypto";
import { pino } from "pino";
import { subjectOf } from "../agent/transcript.ts";
import { startEngine } from "../engine/engine.ts";
import { type Ports, systemClock } from "../engine/ports.ts";
import { faultFrom, type JobContext } from "../jobs/context.ts";
import { runJob } from "../jobs/run-job.ts";
import { isOutage, type Model } from "../model/model.ts";
import type { TerminalAction } from "../run/event.ts";
import { type IssueRef, issueKey } from "../run/issue.ts";
import type { Job } from "../run/job.ts";
import type { CommandRefusal } from "../run/notice.ts";
import type { Outcome, Result } from "../run/result.ts";
import { VERIFICATION } from "../run/situation.ts";
import { taskOf } from "../run/status/progress.ts";
import type { Status } from "../run/status.ts";
import { addUsage } from "../run/usage.ts";
import { createInProcessQueue } from "../store/queue/in-process.ts";
import type { Lane, Queue } from "../store/queue/queue.ts";
import { openSqlite, sqliteDialect } from "../store/sqlite.ts";
import { openStore, type Store } from "../store/store.ts";
import { type LocalWork, localForge } from "./forge.ts";
import { announcer, describeCall, describeResult, progressLine } from "./progress.ts";
import type { Session } from "./session.ts";

/** The jobs name who wrote what. Here that is always the one person, whose name the model does not need. */
export const USER = "the maintainer";

/** A local store holds one run, under this name. */
const ref: IssueRef = { installationId: 1, repositoryId: 1, owner: "local", repo: "local", number: 1 };
const key = issueKey(ref);

/** `jobs` limits the kinds of job that may run. */
type LocalRunOptions = LocalWork & { databaseFile?: string; jobs?: Job["kind"][] };

/** `refused` are the answers to commands among the latest actions that did not apply. */
export type IdleRun = { status: Status; results: Result[]; refused: CommandRefusal[] };

export type LocalRun = {
  /** Whether an earlier command began it. */
  exists: boolean;
  /** Lets the engine work until nothing more can run without the user, or until Ctrl-C. */
  act(...actions: TerminalAction[]): Promise<IdleRun>;
};

/** The server's engine, on the user's repository and with a store of its own. */
export async function withLocalRun<T>(
  session: Session,
  options: LocalRunOptions,
  use: (run: LocalRun) => Promise<T>,
): Promise<T> {
  const store = await openStore(sqliteDialect(openSqlite(options.databaseFile ?? ":memory:")));
  const announce = announcer(session.terminal);
  const showStatus = async (): Promise<void> => announce(await store.issues.status(key));
  try {
    return await use({
      exists: (await store.issues.status(key)) !== null,
      async act(...actions) {
        const at = new Date().toISOString();
        const answered = (await store.issues.load(key))?.inbox.notices.length;
        for (const action of actions) {
          await store.deliveries.add(ref, { id: randomUUID(), event: { kind: "terminal", by: USER, at, action } });
        }
        await workUntilIdle(session, options, store, showStatus);
        const [record, status] = [await store.issues.load(key), await store.issues.status(key)];
        if (!record?.run || !status) throw session.signal.reason ?? new Error("The run did not begin.");
        const refused = record.inbox.notices
          .slice(answered)
          .flatMap(({ says }) => (says.kind === "cannot" ? says.refusal : []));
        return { status, results: record.run.results, refused };
      },
    });
  } finally {
    await store.close();
  }
}

async function workUntilIdle(
  session: Session,
  options: LocalRunOptions,
  store: Store,
  showStatus: () => Promise<void>,
): Promise<void> {
  const { signal, models, extensions, secrets, limits, sandbox } = session;
  signal.throwIfAborted();
  let [finish, fail] = [(): void => {}, (_: unknown): void => {}];
  const idle = new Promise<void>((resolve, reject) => {
    [finish, fail] = [resolve, reject];
  });
  idle.catch(() => {});
  signal.addEventListener("abort", finish);

  const forge = localForge(session, options);
  const ports: Ports = {
    store,
    clock: systemClock,
    openForge: async () => forge,
    async runJob(job, context) {
      if (options.jobs?.includes(job.kind) === false) return { kind: "fault", message: "Not run here.", command: null };
      await showStatus();
      return watchJob(session, await stepOf(store, job), job, context);
    },
    sandbox: Promise.resolve(sandbox),
    models,
    extensions,
    secrets,
    meter: { jobEnded() {} },
    // What a server would log and try again ends the command, since someone is watching.
    log: pino({
      level: "warn",
      hooks: { logMethod: ([about, message]) => fail((about as { err?: unknown }).err ?? new Error(String(message))) },
    }),
    limits: { ...limits, runsPerRepository: 1, tokensPerDay: null },
    sweepSeconds: 3_600,
    lagMs: 0,
  };
  const afterPass = async (): Promise<void> => {
    await showStatus();
    const { issues, waitingJobs, runningJobs } = await store.backlog();
    if (issues + waitingJobs + runningJobs === 0) finish();
  };
  const createQueue = (lane: Lane): Queue =>
    createInProcessQueue({ ...lane, handler: (key) => lane.handler(key).then(afterPass).catch(fail) });

  const engine = await startEngine(ports, createQueue);
  await idle.finally(() => {
    signal.removeEventListener("abort", finish);
    return engine.stop();
  });
}

/** Begins each line of a job's progress, since jobs run side by side. */
async function stepOf(store: Store, job: Job): Promise<string> {
  if (job.kind === "plan") return "plan";
  if (job.kind === "review") return "Review";
  if (job.kind === "summarise") return "Summary";
  return (job.kind === "land" ? null : taskOf(job, await store.jobs.results(key, 1))) ?? VERIFICATION;
}

/** Shows what the job does. Any error but an outage is a fault at once, where a server would start the job again. */
async function watchJob(session: Session, step: string, job: Job, context: JobContext): Promise<Outcome | null> {
  const { terminal, secrets, usage } = session;
  const show = (text: string): void => terminal.say(progressLine(step, secrets.redact(text)));
  const model: Model = {
    ...context.model,
    async reply(request, signal) {
      // A key that was committed or pasted does not reach the model.
      const messages = request.messages.map((message) => ({ ...message, text: secrets.redact(message.text) }));
      const answer = await context.model.reply(
        { ...request, system: secrets.redact(request.system), messages },
        signal,
      );
      for (const call of answer.reply.calls) show(describeCall(call));
      return answer;
    },
  };
  const spend: JobContext["spend"] = (spent) => {
    Object.assign(usage, { dollars: undefined }, addUsage(usage, spent));
    return context.spend(spent);
  };
  // An outside agent's calls do not pass through `model`.
  const transcribe: JobContext["transcribe"] = async (entries) => {
    const calls = context.agent && job.kind === "change" ? entries.filter(({ kind }) => kind === "call") : [];
    for (const call of calls) show(`${call.tool} ${subjectOf(call)}`);
  };
  const outcome = await runJob(job, { ...context, model, spend, transcribe, warn: terminal.say }).catch(
    (error: unknown): Outcome | null => {
      if (context.signal.aborted) return null;
      // A model that has never answered is more likely set up wrongly than down.
      if (isOutage(error) && usage.input + usage.output > 0) {
        terminal.say(`${error.problem} Waiting for it, for up to an hour. Ctrl-C stops.`);
        throw error;
      }
      return faultFrom(error) ?? { kind: "fault", message: String(error), command: null };
    },
  );
  if (outcome) describeResult(job, outcome).forEach(show);
  return outcome;
}
