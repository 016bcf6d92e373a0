import { until } from "../../test/world/until.ts";
import type { World } from "../../test/world/world.ts";
import { chapter, show, tell, tellCheck } from "./narrator.ts";
import { feedback, issue as request } from "./sample.ts";

/** Plays the maintainer, and tells what GitHub shows. True if the pull request ended ready for review. */
export async function playStory(
  { maintainer }: World,
  patienceMs: number,
  pause: () => Promise<void>,
): Promise<boolean> {
  const wait = <T>(what: string, look: () => Promise<T>) => until(what, look, patienceMs);

  await pause();
  chapter('1. A maintainer labels an issue "plan first"');
  show(`${request.title}\n${request.body}`);
  const issue = await maintainer.openIssue(request.title, request.body, ["plan first"]);
  const asked = async () => (await maintainer.messages(issue))[0];
  const opened = await wait("there is a plan", async () => (await maintainer.pulls())[0] ?? (await asked()));
  if (typeof opened === "string") return needsPerson(opened);
  const pull = opened.number;

  const plan = await maintainer.plan(pull);
  chapter(`2. planfirst opens draft pull request #${pull}, which holds ${plan.path} and nothing else`);
  show(plan.text);

  await pause();
  chapter("3. The maintainer comments on a line of the plan");
  show(feedback);
  await maintainer.comment(pull, { on: "### T1", body: feedback });
  const reply = await wait("there is a reply", async () =>
    (await maintainer.reviewComments(pull)).find((each) => each.in_reply_to_id),
  );
  tell("planfirst revises the plan, and replies:");
  const [before, after] = [plan.text, (await maintainer.plan(pull)).text].map((text) => text.split("\n"));
  const only = (lines: string[], others: string[], sign: string) =>
    lines.filter((line) => !others.includes(line)).map((line) => `${sign} ${line}`);
  show([...only(before, after, "-"), ...only(after, before, "+"), reply.body].join("\n"));

  await pause();
  chapter("4. The maintainer approves. The app runs each task's commands itself, and reports in checks");
  await maintainer.approve(pull);
  const told = new Set<string>();
  const ending = await wait("the work is finished", async () => {
    const [{ draft, body }, [message]] = await Promise.all([maintainer.pull(pull), maintainer.messages(pull)]);
    for (const check of Object.values(await maintainer.checks(pull))) tellIfNew(check, told);
    return message ? { message } : !draft && { body };
  });
  if (ending.message) return needsPerson(ending.message);

  chapter("5. Everything passed on a clean checkout. The pull request is ready, with its summary");
  show(ending.body);
  return true;
}

function tellIfNew(check, told: Set<string>) {
  const isNew = (text: string) => !told.has(text) && told.add(text);
  const failure = check.output.summary.match(/^\*\*Attempt \d.*(?:\n\n> .*)?/gm)?.at(-1);
  if (failure && isNew(check.name + failure)) {
    const errors = check.output.summary.split("\n").filter((line) => /^\s*(not ok|✖)|!==/.test(line));
    show([failure, ...errors.slice(0, 2).map((line) => line.trim())].join("\n"));
  }
  if (check.conclusion !== "action_required" && isNew(check.name + check.output.title)) tellCheck(check);
}

function needsPerson(message: string) {
  chapter("The run needs a person, so the demo ends here");
  show(message);
  return false;
}
