import { settingsPath } from "../config/settings.ts";
import type { Plan } from "../plan/plan.ts";
import { covers } from "../plan/planned-files.ts";
import { isWorkflow } from "../proof/file-kinds.ts";
import type { Surveyed } from "../run/result.ts";
import type { Facts, InReview, Situation } from "../run/situation.ts";
import { code } from "../text/escape.ts";
import { imagesIn } from "../text/visible-text.ts";
import { counted, listed } from "../text/wording.ts";
import { type Part, section } from "./markdown.ts";
import { preflightReport, preflightWarnings } from "./preflight.ts";

/** What the planner was not given. */
export function unreadParts({ run, snapshot }: Facts): Part[] {
  const { request, comments, answer } = run.intent;
  const remarks = [...comments, ...(answer ?? [])].map(({ text }) => text);
  const images = [request.issue.body, request.command?.constraints ?? "", ...remarks].flatMap(imagesIn);
  const edited = snapshot.issue.body !== request.issue.body || snapshot.issue.title !== request.issue.title;
  return [
    images.length > 0 &&
      `The issue has ${counted(images.length, "image")} that the planner cannot read. Say in words whatever matters there.`,
    edited &&
      "The issue was edited after this run began, and the plan follows the text from before. Comment `/plan <text>` to bring in the change.",
  ];
}

/** What a reviewer should know before approving. */
export function reviewWarnings(facts: Situation, stage: InReview): Part[] {
  const plan = facts.snapshot.branch?.plan?.plan;
  const warnings = [
    ...preflightWarnings(facts, stage),
    ...(plan ? [...workflowWarnings(plan), ...overlapWarnings(facts, plan), openQuestions(plan)] : []),
    ...(stage.survey ? surveyWarnings(stage.survey) : []),
    ...unreadParts(facts),
  ];
  return [section("**Before you approve**", warnings), preflightReport(facts, stage)];
}

function workflowWarnings({ tasks }: Plan): Part[] {
  return tasks.map(({ id, files }) => {
    const workflows = files.filter(({ path }) => isWorkflow(path)).map(({ path }) => code(path));
    return (
      workflows.length > 0 &&
      `${id} changes ${listed(workflows)}, and the app may not push workflows. A person must do ${id}; tasks that do not depend on it go ahead.`
    );
  });
}

function overlapWarnings(facts: Facts, { tasks }: Plan): Part[] {
  const { branch, otherPlans } = facts.snapshot;
  const planned = tasks.flatMap(({ files }) => files);
  const among = (paths: string[]): string[] =>
    paths.filter((path) => planned.some((file) => covers(file, path) || covers({ action: "edit", path }, file.path)));

  const moved = among(branch?.changedOnBase ?? []);
  return [
    moved.length > 0 &&
      `${listed(moved.map(code))} changed on ${code(branch?.baseBranch ?? "")} after this plan was written. Check that the plan still fits.`,
    ...otherPlans.map(({ pull, paths }) => {
      const shared = among(paths);
      return shared.length > 0 && `The open plan in #${pull} also touches ${listed(shared.map(code))}.`;
    }),
  ];
}

function openQuestions({ questions }: Plan): Part {
  const open = questions.filter(({ answered }) => !answered).map(({ id }) => id);
  return (
    open.length > 0 && `Approving accepts the default of ${counted(open.length, "open question")}: ${listed(open)}.`
  );
}

function surveyWarnings({ unsupported, lacks, ignoresImage = false }: Surveyed): Part[] {
  const where = { submodule: "lies in a submodule", lfs: "is stored with Git LFS" };
  const missing = { submodule: "Submodules are left empty", lfs: "Git LFS files are left as pointers" };
  return [
    ...unsupported.map(
      ({ path, reason }) => `${code(path)} ${where[reason]}, so the app cannot change it. A person must.`,
    ),
    ...lacks.map((kind) => `${missing[kind]} in the app's checkouts, so a command that needs them will fail.`),
    ignoresImage && `\`image\` in \`${settingsPath}\` is not used: this server has no container sandbox.`,
  ];
}
