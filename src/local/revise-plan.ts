import writeFileAtomic from "write-file-atomic";
import { parsePlan } from "../plan/parse-plan.ts";
import type { PlanChange } from "../plan/plan.ts";
import { visibleText } from "../text/visible-text.ts";
import { createPlanFile, readPlanFile } from "./plan-file.ts";
import { describePlan, issueFor, withPlanner } from "./planning.ts";
import { type CommandReport, noPlan, type PlanResult } from "./results.ts";
import { commitWithPlan, type Session } from "./session.ts";
import { BLOCKED, itemised, Stop } from "./terminal.ts";

type PlanInRepository = { file: string; path: string; text: string };

/** Revises the plan as it is on disk, committed or not. A revision that fails or only answers changes nothing. */
export async function revisePlan(
  session: Session,
  plan: PlanInRepository,
  said: string,
): Promise<CommandReport<PlanResult>> {
  const { repository, clone } = session;
  const { path } = plan;
  const ending = await withPlanner(session, plan, (planner) =>
    planner(
      { kind: "start", issue: issueFor(""), planPath: path, hasPlan: true },
      { kind: "feedback", text: visibleText(said).trim() },
    ),
  );
  if (ending.kind === "asked") throw new Error("A revision cannot ask questions.");

  const { patch, failure, outage, changes } = ending;
  if (failure !== null) {
    const result: PlanResult = { ...noPlan, outcome: outage ? "stopped" : "failed", file: path, problem: failure };
    return { result, text: `The planner did not finish, so ${path} is as it was. ${failure}` };
  }

  const revised = patch && ending.text !== null ? await saveRevision(session, plan, ending.text) : plan.text;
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
async function saveRevision(session: Session, plan: PlanInRepository, revised: string): Promise<string> {
  const { repository, clone, signal } = session;
  const { file, path } = plan;
  const now = await readPlanFile(repository, file).catch(() => null);
  const patch = await clone.patchFile(await commitWithPlan(session, path, plan.text), path, revised);
  const applied = now && (await clone.apply(patch, await commitWithPlan(session, path, now.text)));
  const merged = applied?.kind === "applied" ? await clone.files(applied.commit).read(path) : null;
  signal.throwIfAborted();
  if (merged?.kind !== "text") {
    const beside = await createPlanFile(repository, `${path.replace(/\.md$/, "")}-revised`, [], revised);
    throw new Stop(
      BLOCKED,
      `${path} changed meanwhile, in the same lines, and is left alone. The revision is ${beside}.`,
    );
  }
  await writeFileAtomic(file, merged.text);
  return merged.text;
}
