import type { Sha } from "../git/objects.ts";
import { commands } from "../run/commands.ts";
import { type Check, externalId, type ShownCheck, type ViewUpdate } from "../run/effect.ts";
import type { Facts } from "../run/situation.ts";
import type { Status, Step } from "../run/status.ts";
import { keepStart } from "../text/cut.ts";
import { section, strong, t } from "../text/rich-text.ts";
import { markdown } from "./markdown.ts";
import { statusParts } from "./status-comment.ts";
import { terminalLine } from "./terminal.ts";

const CHECK_NAME = "planfirst";

type Head = NonNullable<Status["head"]>;

/** `neutral` and `skipped` satisfy a required check, so only a maintainer's own command leads to them. */
const states: Record<Head["state"], Check["state"]> = {
  waiting: "queued",
  running: "in_progress",
  paused: "cancelled",
  verified: "success",
  blocked: "action_required",
  failed: "failure",
  skipped: "skipped",
  "handed-over": "neutral",
  abandoned: "cancelled",
};

/** The checks that the head should carry. The whole comes last, so that it never runs ahead of its parts. */
export function checks(status: Status): Check[] {
  if (!status.head) return [];
  const steps = status.steps.filter(({ kind }) => kind === "task" || kind === "verification");
  return [...steps.map((step) => stepCheck(status, step)), overallCheck(status, status.head)];
}

function stepCheck({ idle, blockers }: Status, step: Step): Check {
  const { id, title, state, label, activity, details, annotations } = step;
  const needsPerson = state === "blocked" || state === "failed";
  const moves = blockers.flatMap((blocker) => (needsPerson && blocker.step === id ? blocker.moves : []));
  return {
    name: `${CHECK_NAME} / ${id}${title === null ? "" : `: ${keepStart(title, 200)}`}`,
    target: id,
    // While nothing runs, no check stays open: GitHub would turn it stale.
    state: states[idle && state === "waiting" ? "paused" : state],
    title: activity ? `${label}: ${terminalLine(activity)}` : label,
    summary: markdown(details),
    annotations,
    buttons: buttonsFor(moves.map(({ verb }) => verb)),
  };
}

function overallCheck(status: Status, { state, problems }: Head): Check {
  const listed = problems.map(({ line, message }) => t`Line ${line}: ${message}`);
  // A fault and a blocked follow-up have no check of their own to be retried from.
  const followUp = status.steps.find(({ kind }) => kind === "follow-up")?.id;
  const hasRetry =
    status.steps.length > 0 &&
    status.blockers.some(({ kind, step }) => kind === "fault" || kind === "task-setup" || step === followUp);
  return {
    name: CHECK_NAME,
    target: null,
    state: states[state],
    title: status.title,
    summary: markdown([...statusParts(status), ...section(strong("Problems in the plan"), listed, 100)]),
    annotations: problems,
    buttons: buttonsFor(hasRetry ? ["retry"] : []),
  };
}

function buttonsFor(verbs: string[]): Check["buttons"] {
  return Object.entries(commands).flatMap(([identifier, { button }]) =>
    button && verbs.includes(identifier) ? { identifier, ...button } : [],
  );
}

/** Lets a repository require the `planfirst` check without blocking everything that has no plan. */
export const freePass: Check = {
  name: CHECK_NAME,
  target: null,
  state: "success",
  title: "No plan to verify",
  summary: "This is not a planfirst pull request, so nothing was run. The check passes so that it can be required.",
  annotations: [],
  buttons: [],
};

const supersededCheck = {
  title: "Superseded",
  summary: "The run has moved on. The status comment, and the checks on the newest commit, say where it stands.",
};

/** The writes that turn a commit's check runs, `shown` newest first, into `checks`. */
export function checkUpdates(facts: Facts, commit: Sha, checks: Check[], shown: ShownCheck[]): ViewUpdate[] {
  const { ref, run, snapshot } = facts;
  const detailsUrl = facts.pageUrl ?? `${snapshot.repositoryUrl}/issues/${run.intent.pull ?? ref.number}`;
  const newest = (name: string): ShownCheck | undefined => shown.find((each) => each.name === name);
  // An open check run has a newer one beside it only after a write that was in flight when its pass was taken over.
  const unwanted = shown.filter(
    (each) => each.open && (each !== newest(each.name) || !checks.some(({ name }) => name === each.name)),
  );
  const changed = checks.flatMap((check): ViewUpdate[] => {
    const [id, replaces] = [externalId(ref.number, run.number, check), newest(check.name)];
    // GitHub may show the check run that was completed last, so the wanted one is written again after closing its twin.
    const isShown = replaces?.externalId === id && !unwanted.some(({ name }) => name === check.name);
    return isShown ? [] : [{ kind: "check", commit, check, detailsUrl, externalId: id, replaces }];
  });
  const closed = unwanted.map((check): ViewUpdate => {
    // `externalId` changes too, or the closed run would pass for the open one if that were wanted again.
    const closing = { commit, check, isNewest: check === newest(check.name), externalId: `${check.externalId}_closed` };
    return { kind: "close-check", ...closing, output: supersededCheck };
  });
  return [...closed, ...changed];
}
