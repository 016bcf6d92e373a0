import { parsePlan } from "../plan/parse-plan.ts";
import type { PlanChange } from "../plan/plan.ts";
import type { Feedback } from "../run/feedback.ts";
import type { Patch } from "../run/result.ts";
import { visibleText } from "../text/visible-text.ts";
import { commitWithPlan, patchedPlan } from "./plan-commits.ts";
import { createPlanFile, readPlanFile, replacePlanFile } from "./plan-file.ts";
import { describePlan } from "./plan-report.ts";
import { requestFor, runPlanner, USER } from "./planner.ts";
import { noPlan, type PlanResult, type Report } from "./results.ts";
import type { Session } from "./session.ts";
import { BLOCKED, Stop } from "./stop.ts";
import { itemised } from "./terminal.ts";

type PlanInRepository = { file: string; path: string; text: string };

/** Revises the plan as it is on disk, committed or not. A revision that fails or only answers changes nothing. */
export async function revisePlan(session: Session, plan: PlanInRepository, said: string): Promise<Report<PlanResult>> {
  const { repository, clone } = session;
  const { path } = plan;
  const text = visibleText(said).trim();
  const feedback: Feedback = { key: "feedback", source: "feedback", by: USER, text, url: "", thread: null };
  const ending = await runPlanner(session, {
    commit: await commitWithPlan(session, path, plan.text),
    planPath: path,
    request: requestFor(""),
    clarification: null,
    revision: { text: plan.text, feedback: [feedback], verifiedTasks: [] },
  });
  if (ending.kind === "asked") throw new Error("A revision cannot ask questions.");

  const { patch, failure, outage, changes } = ending;
  if (failure !== null) {
    const result: PlanResult = { ...noPlan, outcome: outage ? "stopped" : "failed", file: path, problem: failure };
    return { result, text: `The planner did not finish, so ${path} is as it was. ${failure}` };
  }

  const revised = patch ? await saveRevision(session, plan, patch) : plan.text;
  const paths = await clone.files(repository.head).list("");
  const replies = ending.replies.map(({ outcome, text }) => ({ outcome, text }));
  const problem = parsePlan(revised, { paths }).plan ? null : `${path} has errors, so it cannot be implemented.`;
  return {
    result: { ...noPlan, outcome: problem === null ? "planned" : "failed", file: path, replies, problem },
    text: [
      ...replies.map(({ outcome, text }) => itemised(`The planner ${verbs[outcome]}:`, [text])),
      ...(changes.length > 0 ? [itemised("What differs:", changes.map(describeChange))] : []),
      describePlan(patch ? "Revised" : "No change to", { root: repository.root, path, text: revised, paths }),
    ].join("\n\n"),
  };
}

const verbs = { changed: "changed the plan", answered: "answered", declined: "declined" };

function describeChange({ subject, change, parts }: PlanChange): string {
  return `${subject} ${change}${parts.length > 0 ? `: ${parts.join(", ")}` : ""}`;
}

/** What the user edited meanwhile is merged. If the two collide, both are kept. Returns the file's new text. */
async function saveRevision(session: Session, { file, path }: PlanInRepository, patch: Patch): Promise<string> {
  const { repository, signal } = session;
  const now = await readPlanFile(repository, file).catch(() => null);
  const merged = now && (await patchedPlan(session, patch, path, await commitWithPlan(session, path, now.text)));
  const text = merged ?? (await patchedPlan(session, patch, path, patch.base));
  if (text === null) throw new Error("The revision does not apply to the plan that it was made for.");
  signal.throwIfAborted();
  if (merged === null) {
    const beside = await createPlanFile(repository, `${path.replace(/\.md$/, "")}-revised`, [], text);
    throw new Stop(
      BLOCKED,
      `${path} changed meanwhile, in the same lines, and is left alone. The revision is ${beside}.`,
    );
  }
  await replacePlanFile(file, text);
  return text;
}
