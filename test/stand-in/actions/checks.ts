import { randomUUID } from "node:crypto";
import { type Commit, findCommit, timestamp } from "../git/commits.ts";
import { checkRunJson, checkSuiteJson } from "../json/checks.ts";
import { webUrl } from "../json/links.ts";
import { ACTIONS_BOT, type Account, type Annotation, appOf, type CheckRun, type Hub } from "../state.ts";
import { emit } from "../webhooks/events.ts";

type Action = "created" | "completed" | "rerequested" | "requested_action";

export type ActionsJob = { sha: string; name: string; conclusion: string; log: string; annotations?: Annotation[] };

/** Adds a queued run to the suite that the bot's App has on the commit. */
export function addCheckRun(hub: Hub, bot: Account, head: Commit, name: string): CheckRun {
  const sibling = hub.checkRuns.find(
    ({ suite }) => suite.head.sha === head.sha && appOf(suite.bot).id === appOf(bot).id,
  );
  const run: CheckRun = {
    id: hub.nextId(),
    suite: sibling?.suite ?? { id: hub.nextId(), head, createdAt: timestamp(), ...(bot.app && { bot }) },
    name,
    externalId: "",
    detailsUrl: null,
    status: "queued",
    conclusion: null,
    startedAt: timestamp(),
    completedAt: null,
    output: { title: null, summary: null, text: null },
    annotations: [],
    actions: [],
  };
  hub.checkRuns.push(run);
  return run;
}

export async function addActionsJob(hub: Hub, job: ActionsJob): Promise<number> {
  const head = await findCommit(hub.objects, job.sha);
  if (!head) throw new Error(`The stand-in has no commit ${job.sha}.`);
  hub.lag.beforeWrite(hub);
  const run = addCheckRun(hub, ACTIONS_BOT, head, job.name);
  run.externalId = randomUUID();
  run.detailsUrl = webUrl(hub, `/actions/runs/${run.suite.id}/job/${run.id}`);
  emitCheckRun(hub, run, "created", ACTIONS_BOT);

  // The runner's times have seven decimal places.
  const time = new Date().toISOString().replace("Z", "0000Z");
  run.log = job.log
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => `${time} ${line}\n`)
    .join("");
  run.annotations = [...(job.annotations ?? [])];
  run.status = "completed";
  run.conclusion = job.conclusion;
  run.completedAt = timestamp();
  emitCheckRun(hub, run, "completed", ACTIONS_BOT);
  return run.id;
}

export function emitCheckRun(hub: Hub, run: CheckRun, action: Action, sender: Account, fields: object = {}): void {
  // A request goes only to the App that owns the run.
  if (run.suite.bot && (action === "rerequested" || action === "requested_action")) return;
  const check_run = { ...checkRunJson(hub, run), check_suite: checkSuiteJson(hub, run.suite) };
  emit(hub, `check_run.${action}`, sender, { check_run, ...fields });
}

/** Throws where GitHub would show no such button. */
export function clickAction(hub: Hub, checkRunId: number, identifier: string, by: Account): void {
  const run = hub.checkRuns.find(({ id }) => id === checkRunId);
  if (!run) throw new Error(`There is no check run ${checkRunId}.`);
  if (run.status !== "completed") throw new Error(`"${run.name}" is not completed, so GitHub shows no buttons on it.`);
  if (!run.actions.some((action) => action.identifier === identifier)) {
    const offered = run.actions.map((action) => action.identifier).join(", ") || "none";
    throw new Error(`"${run.name}" has no action "${identifier}". It has: ${offered}.`);
  }
  emitCheckRun(hub, run, "requested_action", by, { requested_action: { identifier } });
}
