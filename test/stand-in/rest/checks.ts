import { emitCheckRun } from "../actions/checks.ts";
import { counted, paged } from "../http/paging.ts";
import { found, Refusal } from "../http/refusal.ts";
import { actor, type Call, created, ok, REPO, type Reply, route } from "../http/route.ts";
import { annotationJson, checkRunJson, checkSuiteJson, latestRuns } from "../json/checks.ts";
import { repositoryJson } from "../json/repository.ts";
import { appOf, type CheckRun, type CheckSuite } from "../state.ts";
import { signedLogLink } from "../web/downloads.ts";
import { emit } from "../webhooks/events.ts";
import { commitNamed } from "./commits.ts";

export function checkRunIn({ hub, param }: Call): CheckRun {
  return found(hub.checkRuns.find(({ id }) => id === Number(param("check_run_id"))));
}

function suiteIn({ hub, param }: Call): CheckSuite {
  return found(hub.checkRuns.find(({ suite }) => suite.id === Number(param("check_suite_id")))).suite;
}

async function suitesAtRef({ hub, param, query }: Call): Promise<CheckSuite[]> {
  const { sha } = await commitNamed(hub, param("ref"));
  const appId = query("app_id");
  const suites = [...new Set(hub.checkRuns.map(({ suite }) => suite))];
  return suites.filter(({ head, bot }) => head.sha === sha && (!appId || appOf(bot).id === Number(appId)));
}

/** Newest first. */
function listRuns(call: Call, suites: CheckSuite[]): Reply {
  const { hub, query } = call;
  const all = hub.checkRuns.filter(({ suite }) => suites.includes(suite));
  const matches = (name: string, value: string) => value === (query(name) ?? value);
  const runs = (query("filter") === "all" ? all : latestRuns(all)).filter(
    ({ name, status }) => matches("check_name", name) && matches("status", status),
  );
  return counted(call, "check_runs", runs.reverse(), (run) => checkRunJson(hub, run));
}

function redirectToLog({ hub, caller, param }: Call): Reply {
  if (caller.kind === "anonymous") throw new Refusal(403, "Must have admin rights to Repository.");
  const log = found(hub.checkRuns.find(({ id }) => id === Number(param("job_id")))?.log);
  return { status: 302, headers: { location: signedLogLink(hub, log) } };
}

export const checkRoutes = [
  route(`GET ${REPO}/check-runs/{check_run_id}`, "checks", (call) => ok(checkRunJson(call.hub, checkRunIn(call)))),
  route(`GET ${REPO}/check-runs/{check_run_id}/annotations`, "checks", (call) => {
    const run = checkRunIn(call);
    return paged(call, run.annotations, (annotation) => annotationJson(call.hub, run, annotation));
  }),
  route(`GET ${REPO}/commits/{ref}/check-runs`, "checks", async (call) => listRuns(call, await suitesAtRef(call))),
  route(`GET ${REPO}/check-suites/{check_suite_id}/check-runs`, "checks", (call) => listRuns(call, [suiteIn(call)])),
  route(`GET ${REPO}/commits/{ref}/check-suites`, "checks", async (call) => {
    const render = (one: CheckSuite) => ({ ...checkSuiteJson(call.hub, one), repository: repositoryJson(call.hub) });
    return counted(call, "check_suites", await suitesAtRef(call), render);
  }),
  route(`POST ${REPO}/check-runs/{check_run_id}/rerequest`, "checks", (call) => {
    const run = checkRunIn(call);
    const user = actor(call, "write");
    if (run.status !== "completed") throw new Refusal(422, "This check run is not yet completed.");
    emitCheckRun(call.hub, run, "rerequested", user);
    return created({});
  }),
  route(`POST ${REPO}/check-suites/{check_suite_id}/rerequest`, "checks", (call) => {
    const suite = suiteIn(call);
    const user = actor(call, "write");
    if (!suite.bot) emit(call.hub, "check_suite.rerequested", user, { check_suite: checkSuiteJson(call.hub, suite) });
    return created({});
  }),
  route(`GET ${REPO}/actions/jobs/{job_id}/logs`, "actions", redirectToLog),
];
