import { join, relative } from "node:path";
import { parsePlan } from "../plan/parse-plan.ts";
import type { Plan } from "../plan/plan.ts";
import { describeProblem } from "../plan/problems.ts";
import type { PlannerQuestion } from "../run/result.ts";
import { itemised, shellWord } from "./terminal.ts";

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
