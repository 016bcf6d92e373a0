import { join, relative } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { Asked } from "../jobs/plan/ask.ts";
import { type Model, ModelError } from "../model/model.ts";
import { parsePlan } from "../plan/parse-plan.ts";
import type { Plan, PlanChange } from "../plan/plan.ts";
import { describeProblem } from "../plan/problems.ts";
import { planSkeleton } from "../plan/skeleton.ts";
import { terminalLine } from "../render/terminal.ts";
import { slugOf } from "../run/begin-run.ts";
import type { TerminalAction } from "../run/event.ts";
import type { IssueText } from "../run/issue.ts";
import type { Job } from "../run/job.ts";
import type { Planned, PlannerQuestion } from "../run/result.ts";
import { digest } from "../text/digest.ts";
import { shellWord } from "../text/shell-word.ts";
import { visibleText } from "../text/visible-text.ts";
import { localBranch } from "./branch.ts";
import { type CommandReport, noPlan, type PlanResult } from "./command.ts";
import { USER, withLocalRun } from "./local-run.ts";
import { checkPlanDir, createPlanFile, freePlanPath, readPlanFile } from "./plan-file.ts";
import { commitWithPlan, type Session } from "./session.ts";
import { BLOCKED, itemised, Stop, type Terminal } from "./terminal.ts";

/** `paths` are the repository's files. */
type Saved = { root: string; path: string; text: string; paths: string[] };

/** The plan at a glance, and the commands that come next. */
function describePlan(verb: string, { root, path, text, paths }: Saved): string {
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

function describeQuestion({ text, choices }: PlannerQuestion, index: number): string {
  return itemised(
    `${index + 1}. ${text}`,
    choices.map((choice, place) => `${"abcd"[place]}) ${choice}`),
  );
}

/** As the issue that it would be on GitHub: its first line also gives the title. */
function issueFor(text: string): IssueText {
  const [first = ""] = text.trim().split(/\r?\n/);
  const title = [...first].length > 100 ? `${[...first].slice(0, 60).join("")}…` : first;
  return { title, body: text, author: USER };
}

/** `outage`: the planner gave up because of its provider, and not of the work. `text` is the plan as it then stands. */
type PlannerEnding = Asked | (Planned & { outage: boolean; text: string | null });

type Planner = (...actions: TerminalAction[]) => Promise<PlannerEnding>;

/** A run that only plans, on a branch that the user never sees. `text` is the plan to revise, if there is one. */
async function withPlanner<T>(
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

/** Writes a first draft as a new file. If the planner fails, that is its best try, if it made one. */
export async function writePlan(session: Session, text: string): Promise<CommandReport<PlanResult>> {
  const { repository, clone, settings, terminal } = session;
  await checkPlanDir(repository, settings.planDir);
  const issue = issueFor(text);
  const stem = `${settings.planDir}/${slugOf(visibleText(issue.title)) || "plan"}`;
  const paths = await clone.files(repository.head).list("");
  const planPath = freePlanPath(repository, stem, paths);

  const ending = await withPlanner(session, { path: planPath, text: null }, async (planner) => {
    const first = await planner({ kind: "start", issue, planPath, hasPlan: false });
    if (first.kind !== "asked" || !terminal.interactive) return first;
    return planner({ kind: "answer", text: await answersTo(first.questions, terminal) });
  });
  if (ending.kind === "asked") return unanswered(ending.questions);

  const { text: draft, failure, outage, validAtOnce = false } = ending;
  if (draft === null) throw new Stop(BLOCKED, `The plan cannot be saved as ${planPath}.`);
  const outcome = failure === null ? "planned" : outage ? "stopped" : "failed";
  // A skeleton does not hold the request, so a revision of it would have only the title to go by.
  if (draft === planSkeleton(issue.title)) {
    const problem = `The planner did not finish. ${failure} Nothing was written. Run \`planfirst plan\` again.`;
    return { result: { ...noPlan, outcome, problem }, text: problem };
  }

  session.signal.throwIfAborted();
  const file = await createPlanFile(repository, stem, paths, draft);
  const heading = failure === null ? "Wrote" : `The planner did not finish. ${failure}\n\nWrote what there is to`;
  return {
    result: { ...noPlan, outcome, file, validAtFirstSubmission: validAtOnce, problem: failure },
    text: describePlan(heading, { root: repository.root, path: file, text: draft, paths }),
  };
}

async function answersTo(questions: PlannerQuestion[], terminal: Terminal): Promise<string> {
  terminal.say(
    "\nThe planner needs to know more. Give a choice's letter, your own words, or nothing to let it decide.",
  );
  const answers: string[] = [];
  for (const [index, question] of questions.entries()) {
    const typed = (await terminal.ask(`\n${describeQuestion(question, index)}\n>`))?.trim() ?? "";
    const chosen = /^[a-d]$/i.test(typed) ? question.choices["abcd".indexOf(typed.toLowerCase())] : undefined;
    if (typed !== "") answers.push(`${index + 1}. ${chosen ?? typed}`);
  }
  return answers.join("\n");
}

function unanswered(questions: PlannerQuestion[]): CommandReport<PlanResult> {
  const problem = "The planner needs answers first. Add them to the request, or run this in a terminal to be asked.";
  return {
    result: { ...noPlan, outcome: "asked", questions, problem },
    text: [problem, ...questions.map(describeQuestion)].join("\n\n"),
  };
}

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
