import { type Model, ModelError } from "../model/model.ts";
import type { Request } from "../run/intent.ts";
import type { PlanJob } from "../run/job.ts";
import type { Outcome } from "../run/result.ts";
import { localBranch } from "./branch.ts";
import { doJob } from "./do-job.ts";
import type { Session } from "./session.ts";
import { BLOCKED, Stop } from "./stop.ts";

/** The jobs name who wrote what. Here that is always the one person, whose name the model does not need. */
export const USER = "the maintainer";

/** As the issue that it would be on GitHub: its first line also gives the title. */
export function requestFor(text: string): Request {
  const [first = ""] = text.trim().split(/\r?\n/);
  const cut = [...first].length > 100;
  const title = cut ? `${[...first].slice(0, 60).join("")}…` : first;
  const issue = { title, body: text, author: USER };
  return { by: USER, at: new Date().toISOString(), issue, label: "", command: null };
}

export type Planning = Pick<PlanJob, "commit" | "planPath" | "request" | "clarification" | "revision">;

/** `outage`: the planner gave up because of its provider, and not of the work. */
export type PlannerEnding = Extract<Outcome, { kind: "planned" | "asked" }> & { outage: boolean };

export async function runPlanner(session: Session, planning: Planning): Promise<PlannerEnding> {
  const { terminal, sandbox, signal } = session;
  const { planner } = session.models;
  if (sandbox.kind === "missing" && !planning.clarification) {
    terminal.say(`There is no sandbox, so the planner reads files but runs nothing. ${sandbox.reason}`);
  }
  terminal.say(`${planning.revision ? "Revising" : "Planning"} with ${planner.name}.`);

  let outage = false;
  const model: Model = {
    ...planner,
    reply: (request, signal) =>
      planner.reply(request, signal).catch((error: unknown) => {
        outage = error instanceof ModelError && error.kind !== "overflow";
        throw error;
      }),
  };
  const job: PlanJob = { kind: "plan", key: "plan", issueNumber: 0, comments: [], ...planning };
  const branch = localBranch(session, "plan");
  const outcome = await doJob(session, { job, label: "plan", model, branch, results: [], signal });
  signal.throwIfAborted();
  if (outcome?.kind === "planned" || outcome?.kind === "asked") return { ...outcome, outage };
  const cause = outcome?.kind === "fault" ? outcome.message : "The planner ended without a result.";
  throw new Stop(BLOCKED, `${cause} Nothing was written.`);
}
