import { isDeepStrictEqual } from "node:util";
import type { Plan, PlanChange, Question, Task } from "./plan.ts";

/** The values to compare, by the name of each part. A subject without parts has one value, under the name "". */
type ComparedParts = Record<string, unknown>;

/** What changed, in the order of the sections. Formatting, line numbers and the order of a task's files do not count. */
export function comparePlans(before: Plan, after: Plan): PlanChange[] {
  const sections = (compare: (plan: Plan) => [string, ComparedParts][]): PlanChange[] =>
    compareSubjects(new Map(compare(before)), new Map(compare(after)));
  const taskOrder = (plan: Plan, other: Plan): string[] =>
    plan.tasks.map((task) => task.id).filter((id) => other.tasks.some((task) => task.id === id));
  const reordered = !isDeepStrictEqual(taskOrder(before, after), taskOrder(after, before));
  return [
    ...sections((plan) => withoutParts({ Title: plan.title, Outcome: plan.outcome })),
    ...sections((plan) => plan.questions.map((question) => [question.id, questionParts(question)])),
    ...sections((plan) =>
      withoutParts({
        Context: plan.context,
        Approach: plan.approach,
        "Out of scope": plan.outOfScope,
        Reuse: plan.reuse.map(({ path, text }) => ({ path, text })),
        Risks: plan.risks,
      }),
    ),
    ...(reordered ? [{ subject: "Tasks", change: "changed" as const, parts: ["order"] }] : []),
    ...sections((plan) => plan.tasks.map((task) => [task.id, taskParts(task)])),
    ...sections(({ verification: { commands, expectations, manual } }) => [
      ["Verification", { commands, expectations, "manual steps": manual }],
    ]),
    ...sections((plan) => plan.notes.map((note) => [note.heading, { "": note.text }])),
  ];
}

// An empty section is left out, so that filling one in reads as "added".
function withoutParts(sections: Record<string, string | unknown[]>): [string, ComparedParts][] {
  return Object.entries(sections).flatMap(([name, value]) => (value.length > 0 ? [[name, { "": value }]] : []));
}

function questionParts({ text, answer, answered, options }: Question): ComparedParts {
  return { question: text, answer: { answer, answered }, options };
}

function taskParts(task: Task): ComparedParts {
  return {
    title: task.title,
    description: task.description,
    files: new Set(task.files.map((file) => `${file.action} ${file.path}`)),
    dependencies: new Set(task.dependsOn),
    estimate: task.estimatedLines,
    setup: task.setup,
    commands: task.commands,
    expectations: task.expectations,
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
