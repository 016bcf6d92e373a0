import { expect, test } from "vitest";
import { type Core, realCore as real } from "./app.ts";
import { describeFailure, playHistory } from "./history.ts";
import type { Invariant } from "./violation.ts";

// Each invariant can fail: the simulation is given a core with one fault, and has to find it.

const withChecks = (change): Partial<Core> => ({
  view(situation) {
    const view = real.view(situation);
    return {
      ...view,
      checks: view.checks.map((check) => ({ ...check, state: change(check, situation) ?? check.state })),
    };
  },
});

const withEffects = (change): Partial<Core> => ({
  effectsFor(record, snapshot, situation) {
    const { first, last, backlog } = real.effectsFor(record, snapshot, situation);
    return { first: first.flatMap(change), last: last.flatMap(change), backlog: backlog.flatMap(change) };
  },
});

const assessWith = (change): Partial<Core> => ({
  assess: (facts) => real.assess({ ...facts, run: change(facts.run) }),
});

const sabotage: [Invariant, string, Partial<Core>][] = [
  [
    "approval",
    "one approval does where two are needed",
    {
      absorb(record, news, snapshot) {
        const settings = { ...snapshot.settingsFile.settings, approvals: 1 };
        return real.absorb(record, news, { ...snapshot, settingsFile: { ...snapshot.settingsFile, settings } });
      },
    },
  ],
  [
    "approval",
    "an edit of the plan leaves its approval in force",
    {
      absorb(record, news, snapshot) {
        const [next, approval] = [real.absorb(record, news, snapshot), record.run?.intent.approval];
        return approval ? { ...next, run: { ...next.run, intent: { ...next.run.intent, approval } } } : next;
      },
    },
  ],
  [
    "green",
    "the check is green before the last verification",
    withChecks(({ target }, { stage }) => (!target && stage.verification?.state === "running" ? "success" : undefined)),
  ],
  [
    "green",
    "weaker tests need no accepting",
    assessWith((run) => ({
      ...run,
      results: run.results.map((result) => ({
        ...result,
        findings: result.findings?.filter(({ kind }) => kind !== "weakened"),
      })),
    })),
  ],
  ["neutral", "a paused task is neutral", withChecks(({ state }) => (state === "cancelled" ? "neutral" : undefined))],
  [
    "fastForward",
    "land moves the branch from any head",
    {
      land: (job, context) =>
        real.land(job, {
          ...context,
          branch: {
            ...context.branch,
            head: async () => (job.createsBranch ? context.branch.head() : job.onto),
            fastForward: async (_, to) => context.branch.fastForward(await context.branch.head(), to),
          },
        }),
    },
  ],
  ["fence", "a stop halts nothing", assessWith((run) => ({ ...run, intent: { ...run.intent, stoppedBy: null } }))],
  [
    "once",
    "a comment is posted twice",
    withEffects((effect) => (effect.kind === "comment" ? [effect, effect] : effect)),
  ],
  [
    "limits",
    "a finished summary is forgotten",
    assessWith((run) => ({ ...run, results: run.results.filter(({ kind }) => kind !== "summarised") })),
  ],
  ["reply", "threads get no reply", withEffects((effect) => (effect.kind === "reply" ? [] : effect))],
  [
    "nextMove",
    "a resume clears no fault",
    assessWith((run) => ({ ...run, intent: { ...run.intent, faultsCleared: 0 } })),
  ],
  [
    "openCheck",
    "the check stays open during review",
    withChecks(({ state }) => (state === "action_required" ? "in_progress" : undefined)),
  ],
  [
    "replay",
    "every pass rewrites the description",
    {
      view: (situation) => ({
        ...real.view(situation),
        texts: [
          ...real.view(situation).texts,
          ...(situation.snapshot.pull
            ? [{ kind: "description", pull: situation.snapshot.pull.number, rewrite: (text) => text }]
            : []),
        ],
      }),
    },
  ],
];

test.each(sabotage)("%s: it is noticed if %s", async (invariant, _, faulty) => {
  let history;
  for (let seed = 1; seed <= 2_000; seed++) {
    history = await playHistory(seed, { ...real, ...faulty });
    if (history.error?.invariant === invariant) break;
  }
  expect(history.error?.invariant).toBe(invariant);
  expect(describeFailure(history)).toMatch(/^Seed \d+\. Broken: .*\n +1 maintainer: /s);
  expect((await playHistory(history.seed)).error?.invariant).not.toBe(invariant);
});
