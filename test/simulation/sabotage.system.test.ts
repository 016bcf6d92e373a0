import { expect, test, vi } from "vitest";
import { type Engine, realEngine as real } from "./app.ts";
import { describeFailure, playHistory } from "./history.ts";
import type { Invariant } from "./violation.ts";

// Each invariant can fail: the simulation is given an engine with one fault, and has to find it.

const faults = vi.hoisted(() => ({ absorb: null, assess: null }));

// Plain functions, since a spy would keep the arguments of every call.
vi.mock(import("../../src/run/absorb/absorb.ts"), async (load) => {
  const module = await load();
  return { ...module, absorb: (...args) => (faults.absorb ?? ((honest) => honest))(module.absorb)(...args) };
});
vi.mock(import("../../src/run/assess/assess.ts"), async (load) => {
  const module = await load();
  return { ...module, assess: (...args) => (faults.assess ?? ((honest) => honest))(module.assess)(...args) };
});

/** `absorb` and `assess` turn the honest function into the faulty one. */
type Sabotage = Partial<Engine> & { absorb?; assess? };

/** The ports, with some methods of the forge replaced. */
const changeForge = (ports, change) => ({
  ...ports,
  async openForge(...args) {
    const forge = await ports.openForge(...args);
    return { ...forge, ...change(forge) };
  },
});

const withForge = (change): Sabotage => ({
  decide: (ports, scheduler, pass) =>
    real.decide(
      changeForge(ports, (forge) => change(forge, pass)),
      scheduler,
      pass,
    ),
});

const withSnapshot = (change) =>
  withForge((forge) => ({ readSnapshot: async (...args) => change(await forge.readSnapshot(...args)) }));

const withChecks = (stateOf) =>
  withForge((forge) => ({
    show({ check, ...update }) {
      const state = update.kind === "check" && stateOf(check);
      return forge.show({ ...update, check: state ? { ...check, state } : check });
    },
  }));

const withJobs = (change): Sabotage => ({
  work: (ports, ...rest) => real.work({ ...ports, runJob: change(ports.runJob) }, ...rest),
});

const withRun = (change): Sabotage => ({
  assess: (honest) => (facts) => honest({ ...facts, run: change(facts.run) }),
});

const withoutFence = (ports) => ({ ...ports, openForge: (repository) => ports.openForge(repository, async () => {}) });

const cases: [Invariant, string, Sabotage][] = [
  [
    "approval",
    "one approval does where two are needed",
    withSnapshot(({ settingsFile, ...snapshot }) => ({
      ...snapshot,
      settingsFile: { ...settingsFile, settings: { ...settingsFile.settings, approvals: 1 } },
    })),
  ],
  [
    "approval",
    "an edit of the plan leaves its approval in force",
    {
      absorb: (honest) => (record, news, snapshot) => {
        const [next, approval] = [honest(record, news, snapshot), record.run?.intent.approval];
        return approval ? { ...next, run: { ...next.run, intent: { ...next.run.intent, approval } } } : next;
      },
    },
  ],
  [
    "green",
    "the check is green before the last verification",
    withChecks(({ target, title }) => !target && /^Implementing: (\d+) of \1 /.test(title) && "success"),
  ],
  [
    "green",
    "weaker tests need no accepting",
    withRun((run) => ({
      ...run,
      results: run.results.map((result) => ({
        ...result,
        findings: result.findings?.filter(({ kind }) => kind !== "weakened"),
      })),
    })),
  ],
  ["neutral", "a paused task is neutral", withChecks(({ state }) => state === "cancelled" && "neutral")],
  [
    "fastForward",
    "land moves the branch from any head",
    withJobs((runJob) => (job, context) => {
      const { branch } = context;
      const fastForward = async (_, to) => branch.fastForward(await branch.head(), to);
      return runJob(job, { ...context, branch: { ...branch, fastForward } });
    }),
  ],
  ["fence", "a stop halts nothing", withRun((run) => ({ ...run, intent: { ...run.intent, stoppedBy: null } }))],
  ["fence", "a pass ignores its fence", { decide: (ports, ...rest) => real.decide(withoutFence(ports), ...rest) }],
  ["fence", "a job ignores its fence", { work: (ports, ...rest) => real.work(withoutFence(ports), ...rest) }],
  [
    "order",
    "a commit is stored after the ref has moved",
    withJobs((runJob) => async (job, context) => {
      const commits = [];
      const outcome = await runJob(job, { ...context, noteCommit: async (commit) => commits.push(commit) });
      for (const commit of commits) await context.noteCommit(commit);
      return outcome;
    }),
  ],
  [
    "order",
    "an effect is recorded before it is made",
    withForge((forge, pass) => ({
      perform: (issue, effect) => pass.noteEffect(effect.key, null).then(() => forge.perform(issue, effect)),
    })),
  ],
  [
    "order",
    "review is requested before the view is written",
    withForge((forge) => {
      const heldBack = [];
      return {
        async show(update) {
          heldBack.push(update);
          return { kind: "done", value: null };
        },
        async perform(issue, effect) {
          const outcome = await forge.perform(issue, effect);
          for (const update of heldBack.splice(0)) await forge.show(update);
          return outcome;
        },
      };
    }),
  ],
  [
    "once",
    "a comment is posted twice",
    withForge((forge) => ({
      async perform(issue, effect) {
        if (effect.kind === "comment") await forge.perform(issue, effect);
        return forge.perform(issue, effect);
      },
    })),
  ],
  [
    "limits",
    "a finished summary is forgotten",
    withRun((run) => ({ ...run, results: run.results.filter(({ kind }) => kind !== "summarised") })),
  ],
  [
    "reply",
    "threads get no reply",
    withForge((forge) => ({
      perform: (issue, effect) =>
        forge.perform(issue, effect.kind === "reply" ? { kind: "react", key: effect.key, commentId: null } : effect),
    })),
  ],
  ["nextMove", "a resume clears no fault", withRun((run) => ({ ...run, intent: { ...run.intent, faultsCleared: 0 } }))],
  [
    "openCheck",
    "the check stays open during review",
    withChecks(({ state }) => state === "action_required" && "in_progress"),
  ],
  [
    "replay",
    "every pass rewrites the description",
    withSnapshot(({ pull, ...snapshot }) => ({ ...snapshot, pull: pull && { ...pull, body: "" } })),
  ],
];

async function playSabotaged(seed: number, { absorb = null, assess = null, ...engine }: Sabotage) {
  Object.assign(faults, { absorb, assess });
  try {
    return await playHistory(seed, { ...real, ...engine });
  } finally {
    Object.assign(faults, { absorb: null, assess: null });
  }
}

test.each(cases)("%s: it is noticed if %s", { timeout: 1_800_000 }, async (invariant, _, sabotage) => {
  let history;
  for (let seed = 1; seed <= 1_000; seed++) {
    history = await playSabotaged(seed, sabotage);
    if (history.error?.invariant === invariant) break;
  }
  expect(history.error?.invariant).toBe(invariant);
  expect(describeFailure(history)).toMatch(/^Seed \d+\. Broken: .*\n +1 maintainer: /s);

  const honest = await playHistory(history.seed);
  if (honest.error) expect.fail(`Without the sabotage, this seed fails too.\n\n${describeFailure(honest)}`);
});
