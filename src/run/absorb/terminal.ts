import { beginRun } from "../begin-run.ts";
import { obey } from "../commands.ts";
import type { InputOf } from "../inputs.ts";
import type { Verdict } from "../intent.ts";
import { hasLiveRun } from "../run.ts";
import { grantIfDue } from "./approval.ts";
import { absorbFeedback } from "./feedback.ts";
import { type IssueFacts, withIntent } from "./update.ts";

/** What the user of a local command does. Nobody else is there, and nothing arrives late, so it applies as it is. */
export function absorbTerminalAction(facts: IssueFacts, input: InputOf<"terminal">): IssueFacts {
  const { action, key, by, at } = input;
  const { snapshot } = facts;
  if (action.kind === "start") {
    const request = { by, at, issue: action.issue, label: "", command: null, terminal: { hasPlan: action.hasPlan } };
    const run = beginRun(facts, request, snapshot, { maintainers: new Set(), branches: [] });
    return withIntent({ ...facts, run }, { planPath: action.planPath });
  }
  if (!hasLiveRun(facts)) return facts;
  const { verdicts } = facts.run.intent;
  switch (action.kind) {
    case "answer":
      return withIntent(facts, { answer: action.text === "" ? [] : [{ by, text: action.text }] });
    case "feedback":
      return absorbFeedback(facts, { key, source: key, by, text: action.text, url: "", thread: null }, "command");
    case "approve": {
      if (facts.run.intent.approval) return facts;
      const planBlob = snapshot.branch?.plan?.blob ?? null;
      const verdict: Verdict = { kind: "approved", reviewId: verdicts.length + 1, by, planBlob, standing: "counts" };
      return grantIfDue(withIntent(facts, { verdicts: [...verdicts, verdict] }));
    }
    case "command":
      return obey(facts, { ...action, text: action.verb }, input) ?? facts;
  }
}
