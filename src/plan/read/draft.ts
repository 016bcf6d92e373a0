import type { Block } from "../markdown/blocks.ts";
import { pointsOf } from "../markdown/prose.ts";
import type { Plan } from "../plan.ts";
import type { Report } from "../problems.ts";
import { checkFreeText, checkNotTask, readFreeText } from "./free-text.ts";
import type { Outline, SectionName } from "./outline.ts";
import { readQuestions } from "./questions.ts";
import { readReuse } from "./reuse.ts";
import { readRisks } from "./risks.ts";
import { type LocatedTask, readTasks } from "./tasks.ts";
import { readVerification } from "./verification.ts";

/** As much of the plan as can be read. It is whole only if no error was reported. */
export type Draft = Omit<Plan, "tasks"> & { tasks: LocatedTask[] };

export function readDraft(outline: Outline, report: Report): Draft {
  const { top, sections, notes } = outline;
  const blocksOf = (name: SectionName): Block[] => sections.get(name)?.blocks ?? [];
  checkFilledIn(outline, report);
  checkFreeText(blocksOf("Out of scope"), report);
  for (const note of notes) checkNotTask(note.heading, note.line, report);
  return {
    title: top.heading,
    outcome: readFreeText(top.blocks, report),
    questions: readQuestions(blocksOf("Open questions"), report),
    context: readFreeText(blocksOf("Context"), report),
    approach: readFreeText(blocksOf("Approach"), report),
    approachPoints: pointsOf(blocksOf("Approach").filter((block) => block.kind !== "heading")),
    outOfScope: pointsOf(blocksOf("Out of scope")),
    reuse: readReuse(blocksOf("Reuse"), report),
    risks: readRisks(blocksOf("Risks"), report),
    tasks: readTasks(sections.get("Tasks"), report),
    verification: readVerification(sections.get("Verification"), report),
    notes: notes.map((note) => ({ heading: note.heading, text: readFreeText(note.blocks, report) })),
  };
}

function checkFilledIn({ top, sections }: Outline, report: Report): void {
  if (top.heading !== "" && top.blocks.length === 0) {
    report.warning(
      top.line,
      "The plan has no outcome. Under the title, say in one sentence what will be true afterwards.",
    );
  }
  const context = sections.get("Context");
  if (context && !context.saysNone && pointsOf(context.blocks).length === 0) {
    report.error(context.line, "Context is empty. Say how things stand today and why they must change.");
  }
  const approach = sections.get("Approach");
  if (approach && pointsOf(approach.blocks).length === 0) {
    report.error(approach.line, "Approach is empty. Say how the change will be made.");
  }
}
