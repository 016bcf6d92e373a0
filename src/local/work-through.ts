import { modelFor } from "../jobs/context.ts";
import { openDoubts, verificationState, workState } from "../render/work.ts";
import { assessImplementation } from "../run/assess/implementation.ts";
import type { Job } from "../run/job.ts";
import type { Fault, JobKey } from "../run/result.ts";
import { faultOf } from "../run/run.ts";
import { type Facts, type Implementation, isImplementation, VERIFICATION } from "../run/situation.ts";
import { doJob } from "./do-job.ts";
import { type LocalRun, readFacts } from "./facts.ts";
import type { Session } from "./session.ts";

/** Where a run stands. `faults` hold up jobs that are due. */
export type Standing = { facts: Facts; stage: Implementation; jobs: Job[]; faults: Fault[] };

type Running = Map<JobKey, { controller: AbortController; ended: Promise<void> }>;

/** The server's two lanes as one loop: assess, run the jobs that are due, and assess again as each one ends. */
export async function workThrough(session: Session, run: LocalRun): Promise<Standing> {
  const running: Running = new Map();
  const announce = announcer(session);
  try {
    for (;;) {
      const standing = await assessRun(session, run);
      // A job that ended while the facts were read would be started again.
      if (standing.facts.run.results.length < run.results.length) continue;
      if (!session.signal.aborted) announce(standing.stage);
      const wanted = session.signal.aborted ? [] : standing.jobs;
      if (wanted.length === 0 && running.size === 0) return standing;

      for (const [key, { controller }] of running) if (!wanted.some((job) => job.key === key)) controller.abort();
      for (const job of wanted) {
        if (!running.has(job.key) && running.size < session.limits.jobs) start(job, labelOf(job, standing.stage));
      }
      await Promise.race([...running.values()].map(({ ended }) => ended));
    }
  } finally {
    for (const { controller } of running.values()) controller.abort();
    await Promise.all([...running.values()].map(({ ended }) => ended));
  }

  function start(job: Job, label: string): void {
    const controller = new AbortController();
    const signal = AbortSignal.any([session.signal, controller.signal]);
    const { branch, results } = run;
    const model = modelFor(job, session.models);
    const ended = doJob(session, { job, label, model, branch, results, signal }).then((outcome) => {
      if (outcome) results.push({ ...outcome, key: job.key });
      running.delete(job.key);
    });
    running.set(job.key, { controller, ended });
  }
}

async function assessRun(session: Session, run: LocalRun): Promise<Standing> {
  const facts = await readFacts(session, run);
  const { stage, due } = assessImplementation(facts);
  if (!isImplementation(stage)) throw new Error(`An approved run cannot be ${stage.phase}.`);
  const jobs = due.filter(({ key }) => !faultOf(facts.run, key));
  return { facts, stage, jobs, faults: due.flatMap(({ key }) => faultOf(facts.run, key) ?? []) };
}

function labelOf(job: Job, { tasks }: Implementation): string {
  const owner = tasks.find(({ work }) => work.state === "running" && work.job.key === job.key);
  return owner?.task.id ?? (job.kind === "summarise" ? "Summary" : VERIFICATION);
}

/** Says each task's state whenever it has changed, in the words of its check on GitHub. */
function announcer({ terminal }: Session): (stage: Implementation) => void {
  const said = new Map<string, string>();
  return (stage) => {
    const { tasks, verification } = stage;
    const states = tasks.map(({ task, work }) => [task.id, workState(work, openDoubts(stage, task.id))] as const);
    const last = verification.state === "waiting" ? [] : [[VERIFICATION, verificationState(verification)] as const];
    for (const [name, state] of [...states, ...last]) {
      if (said.get(name) !== state) terminal.say(`${name}: ${state}`);
      said.set(name, state);
    }
  };
}
