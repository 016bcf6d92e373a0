import { keepStart } from "../../text/cut.ts";
import { digest } from "../../text/digest.ts";
import {
  type Block,
  code,
  codeBlock,
  list,
  type Optional,
  paragraphs,
  quote,
  sentences,
  series,
  type Text,
  t,
} from "../../text/rich-text.ts";
import { short } from "../../text/wording.ts";
import { MAX_CI_REPAIRS, MAX_MERGES } from "../assess/upkeep.ts";
import { type CiFailure, ciPermissions } from "../ci.ts";
import type { Changed } from "../result.ts";
import { CI, CONFLICT, type Facts, type Implementation, isOffer, type WorkIn } from "../situation.ts";
import type { Blocker } from "../status.ts";
import { blocker } from "./blockers.ts";
import { attemptHistory, describeFailure, lastAttempt, modelsAccount } from "./evidence.ts";

// How a merge of the base and the repository's own CI read in the status.

export function landedOf({ shown }: Implementation, kind: Changed["assignment"]): Changed[] {
  return shown.map(({ change }) => change).filter(({ assignment }) => assignment === kind);
}

export function describeMerge({ tried: { merge, conflicts } }: NonNullable<Implementation["merge"]>): Text {
  return conflicts.length > 0
    ? t`The base (${short(merge.commit)}) conflicts with this branch in ${series(conflicts.map(code))}.`
    : t`A rule demands that this branch be up to date with the base (${short(merge.commit)}).`;
}

export function describeCi({ failures }: NonNullable<Implementation["ci"]>): Text {
  const names = (some: CiFailure[]): Text => series([...new Set(some.map(({ name }) => name))].map(code));
  const onBase = failures.filter((failure) => failure.onBase);
  return sentences(
    t`CI fails on the head: ${names(failures)}.`,
    onBase.length > 0 && t`The base fails ${names(onBase)} too.`,
  );
}

/** What is wrong with the head, for as long as no blocker says it. */
export function upkeepUnderWay({ merge, ci }: Implementation): Optional<Text>[] {
  return [
    merge?.work.state === "running" && sentences(describeMerge(merge), t`The app is merging it.`),
    ci?.work.state === "running" && sentences(describeCi(ci), t`The app is repairing that.`),
    ci?.work.state === "skipped" && sentences(describeCi(ci), t`${ci.work.by} skipped its repair.`),
  ];
}

export function upkeepBlockers(stage: Implementation): Blocker[] {
  const { merge, ci } = stage;
  return [
    ...(merge?.work.state === "blocked" ? [mergeBlocker(describeMerge(merge), merge.tried.head, merge.work)] : []),
    ...(ci?.work.state === "blocked" ? [ciBlocker(stage, describeCi(ci), ci.work)] : []),
  ];
}

function whyNot(work: WorkIn<"blocked">, what: "merge" | "repair", limit: number): Optional<Text> {
  const last = work.failed.at(-1);
  switch (work.cause) {
    case "attempts":
      return t`Three attempts at a ${what} failed: ${last && describeFailure(last.failure)}`;
    case "spent":
      return t`This run has had its ${limit} ${what}s.`;
    case "removed":
      return t`The app's ${what} was taken off the branch.`;
    case "workflow":
      return t`The app may change neither a workflow nor the approved plan.`;
    case "binary":
      return t`Both sides changed a binary file, so one side's change would be lost.`;
    case "declined":
      return t`The model found nothing to change.`;
    case "turned-off":
      return t`\`repairCi\` is off.`;
    case "pushed":
      return t`The head is a person's push, which the app does not change unasked.`;
    default:
      return null;
  }
}

function mergeBlocker(state: Text, head: string, work: WorkIn<"blocked">): Blocker {
  const mayRetry = work.cause !== "workflow";
  return blocker({
    kind: "conflict",
    step: CONFLICT,
    title: "Blocked: the base could not be merged",
    cause: sentences(state, whyNot(work, "merge", MAX_MERGES)),
    evidence: [...attemptHistory(work.failed), ...lastAttempt(work.failed)],
    moves: mayRetry ? [{ verb: "retry", target: CONFLICT }] : [],
    advice: t`Merge the base yourself and push${mayRetry && t`, or comment ${code(`/plan retry ${CONFLICT} <hint>`)}`}.`,
    // By the head, since each move of the base makes it another piece of work.
    mentionKey: digest(head, work.retries, work.cause),
  });
}

function ciBlocker(stage: Implementation, state: Text, work: WorkIn<"blocked">): Blocker {
  const [retry, skip] = [code(`/plan retry ${CI} <hint>`), code(`/plan skip ${CI}`)];
  const tried = landedOf(stage, "ci").map(
    ({ summary }, index) => t`Repair ${index + 1}, in the model's words: ${quote(summary)}`,
  );
  const offers = isOffer(work);
  return blocker({
    kind: "ci",
    step: CI,
    title: "Blocked: CI fails, and was not repaired",
    cause: sentences(state, whyNot(work, "repair", MAX_CI_REPAIRS)),
    details: [
      ...(offers ? [] : list(tried)),
      ...(work.cause === "declined" ? modelsAccount(work.change.summary, 1_500) : []),
    ],
    evidence: [...attemptHistory(work.failed), ...lastAttempt(work.failed)],
    moves: [
      { verb: "retry", target: CI },
      { verb: "skip", target: CI },
    ],
    advice: offers
      ? t`To have it repaired, comment ${retry}.`
      : t`Push a fix, run CI again, comment ${retry} for another repair, or ${skip} to leave it.`,
    // The base's failure, and one that the settings only want reported, need nobody in particular.
    mentionKey: offers && work.cause !== "pushed" ? null : digest(work.subject, work.retries, work.cause),
  });
}

/** Each merge that was not git's alone, with how its result differs from the automatic merge. */
export function resolutions(stage: Implementation): Block[] {
  return landedOf(stage, "conflict").flatMap(({ patch, conflicts = [], summary, diff, paths }): Block[] => {
    if (paths.length === 0 && conflicts.length === 0) return [];
    const where = conflicts.length > 0 && t`, with conflicts in ${series(conflicts.map(code))}`;
    const title = t`How the result differs from the automatic merge`;
    return [
      ...paragraphs(t`The app merged the base (${short(patch.merge?.commit ?? "")})${where}.`),
      ...modelsAccount(summary, 1_000),
      ...(diff === ""
        ? []
        : [{ kind: "folded", title, blocks: [codeBlock(keepStart(diff, 5_000), "diff")] } satisfies Block]),
    ];
  });
}

/** What the app cannot see or do about the way to the merge. */
export function upkeepNotes({ snapshot: { mergeChecks, branch } }: Facts, stage: Implementation): Optional<Text>[] {
  const lacks = mergeChecks?.ci.lacks ?? [];
  const isLeftBehind = mergeChecks?.mustBeUpToDate && branch?.behind && !stage.merge;
  return [
    isLeftBehind &&
      landedOf(stage, "conflict").length >= MAX_MERGES &&
      t`A rule demands that this branch be up to date, and the app has stopped after ${MAX_MERGES} merges. Update it when you are about to merge.`,
    lacks.length > 0 &&
      t`The app cannot read ${series(lacks.map((name) => t`${ciPermissions[name]}`))}, since its installation has not granted ${series(lacks.map((name) => code(`${name}: read`)))}. \`planfirst doctor\` says where to do that.`,
  ];
}
