import { parseSettings } from "../../src/config/repository-settings.ts";
import { effectsFor } from "../../src/effects/effects-for.ts";
import { planSkeleton } from "../../src/plan/skeleton.ts";
import { oneTaskPlan, plan } from "../journeys/sample.ts";
import {
  anIssue,
  approved,
  assessed,
  changed,
  commentOnLine,
  dismissAll,
  finish,
  inReview,
  land,
  look,
  planned,
  planning,
  proven,
  push,
  review,
  say,
  sha,
  verified,
  withPull,
  withSnapshot,
  workThrough,
} from "../run/facts.ts";

// One scene for each kind of moment at which the app speaks.

/** As if the app had made every write that is due. `refusal` is GitHub's answer to those of one kind. */
function posted(facts, refusal = {}) {
  const { first, last } = effectsFor(facts, facts.snapshot, assessed(facts));
  const done = [...first, ...last].map(({ key, kind }) => [key, refusal[kind] ?? null]);
  return { ...facts, effectsDone: new Map([...facts.effectsDone, ...done]) };
}

const withQuestion = plan.replace(
  "None.",
  "- Q1: Which brackets?\n  - Default: Square ones.\n  - Option: Round ones.\n  - Option: Curly ones.",
);
const small = { text: oneTaskPlan };
const failing = { verify: (job) => verified(job, job.patch ? 1 : 0) };
const blocked = () =>
  workThrough(approved(), { verify: (job) => verified(job, Number(job.commands[0].includes("shout"))) });
const done = () => posted(workThrough(approved(small)));
const revise = (facts, outcomes, rest = {}) =>
  finish(facts, "plan", (job) => {
    const replies = job.revision.feedback.map(({ key }, index) => ({ feedback: key, ...outcomes[index] }));
    return planned(job, { replies, ...rest });
  });
const answered = (facts) =>
  posted(revise(look(commentOnLine(facts, "Why?")), [{ outcome: "answered", text: "Because." }], { patch: null }));
const commands = (facts, ...texts) => texts.reduce((next, text) => look(say(next, text)), posted(facts));

const aProbe = (fault: string, verdict: string) => ({ path: "src/shout.js", line: 1, fault, verdict });

export const scenes = {
  suggestion() {
    const facts = anIssue({ suggest: true });
    const reason = "It changes stored data, and the migration could be done in several ways.";
    const snapshot = { ...facts.snapshot, issue: { ...facts.snapshot.issue, labels: [] } };
    const inbox = { ...facts.inbox, newIssue: snapshot.issue };
    return { ...facts, snapshot, inbox, earlyResults: [{ key: "k", kind: "suggested", reason }] };
  },
  planning: () => planning(),
  asking: () =>
    finish(planning(), "plan", () => ({
      kind: "asked",
      questions: [
        { text: "Where is the banner shown?", choices: ["In the terminal", "On the web page", "In both"] },
        { text: "What should it say?", choices: [] },
      ],
    })),
  "model-fault": () =>
    finish(planning(), "plan", () => ({
      kind: "fault",
      message: "The model's account has no credit left.",
      command: null,
    })),
  "invalid-settings": () => withSnapshot(planning(), { settingsFile: parseSettings(Buffer.from("aprovals: 2\n")) }),
  "in-review": () => workThrough(inReview({ text: withQuestion })),
  "in-review-with-warnings"() {
    const text = plan.replace("- Create: `src/frame.js`", "- Edit: `.github/workflows/ci.yml`");
    const facts = workThrough(inReview({ text }), { verify: (job) => verified(job, 1) });
    const { branch, issue } = facts.snapshot;
    return withSnapshot(facts, {
      branch: { ...branch, changedOnBase: ["src/shout.js"] },
      issue: { ...issue, body: "Edited." },
      otherPlans: [{ pull: 7, paths: ["src/banner.js"] }],
    });
  },
  "planner-failed"() {
    const gaveUp = finish(planning(), "plan", (job) =>
      planned(job, { failure: "The model did not finish within 80 steps." }),
    );
    const facts = land(gaveUp, planSkeleton("Add a banner"));
    const { run, snapshot } = inReview();
    return withSnapshot({ ...facts, run: { ...facts.run, intent: run.intent } }, { pull: snapshot.pull });
  },
  "no-drafts": () => withPull(inReview(), { draft: false }),
  revising: () => look(commentOnLine(look(commentOnLine(inReview(), "Why?")), "And when?")),
  revised() {
    const asked = look(
      say(commentOnLine(commentOnLine(inReview(), "Use round ones."), "Use a library."), "/plan Is it fast?"),
    );
    const outcomes = [
      { outcome: "changed", text: "T2 now uses round brackets." },
      { outcome: "declined", text: "A dependency is a lot for one line. `src/frame.js` stays." },
      { outcome: "answered", text: "Yes: it joins three strings." },
    ];
    const changes = [{ subject: "T2", change: "changed", parts: ["description", "commands"] }];
    return look(land(revise(asked, outcomes, { changes }), plan.replace("in brackets", "in round brackets")));
  },
  "revision-failed": () =>
    revise(look(commentOnLine(inReview(), "Why?")), [], {
      patch: null,
      failure: "The model's server could not be reached.",
    }),
  "fourth-round": () => answered(answered(answered(answered(inReview())))),
  "approval-refused"() {
    const start = inReview({ settings: { approvals: 2 } });
    const old = start.snapshot.branch;
    const edited = look(push(start, oneTaskPlan));
    const stale = review(review(edited, "approved", { by: "outsider" }), "approved", {
      by: "reviewer",
      commit: old.head,
    });
    const lastChange = { commit: edited.snapshot.branch.head, at: "2025-01-01T00:00:00Z" };
    const told = look(stale, [], { blobAt: { [old.head]: old.plan.blob }, lastChange });
    return look(review(review(told, "changes_requested", { by: "reviewer" }), "approved"));
  },
  "broken-plan": () => look(review(look(push(inReview(), plan.replace("- Verify:", "- Verfy:"))), "approved")),
  commands: () => commands(inReview(), "Looks good!", "/plan help", "/plan skip T1", "/plan resume"),
  approved: () => look(review(inReview(), "approved")),
  "second-attempt": () => finish(finish(approved(small), "change", changed), "verify", failing.verify),
  blocked,
  "commands-while-blocked": () => commands(blocked(), "/plan skip", "/plan retry T9", "/plan accept T2"),
  stopped: () => commands(approved(small), "/plan stop"),
  "weakened-tests"() {
    const weakened = {
      kind: "weakened",
      path: "test/greet.test.js",
      line: 4,
      message: "`test/greet.test.js` skips a test.",
    };
    return workThrough(approved(small), { change: (job) => changed(job, { findings: [weakened] }) });
  },
  "fails-on-base": () => workThrough(approved(small), { verify: (job) => verified(job, job.patch ? 0 : 1) }),
  "dismissal-refused": () =>
    workThrough(posted(look(review(inReview(small), "approved")), { dismiss: "Not allowed." })),
  done() {
    const start = dismissAll(look(review(inReview(small), "approved", { body: "Keep it pure." })));
    const deviation = {
      kind: "deviation",
      path: "README.md",
      message: "`README.md` was changed, but the plan does not list it.",
    };
    const facts = workThrough(start, {
      change: (job) =>
        changed(job, {
          findings: [deviation],
          reasons: [{ path: "README.md", reason: "It lists the functions." }],
          replies: [{ feedback: job.notes[0].key, outcome: "changed", text: "`shout` has no side effects." }],
          memory: ["`shout` ignores the locale, so that its output is the same everywhere."],
        }),
      verify: (job) =>
        proven(job, {
          oldTests: [{ path: "test/greet.test.js", verdict: "passes", failing: [], declared: false }],
          probing: {
            kind: "probed",
            results: [aProbe("`shout` does nothing", "caught")],
            more: true,
            needsSetup: false,
          },
        }),
      probe: () => ({ kind: "probed", results: [aProbe("this `<` becomes `<=`", "survived")] }),
      summarise: () => ({
        kind: "summarised",
        issues: ["Turkish text gets the wrong capital I."],
        nextSteps: [{ priority: "P2", text: "Take a locale." }],
        failure: null,
      }),
    });
    return { ...facts, run: { ...facts.run, usage: { input: 41_200, cached: 30_000, output: 2_150 } } };
  },
  "done-with-skips": () => workThrough(commands(blocked(), "/plan skip T1 Not needed after all.")),
  "push-fails": () =>
    workThrough(look(push(done(), undefined, sha("by hand"))), {
      verify: (job) => verified(job, Number(job.commit === sha("by hand"))),
    }),
  "approval-lapsed": () => look(push(posted(approved()), oneTaskPlan)),
  "quit-in-review": () => commands(inReview(), "/plan quit"),
  "quit-with-code"() {
    const facts = blocked();
    return commands(
      withSnapshot(facts, { branch: { ...facts.snapshot.branch, changedPaths: ["src/frame.js"] } }),
      "/plan quit",
    );
  },
};
