import { planSkeleton } from "../plan/skeleton.ts";
import { slugOf } from "../run/begin-run.ts";
import type { PlannerQuestion } from "../run/result.ts";
import { visibleText } from "../text/visible-text.ts";
import { checkPlanDir, createPlanFile, freePlanPath } from "./plan-file.ts";
import { describePlan, describeQuestion, issueFor, withPlanner } from "./planning.ts";
import { type CommandReport, noPlan, type PlanResult } from "./results.ts";
import type { Session } from "./session.ts";
import { BLOCKED, Stop, type Terminal } from "./terminal.ts";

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
