import { isDeepStrictEqual } from "node:util";
import type { Plan, PlanChange, Question, Task } from "./plan.ts";

/** The values to compare, by the name of each part. A subject without parts has one value, under the name "". */
type ComparedParts = Record<string, unknown>;
type Subject = [name: string, parts: ComparedParts];

/** What changed, in the order of the sections. Formatting, line numbers and the order of a task's files do not count. */
export function comparePlans(before: Plan, after: Plan): PlanChange[] {
  const [was, is] = [sectionsOf(before, after), sectionsOf(after, before)];
  return is.flatMap((subjects, index) => compareSubjects(new Map(was[index]), new Map(subjects)));
}

/** The subjects of each stretch of the plan. The order of tasks counts only among those that `other` has too. */
function sectionsOf(plan: Plan, other: Plan): Subject[][] {
  const { title, outcome, context, approach, outOfScope, risks } = plan;
  const { setup, commands, expectations, manual } = plan.verification;
  const reuse = plan.reuse.map(({ path, text }) => ({ path, text }));
  const order = plan.tasks.map(({ id }) => id).filter((id) => other.tasks.some((task) => task.id === id));
  return [
    withoutParts({ Title: title, Outcome: outcome }),
    plan.questions.map((question) => [question.id, questionParts(question)]),
    withoutParts({ Context: context, Approach: approach, "Out of scope": outOfScope, Reuse: reuse, Risks: risks }),
    [["Tasks", { order }]],
    plan.tasks.map((task) => [task.id, taskParts(task)]),
    [["Verification", { setup, commands, expectations, "manual steps": manual }]],
    plan.notes.map((note) => [note.heading, { "": note.text }]),
  ];
}

// An empty section is left out, so that filling one in reads as "added".
function withoutParts(sections: Record<string, string | unknown[]>): Subject[] {
  return Object.entries(sections).flatMap(([name, value]) => (value.length > 0 ? [[name, { "": value }]] : []));
}

function questionParts({ text, answer, answered, options }: Question): ComparedParts {
  return { question: text, answer: { answer, answered }, options };
}

function taskParts(task: Task): ComparedParts {
  const { title, description, estimatedLines: estimate, setup, commands, expectations, breaks } = task;
  const files = new Set(task.files.map((file) => `${file.action} ${file.path}`));
  return {
    title,
    description,
    files,
    dependencies: new Set(task.dependsOn),
    estimate,
    setup,
    commands,
    expectations,
    breaks,
  };
}

function compareSubjects(before: Map<string, ComparedParts>, after: Map<string, ComparedParts>): PlanChange[] {
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((subject): PlanChange[] => {
    const [was, is] = [before.get(subject), after.get(subject)];
    if (!was || !is) return [{ subject, change: was ? "removed" : "added", parts: [] }];
    const parts = Object.keys(is).filter((part) => !isDeepStrictEqual(was[part], is[part]));
    return parts.length > 0 ? [{ subject, change: "changed", parts: parts.filter((part) => part !== "") }] : [];
  });
}
