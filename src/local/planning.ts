import { join, relative } from "node:path";
import type { Asked } from "../jobs/plan/ask.ts";
import { type Model, ModelError } from "../model/model.ts";
import { parsePlan } from "../plan/parse-plan.ts";
import type { Plan } from "../plan/plan.ts";
import { describeProblem } from "../plan/problems.ts";
import { terminalLine } from "../render/terminal.ts";
import type { TerminalAction } from "../run/event.ts";
import type { IssueText } from "../run/issue.ts";
import type { Job } from "../run/job.ts";
import type { Planned, PlannerQuestion } from "../run/result.ts";
import { digest } from "../text/digest.ts";
import { localBranch } from "./branch.ts";
import { USER, withLocalRun } from "./local-run.ts";
import { commitWithPlan, type Session } from "./session.ts";
import { BLOCKED, itemised, Stop, shellWord } from "./terminal.ts";

/** `paths` are the repository's files. */
type Saved = { root: string; path: string; text: string; paths: string[] };

/** The plan at a glance, and the commands that come next. */
export function describePlan(verb: string, { root, path, text, paths }: Saved): string {
  const file = relative(process.cwd(), join(root, path));
  const { plan, problems } = parsePlan(text, { paths });
  const revise = `planfirst plan --revise ${shellWord(file)} "<feedback>"`;
  return [
    `${verb} ${file}`,
    ...(plan ? outline(plan) : []),
    ...(problems.length > 0 ? [itemised(plan ? "Warnings:" : "Problems:", problems.map(describeProblem))] : []),
    plan
      ? itemised("Read it. Then edit it by hand, or:", [revise, `planfirst implement ${shellWord(file)}`])
      : itemised("Finish it by hand and check it, or give the planner another try:", [
          `planfirst lint ${shellWord(file)}`,
          revise,
        ]),
  ].join("\n\n");
}

function outline({ title, tasks, questions }: Plan): string[] {
  const open = questions.filter(({ answered }) => !answered);
  return [
    itemised(
      title,
      tasks.map((task) => `${task.id}: ${task.title} (about ${task.estimatedLines} lines)`),
    ),
    ...open.map(({ id, text, answer }) => itemised(`${id} is open: ${text}`, [`Default: ${answer}`])),
  ];
}

export function describeQuestion({ text, choices }: PlannerQuestion, index: number): string {
  return itemised(
    `${index + 1}. ${text}`,
    choices.map((choice, place) => `${"abcd"[place]}) ${choice}`),
  );
}

/** As the issue that it would be on GitHub: its first line also gives the title. */
export function issueFor(text: string): IssueText {
  const [first = ""] = text.trim().split(/\r?\n/);
  const title = [...first].length > 100 ? `${[...first].slice(0, 60).join("")}…` : first;
  return { title, body: text, author: USER };
}

/** `outage`: the planner gave up because of its provider, and not of the work. `text` is the plan as it then stands. */
type PlannerEnding = Asked | (Planned & { outage: boolean; text: string | null });

type Planner = (...actions: TerminalAction[]) => Promise<PlannerEnding>;

/** A run that only plans, on a branch that the user never sees. `text` is the plan to revise, if there is one. */
export async function withPlanner<T>(
  session: Session,
  { path, text }: { path: string; text: string | null },
  use: (planner: Planner) => Promise<T>,
): Promise<T> {
  const { repository, clone, terminal, sandbox, signal, models } = session;
  if (sandbox.kind === "missing") {
    terminal.say(`There is no sandbox, so the planner reads files but runs nothing. ${sandbox.reason}`);
  }
  let outage = false;
  const planner: Model = {
    ...models.planner,
    reply: (request, signal) =>
      models.planner.reply(request, signal).catch((error: unknown) => {
        outage = error instanceof ModelError && error.kind !== "overflow";
        throw error;
      }),
  };
  const head = text === null ? repository.head : await commitWithPlan(session, path, text);
  const branch = localBranch(session, { base: repository.head, head, name: null });
  const plan = text === null ? null : { ...parsePlan(text), blob: digest(text), text };
  const options = { branch, plan, jobs: ["plan", "land"] as Job["kind"][] };
  return withLocalRun({ ...session, models: { ...models, planner } }, options, (run) =>
    use(async (...actions) => {
      terminal.say(`${plan ? "Revising" : "Planning"} with ${planner.name}.`);
      const { status, results } = await run.act(...actions);
      signal.throwIfAborted();
      const ending = results.findLast((result) => result.kind === "planned" || result.kind === "asked");
      if (status.idle || !ending) {
        throw new Stop(BLOCKED, `${terminalLine(status.blockers[0]?.cause ?? [])} Nothing was written.`);
      }
      if (ending.kind === "asked") return ending;
      const file = await clone.files(branch.state().head).read(path);
      return { ...ending, outage, text: file.kind === "text" ? file.text : null };
    }),
  );
}
