import { settingsPath } from "../../config/settings.ts";
import type { Plan } from "../../plan/plan.ts";
import { covers } from "../../plan/planned-files.ts";
import { isWorkflow } from "../../proof/file-kinds.ts";
import {
  type Block,
  code,
  type Optional,
  paragraphs,
  quote,
  section,
  series,
  strong,
  type Text,
  t,
} from "../../text/rich-text.ts";
import { imagesIn } from "../../text/visible-text.ts";
import { clockTime, counted, short } from "../../text/wording.ts";
import { passed } from "../command-result.ts";
import { MAX_LINKED_BYTES, MAX_LINKS, requestTexts } from "../links.ts";
import type { Surveyed, Verified } from "../result.ts";
import { type Delay, type Run, undoneWrites } from "../run.ts";
import type { Facts, InReview, Situation } from "../situation.ts";
import { command, exitOf, failingOutput } from "./evidence.ts";
import { describeSetup, setupWarnings } from "./setup.ts";

const whyLinksAreUnread = {
  edited: (links: Text) => t`The planner did not get ${links}: that was edited after this run was asked for.`,
  "too-long": (links: Text) => t`The planner got only the first ${MAX_LINKED_BYTES / 1000} KB of ${links}.`,
  "too-many": (links: Text) => t`The planner follows the first ${MAX_LINKS} links, and did not get ${links}.`,
};

/** What the planner was not given. */
export function unreadParts({ run, snapshot }: Facts): Text[] {
  const { request, unreadLinks = [] } = run.intent;
  const planner = run.results.findLast((result) => result.kind === "planned" || result.kind === "asked");
  const read = run.results.flatMap((result) => ("imagesRead" in result && result.imagesRead) || []);
  const images = planner
    ? requestTexts(run.intent)
        .flatMap(imagesIn)
        .filter(({ url }) => !read.includes(url))
    : [];
  const links = Object.entries(whyLinksAreUnread).map(([because, why]) => {
    const numbers = unreadLinks.filter((link) => link.because === because).map(({ number }) => t`#${number}`);
    return numbers.length > 0 && why(series(numbers));
  });
  const edited = snapshot.issue.body !== request.issue.body || snapshot.issue.title !== request.issue.title;
  return [
    images.length > 0 &&
      t`The issue has ${counted(images.length, "image")} that the planner cannot read. Say in words whatever matters there.`,
    ...links,
    edited &&
      t`The issue was edited after this run began, and the plan follows the text from before. Comment \`/plan <text>\` to bring in the change.`,
  ].filter((part) => part !== false);
}

/** What the app has given up on, although the run can go on without it. */
export function leftUndone(facts: Facts): Block[] {
  const isLive = facts.run.intent.ending === null;
  const move = isLive ? t`Do it yourself, or comment \`/plan resume\` to try again.` : t`Do it yourself if it matters.`;
  const refusals = new Set(undoneWrites(facts).map(({ what, reason }) => `${what}: ${reason}`));
  const lost = (isLive && facts.inbox.lostWebhooks) || [];
  return section(strong("Left undone"), [
    ...[...refusals].map((refusal) => t`GitHub refused to ${quote(refusal, 600)} ${move}`),
    ...lost.map(
      ({ name, at }) =>
        t`This repository's webhook ${code(name)} of ${at} never arrived, and GitHub does not send it again. The app reads this run's comments, reviews and pushes by itself. If you pressed a check's button then, or wrote \`/plan\` on an issue with no run, do that again.`,
    ),
  ]);
}

/** What a reviewer should know before approving. */
export function reviewWarnings(situation: Situation, stage: InReview, unread: Text[]): Block[] {
  const plan = situation.snapshot.branch?.plan?.plan;
  const warnings = [
    ...preflightWarnings(situation, stage),
    ...(plan
      ? [ownSetup(plan), ...workflowWarnings(plan), ...overlapWarnings(situation, plan), openQuestions(plan)]
      : []),
    ...(stage.survey ? surveyWarnings(stage.survey) : []),
    stage.surveyFault &&
      t`The planned files' owners could not be looked up. ${quote(stage.surveyFault.message)} Comment \`/plan resume\` to try again.`,
    ...unread,
  ];
  const setup = stage.preflight?.kind === "verified" && stage.preflight.setup;
  return [
    ...section(strong("Before you approve"), [...warnings, ...(setup ? setupWarnings(setup) : [])]),
    ...preflightReport(situation, stage),
    ...(setup ? describeSetup(setup) : []),
  ];
}

/** What is wrong with the plan's overall commands before any of its work is done. */
function preflightWarnings(facts: Facts, { preflight }: InReview): Optional<Text>[] {
  if (preflight === null) return [];
  if (preflight.kind === "fault") {
    return [
      t`The plan's commands could not be tried. ${quote(preflight.message, 1_500)} Once that is mended, comment \`/plan resume\`.`,
    ];
  }
  const base = baseOf(facts, preflight);
  const { missing = [], failsWithPlan = [] } = preflight;
  const hasSetup = facts.snapshot.branch?.plan?.plan?.verification.setup;
  const fix = hasSetup
    ? t`The plan's \`Setup\` must install it.`
    : t`Ask for a \`Setup\` line under the plan's Verification that installs it, or set \`setup\` in ${code(settingsPath)}.`;
  const onBase = preflight.runs.map((run) =>
    passed(run)
      ? preflight.flaky.includes(run.command) && t`${command(run.command)} is flaky on ${base}.`
      : t`${command(run.command)} already fails on ${base}: ${exitOf(run)}. Unless the plan mends that, the last verification will wait for \`/plan accept\`.`,
  );
  return [
    ...missing.map((name) => t`${code(name)} is not installed. ${fix}`),
    ...failsWithPlan.map(
      (run) =>
        t`${command(run.command)} passes on ${base}, but fails with the plan file. Have the plan fit the repository's rules, or set \`keepPlan: false\`.`,
    ),
    ...onBase,
  ];
}

function ownSetup({ verification: { setup } }: Plan): Optional<Text> {
  return (
    setup &&
    t`Approving lets ${series(setup.map(command))} run with a network in every checkout. The preflight runs without that.`
  );
}

/** That the preflight is running, that it passed, or the output of what failed. */
function preflightReport(situation: Situation, { preflight }: InReview): Block[] {
  if (preflight === null) {
    const running = situation.jobs.some(({ kind }) => kind === "verify");
    return paragraphs(running && t`Preflight is trying the plan's commands on the base. You need not wait for it.`);
  }
  const runs =
    preflight.kind === "verified"
      ? [...preflight.runs, ...(preflight.failsWithPlan ?? [])]
      : [preflight.command ?? []].flat();
  if (preflight.kind === "verified" && runs.every(passed)) {
    const commands = preflight.runs.map((run) => command(run.command));
    return paragraphs(
      commands.length > 0 && t`Preflight passed on ${baseOf(situation, preflight)}: ${series(commands)}.`,
    );
  }
  const blocks = failingOutput(runs).slice(0, 3);
  return blocks.length > 0 ? [{ kind: "folded", title: t`Output on the base`, blocks }] : [];
}

/** With the commit, because the base may have moved on since. */
function baseOf({ snapshot }: Facts, { commit }: Verified): Text {
  return t`${code(snapshot.branch?.baseBranch ?? "")} at ${short(commit)}`;
}

function workflowWarnings({ tasks }: Plan): Optional<Text>[] {
  return tasks.map(({ id, files }) => {
    const workflows = files.filter(({ path }) => isWorkflow(path)).map(({ path }) => code(path));
    return (
      workflows.length > 0 &&
      t`${id} changes ${series(workflows)}, and the app may not push workflows. A person must do ${id}; tasks that do not depend on it go ahead.`
    );
  });
}

function overlapWarnings({ snapshot: { branch, otherPlans } }: Facts, { tasks }: Plan): Optional<Text>[] {
  const planned = tasks.flatMap(({ files }) => files);
  const among = (paths: string[]): Text[] =>
    paths
      .filter((path) => planned.some((file) => covers(file, path) || covers({ action: "edit", path }, file.path)))
      .map(code);
  const moved = among(branch?.changedOnBase ?? []);
  return [
    moved.length > 0 &&
      t`${series(moved)} changed on ${code(branch?.baseBranch ?? "")} after this plan was written. Check that the plan still fits.`,
    ...otherPlans.map(({ pull, paths }) => {
      const shared = among(paths);
      return shared.length > 0 && t`The open plan in #${pull} also touches ${series(shared)}.`;
    }),
  ];
}

function openQuestions({ questions }: Plan): Optional<Text> {
  const open = questions.filter(({ answered }) => !answered).map(({ id }) => id);
  return (
    open.length > 0 && t`Approving accepts the default of ${counted(open.length, "open question")}: ${series(open)}.`
  );
}

function surveyWarnings({ unsupported, ignored = [], lacks, ignoresImage = false }: Surveyed): Optional<Text>[] {
  const where = { submodule: "lies in a submodule", lfs: "is stored with Git LFS" };
  const missing = { submodule: "Submodules are left empty", lfs: "Git LFS files are left as pointers" };
  return [
    ...unsupported.map(
      ({ path, reason }) => t`${code(path)} ${where[reason]}, so the app cannot change it. A person must.`,
    ),
    ...ignored.map(
      ({ path, pattern, file }) =>
        t`Git ignores ${code(path)}, by ${code(pattern)} in ${code(file)}. It will be committed all the same.`,
    ),
    ...lacks.map((kind) => t`${missing[kind]} in the app's checkouts, so a command that needs them will fail.`),
    ignoresImage && t`\`image\` in ${code(settingsPath)} is not used: this server has no container sandbox.`,
  ];
}

/** Jobs that run side by side meet the same trouble, so each kind is said once. */
export function describeDelays({ delays = [] }: Run): Optional<Text>[] {
  const first = (wanted: Delay["kind"]): Delay | undefined => delays.find(({ kind }) => kind === wanted);
  const [outage, warning] = [first("outage"), first("warning")];
  return [
    outage &&
      t`${strong("Waiting for the model")} since ${clockTime(outage.since)}: ${outage.text} No attempt is spent. The work goes on by itself, and asks for a person only after an hour.`,
    warning && t`${strong("This may hold the work up")}: ${warning.text}`,
  ];
}
