import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { NoAccess, RateLimited } from "../engine/ports.ts";
import type { Sha } from "../git/objects.ts";
import { type CiFailure, type CiPermission, type CiReport, ciPermissions } from "../run/ci.ts";
import type { Branch, MergeChecks } from "../run/snapshot.ts";
import { subjects } from "../run/subjects.ts";
import { keepStart } from "../text/cut.ts";
import { excerpt } from "../text/failure-passages.ts";
import type { Api } from "./client.ts";
import { isGraphqlError, statusOf } from "./errors.ts";

const MAX_DETAILED_FAILURES = 5;
const MAX_ANNOTATIONS = 20;
const MAX_EXCERPT_BYTES = 8_000;
const JUST_ENDED_MS = 60_000;
/** Of a longer log only the end is kept. */
const MAX_LOG_CHARACTERS = 4_000_000;

/** A check run of another app, or a commit status. A re-run is in the same `suite`, and another workflow's job is not. */
type CiResult = {
  kind: "check" | "status";
  id: number;
  source: string;
  suite: number;
  name: string;
  state: "pending" | "passed" | "failed";
  summary: string;
  hasAnnotations: boolean;
  endedAt?: number;
};

/** A cancelled check says nothing of the code. */
export function isFailure(state: string | null | undefined): boolean {
  return ["failure", "timed_out", "error"].includes(state ?? "");
}

/** Not part of the snapshot's query, which GitHub would refuse as a whole for want of one permission. */
export async function readMergeChecks(api: Api, pull: number, branch: Branch): Promise<MergeChecks> {
  const [ci, mustBeUpToDate] = await Promise.all([readCi(api, branch), branch.behind && isBehindByRule(api, pull)]);
  return { ci, mustBeUpToDate };
}

async function readCi(api: Api, { head, baseHead, mergeBase }: Branch): Promise<CiReport> {
  const granted = await api.permissions();
  const lacks = (Object.keys(ciPermissions) as CiPermission[]).filter((name) => !granted.includes(name));
  const all = await resultsOn(api, head, lacks);
  const failed = failedAmong(all);
  // Some CI tests the head as it is, and some its merge with the base.
  const bases = failed.length > 0 ? [...new Set([baseHead, mergeBase])] : [];
  const onBase = (await Promise.all(bases.map((base) => resultsOn(api, base, lacks)))).flatMap(failedAmong);
  const failsOnBase = ({ name }: CiResult): boolean => onBase.some((result) => result.name === name);
  const failures = failed
    .toSorted((a, b) => Number(failsOnBase(a)) - Number(failsOnBase(b)) || a.name.localeCompare(b.name))
    .map(async (result, index): Promise<CiFailure> => {
      const details = index < MAX_DETAILED_FAILURES ? await detailsOf(api, result, lacks) : noDetails;
      return { name: keepStart(result.name, 200), onBase: failsOnBase(result), ...details };
    });
  const results = all.flatMap(({ kind, id, state }) => (state === "pending" ? [] : subjects.ciResultId(kind, id)));
  return { failures: await Promise.all(failures), results, lacks };
}

async function resultsOn({ octokit, at, app }: Api, ref: Sha, lacks: CiPermission[]): Promise<CiResult[]> {
  const { checks, repos } = octokit.rest;
  const page = { ...at, ref, per_page: 100 };
  const [runs, statuses] = await Promise.all([
    octokit.paginate(checks.listForRef, { ...page, filter: "all" }),
    lacks.includes("statuses") ? [] : octokit.paginate(repos.listCommitStatusesForRef, page),
  ]);
  const stateOf = (isPending: boolean, word: string | null): CiResult["state"] =>
    isPending ? "pending" : isFailure(word) ? "failed" : "passed";
  return [
    ...runs
      .filter((run) => run.app?.id !== app.id)
      .map(({ id, name, status, conclusion, output, app: source, check_suite, completed_at }): CiResult => {
        const summary = [output.title, output.summary, output.text].filter(Boolean).join("\n\n");
        const state = stateOf(status !== "completed", conclusion);
        const more = { hasAnnotations: output.annotations_count > 0, endedAt: Date.parse(completed_at ?? "") || 0 };
        return {
          kind: "check",
          id,
          source: source?.slug ?? "",
          suite: check_suite?.id ?? 0,
          name,
          state,
          summary,
          ...more,
        };
      }),
    ...statuses.map(({ id, context: name, state: word, description }): CiResult => {
      const state = stateOf(word === "pending", word);
      return {
        kind: "status",
        id,
        source: "",
        suite: 0,
        name,
        state,
        summary: description ?? "",
        hasAnnotations: false,
      };
    }),
  ];
}

/** Only the newest result of each name in a suite counts. */
function failedAmong(results: CiResult[]): CiResult[] {
  const inOrder = results.toSorted((a, b) => a.id - b.id);
  const newest = new Map(inOrder.map((result) => [`${result.suite}/${result.name}`, result]));
  return [...newest.values()].filter(({ state }) => state === "failed");
}

type Details = Pick<CiFailure, "summary" | "annotations" | "log">;

const noDetails: Details = { summary: "", annotations: [], log: "" };

async function detailsOf(api: Api, result: CiResult, lacks: CiPermission[]): Promise<Details> {
  const { id, source, hasAnnotations, endedAt = 0 } = result;
  const hasLog = source === "github-actions" && !lacks.includes("actions");
  async function orNull<T>(name: string, read: (api: Api, id: number) => Promise<T>): Promise<T | null> {
    for (const waitMs of [0, 1_000, 2_000, 4_000, 8_000]) {
      await api.clock.sleep(waitMs);
      try {
        return await api.remember(`${name}/${id}`, () => read(api, id));
      } catch (error) {
        if (error instanceof RateLimited || error instanceof NoAccess) throw error;
        // A job that has just ended may not have its log yet. An old one's may have expired, and is done without.
        if (statusOf(error) !== 404 || api.clock.now() - endedAt > JUST_ENDED_MS) break;
      }
    }
    return null;
  }
  const [annotations, log] = await Promise.all([
    hasAnnotations ? orNull("annotations", readAnnotations) : null,
    hasLog ? orNull("log", readLog) : null,
  ]);
  return {
    summary: excerpt(api.redact(result.summary), MAX_EXCERPT_BYTES),
    annotations: annotations ?? [],
    log: log ?? "",
  };
}

async function readAnnotations({ octokit, at, redact }: Api, check_run_id: number): Promise<string[]> {
  const { data } = await octokit.rest.checks.listAnnotations({ ...at, check_run_id, per_page: 100 });
  return data
    .toSorted((a, b) => Number(b.annotation_level === "failure") - Number(a.annotation_level === "failure"))
    .slice(0, MAX_ANNOTATIONS)
    .map(({ path, start_line: line, message }) => keepStart(redact(`${path}:${line}: ${message ?? ""}`), 600));
}

/** A job of GitHub Actions has the id of its check run. */
async function readLog({ octokit, at, redact }: Api, job_id: number): Promise<string> {
  const request = { parseSuccessResponseBody: false };
  const { data } = await octokit.rest.actions.downloadJobLogsForWorkflowRun({ ...at, job_id, request });
  let log = "";
  for await (const text of (data as ReadableStream).pipeThrough(new TextDecoderStream())) {
    log = log.length > 2 * MAX_LOG_CHARACTERS ? log.slice(-MAX_LOG_CHARACTERS) + text : log + text;
  }
  return excerpt(redact(failingSteps(log)), MAX_EXCERPT_BYTES);
}

/** From the first step with an error up to the last error, without times and colours. */
export function failingSteps(log: string): string {
  const lines = stripVTControlCharacters(log)
    .split(/\r?\n/)
    .map((line) => line.replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z ?/, ""));
  const isError = (line: string): boolean => line.startsWith("##[error]");
  const [first, last] = [lines.findIndex(isError), lines.findLastIndex(isError)];
  if (first === -1) return lines.join("\n").trim();
  const step = lines.slice(0, first).findLastIndex((line) => line.startsWith("##[group]Run "));
  return lines.slice(Math.max(step, 0), last + 1).join("\n");
}

const mergeStateQuery = `query MergeState($owner: String!, $repo: String!, $pull: Int!) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $pull) { mergeStateStatus } }
}`;
const mergeState = z.object({ repository: z.object({ pullRequest: z.object({ mergeStateStatus: z.string() }) }) });

/** GitHub works the state out only when it is asked, so the first answers after a push may not have it. */
async function isBehindByRule(api: Api, pull: number, waitsMs = [1_000, 2_000]): Promise<boolean> {
  const answer = await api.octokit
    .graphql(mergeStateQuery, { ...api.at, pull })
    .catch((error: unknown) => (isGraphqlError(error) ? null : Promise.reject(error)));
  const state = mergeState.safeParse(answer).data?.repository.pullRequest.mergeStateStatus;
  const [waitMs, ...later] = waitsMs;
  if (state !== "UNKNOWN" || waitMs === undefined) return state === "BEHIND";
  await api.clock.sleep(waitMs);
  return isBehindByRule(api, pull, later);
}
