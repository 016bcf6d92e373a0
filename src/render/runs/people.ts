import type { Feedback } from "../../run/feedback.ts";
import type { RunHistory } from "../../run/history.ts";
import type { Choice, Intent } from "../../run/intent.ts";
import type { Login } from "../../run/issue.ts";
import type { Result } from "../../run/result.ts";

/** `by` is null where the store does not say who. `text` is the person's own. */
export type PersonsAction = { by: Login | null; did: string; text: string | null };

/** The store keeps no times for these, so they come in the order of a run's stages. */
export function whatPeopleDid({ intent, results }: RunHistory): PersonsAction[] {
  if (!intent) return [];
  const { request, answer, waiting, notes, verdicts, choices, resumes, stoppedBy, ending } = intent;
  return [
    action(request.by, `started the run with ${request.command ? "/plan" : "the label"}`, request.command?.constraints),
    ...(answer ?? []).map(({ by, text }) => action(by, "answered the planner", text)),
    ...inRounds(intent, "revision"),
    ...verdicts.map(({ by, kind }) => action(by, kind === "approved" ? "approved the plan" : "requested changes")),
    ...notes.map(said("left a note")),
    ...choices.map((choice) => chose(choice, nameOf(choice, results))),
    ...inRounds(intent, "follow-up"),
    ...waiting.map(said("gave feedback that is waiting")),
    ...(resumes > 0 ? [action(null, `resumed the run${resumes > 1 ? ` ${resumes} times` : ""}`)] : []),
    ...(stoppedBy ? [action(stoppedBy, "stopped the run")] : []),
    ...(ending ? [action(ending.by, `ended the run (${ending.cause})`)] : []),
  ];
}

function action(by: Login | null, did: string, text?: string): PersonsAction {
  return { by, did, text: text || null };
}

function said(did: string): (feedback: Feedback) => PersonsAction {
  return ({ by, text }) => action(by, did, text);
}

function inRounds({ rounds }: Intent, kind: "revision" | "follow-up"): PersonsAction[] {
  const ofKind = rounds.filter((round) => round.kind === kind);
  return ofKind.flatMap(({ feedback }, index) => feedback.map(said(`gave feedback for ${kind} ${index + 1}`)));
}

function chose(choice: Choice, name: string): PersonsAction {
  if (choice.kind === "retry") return action(choice.by, `retried ${name}`, choice.hint);
  if (choice.kind === "skip") return action(choice.by, `skipped ${name}`, choice.reason);
  return action(choice.by, `accepted ${name}`);
}

/** A choice's subject is that of its work, after the number of an approval. */
function nameOf({ subject }: Choice, results: Result[]): string {
  const changes = results.filter((result) => result.kind === "changed");
  const change = changes.find((each) => subject.endsWith(`:${each.subject}`));
  return change ? (change.taskId ?? `a ${change.assignment}`) : "a step";
}
