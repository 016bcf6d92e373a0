import { z } from "zod";
import { defineTool, nonBlankText, type Tool } from "../../agent/tool.ts";
import type { PlanJob } from "../../run/job.ts";
import type { PlannerQuestion } from "../../run/result.ts";
import { imagesIn, visibleText } from "../../text/visible-text.ts";

export type Asked = { kind: "asked"; questions: PlannerQuestion[]; imagesRead?: string[] };

/** People are stopped at most once in a run, and only before there is a plan to put questions in. */
function mayAsk({ clarification, revision }: PlanJob): boolean {
  return clarification === null && revision === null;
}

const question = z.object({
  text: nonBlankText.describe("One question, with what it decides."),
  choices: z
    .array(z.string())
    .max(4, "must be at most four")
    .default([])
    .describe("Two to four answers to pick from, or none for free text."),
});

export const askUser = {
  name: "ask_user",
  description:
    "Ask the maintainers, and stop until one answers. Only for when any plan would be a guess at what is wanted, and only once, so ask everything together. A question with a reasonable default belongs in the plan's Open questions.",
  input: z.object({
    questions: z.array(question).min(1).max(3, "must be at most three; keep those that matter most"),
  }),
};

export function askUserTool(job: PlanJob): Tool<Asked> {
  return defineTool({
    ...askUser,
    async run({ questions }) {
      if (!mayAsk(job)) {
        return "You cannot ask any more in this run. Choose a sensible default and go on; a new question can go under Open questions.";
      }
      return { finish: { kind: "asked", questions: distinct(questions, ({ text }) => text).map(withRealChoice) } };
    },
  });
}

function distinct<Item>(items: Item[], textOf: (item: Item) => string): Item[] {
  const keys = items.map((item) => textOf(item).trim().toLowerCase());
  return items.filter((_, index) => keys[index] !== "" && keys.indexOf(keys[index] ?? "") === index);
}

/** People get free text or three to four choices. A single choice is dropped, and two get a third for any other answer. */
function withRealChoice({ text, choices }: PlannerQuestion): PlannerQuestion {
  const offered = distinct(choices, (choice) => choice);
  if (offered.length < 2) return { text, choices: [] };
  return { text, choices: offered.length === 2 ? [...offered, "Something else: say what."] : offered };
}

/** When all that the issue says is in an image, any plan would be a guess, whatever the model makes of it. */
export function questionAboutImage(job: PlanJob): Asked | null {
  const { request, comments } = job;
  const texts = [request.issue.body, request.command?.constraints ?? "", ...comments.map(({ text }) => text)];
  const onlyImages = texts.flatMap(imagesIn).length > 0 && !texts.some(hasWords);
  if (!onlyImages || !mayAsk(job)) return null;
  return { kind: "asked", questions: [{ text: "What does the image show, and what should change?", choices: [] }] };
}

/** Headings do not count: an issue form adds them, with "No response" under each that was left empty. */
function hasWords(markdown: string): boolean {
  const images = /!\[[^[\]]*\](?:\[[^[\]]*\])?|<[^<>]*>/g;
  const scaffolding = /^ {0,3}(?:#{1,6} |\[[^[\]\n]+\]: ).*|^_No response_/gm;
  const withoutTargets = visibleText(markdown).replace(/(?<=\])\([^()]*\)/g, "");
  return /[\p{L}\p{N}]/u.test(withoutTargets.replace(images, "").replace(scaffolding, ""));
}
