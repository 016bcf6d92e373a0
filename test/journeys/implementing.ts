import { parsePlan } from "../../src/plan/parse-plan.ts";
import { taskOf, writesFiles } from "../world/script.ts";
import { gate } from "../world/until.ts";
import { plan, solutions } from "./sample.ts";

// What the journeys that go on after an approval have in common.

type Files = Record<string, string>;

/** An honest implementer, apart from the tasks named here. A function that returns nothing leaves it to the honest one. */
export function implementerWith(scripts: Record<string, (conversation) => unknown>) {
  return async (conversation) => {
    const task = taskOf(conversation);
    return (await scripts[task]?.(conversation)) ?? writesFiles(solutions[task]);
  };
}

/** An honest implementer that waits at the start of one task until the test lets it go on. */
export function heldAt(task: string) {
  const held = gate();
  return { held, implementer: implementerWith({ [task]: () => held.pass() }) };
}

/** The sample plan with other tasks, each given as its lines below the heading. */
export function planWithTasks(...tasks: string[][]) {
  const sections = tasks.map(
    (lines, index) =>
      `### T${index + 1}: Step ${index + 1}\n\nDo step ${index + 1}.\n\n${[...lines, "Estimate: 20 lines"].map((line) => `- ${line}\n`).join("")}\n`,
  );
  const text = plan.replace(/### T1.*(?=## Verification)/s, sections.join(""));
  const errors = parsePlan(text).problems.filter(({ severity }) => severity === "error");
  if (errors.length > 0) throw new Error(errors.map(({ message }) => message).join("\n"));
  return text;
}

/** A task that creates `src/<name>.js` and runs it. */
export const creates = (name: string) => [`Create: \`src/${name}.js\``, `Verify: \`node src/${name}.js\``];

/** The task of each commit that names one, oldest first. */
export async function landedTasks({ maintainer, pull }) {
  const commits = await maintainer.commits(pull);
  return commits.flatMap(({ commit }) => /^Plan-Task: (.+)$/m.exec(commit.message)?.[1] ?? []);
}

export async function pathsIn({ maintainer, pull }) {
  return (await maintainer.files(pull)).map(({ filename }) => filename);
}

/** The names of the checks that are still open, on any of these commits. By default, on all of the pull request's. */
export async function openChecks({ maintainer, pull }, commits?: string[]) {
  const open = [];
  for (const ref of commits ?? (await maintainer.commits(pull)).map(({ sha }) => sha)) {
    const { data } = await maintainer.octokit.rest.checks.listForRef({ ...maintainer.at, ref, filter: "all" });
    open.push(...data.check_runs.filter(({ status }) => status !== "completed").map(({ name }) => name));
  }
  return open;
}

/** Presses a button on a check of the head, and waits for all that follows. */
export async function click({ github, maintainer, pull, settled }, check: string, button: string, by = "maintainer") {
  github.clickAction((await maintainer.checks(pull))[check].id, button, by);
  await settled();
}

export async function command({ maintainer, pull, settled }, text: string) {
  await maintainer.say(pull, text);
  await settled();
}

/** Moves the branch back to `onto`, with a commit of `files` on top if there are any, in one force-push. */
export async function forcePush({ maintainer, branch }, onto: string, files?: Files) {
  const { git } = maintainer.octokit.rest;
  await git.createRef({ ...maintainer.at, ref: "refs/heads/rewritten", sha: onto });
  const sha = files ? await maintainer.push("rewritten", files) : onto;
  await git.updateRef({ ...maintainer.at, ref: `heads/${branch}`, sha, force: true });
  await git.deleteRef({ ...maintainer.at, ref: "heads/rewritten" });
  return sha;
}
