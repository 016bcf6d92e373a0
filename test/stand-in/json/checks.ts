import {
  type Annotation,
  type CheckRun,
  type CheckSuite,
  type CommitStatus,
  type Hub,
  pullsOf,
  REPOSITORY,
  sameName,
} from "../state.ts";
import { appJson } from "./accounts.ts";
import { simpleCommitJson } from "./git.ts";
import { apiUrl, encodePath, nodeId, webUrl } from "./links.ts";

const WORST_FIRST = ["action_required", "cancelled", "timed_out", "failure", "success", "neutral"];

/** Of a suite's runs that share a name, the newest. */
export function latestRuns(runs: CheckRun[]): CheckRun[] {
  return runs.filter((run) => run === runs.findLast(({ name, suite }) => name === run.name && suite === run.suite));
}

/** Of a commit's statuses that share a context, the newest. */
export function latestStatuses(hub: Hub, sha: string): CommitStatus[] {
  const all = hub.statuses.filter((status) => status.sha === sha);
  return all.filter((status) => status === all.findLast(({ context }) => sameName(context, status.context)));
}

export function statusJson(hub: Hub, status: CommitStatus): object {
  return {
    id: status.id,
    node_id: nodeId("StatusContext", status.id),
    url: apiUrl(hub, `/statuses/${status.sha}`),
    avatar_url: `${hub.origin}/avatars/${status.creator.id}`,
    state: status.state,
    context: status.context,
    description: status.description,
    target_url: status.targetUrl,
    created_at: status.createdAt,
    updated_at: status.createdAt,
  };
}

function pullsJson(hub: Hub, { head }: CheckSuite): object[] {
  const repo = { id: REPOSITORY.id, url: apiUrl(hub), name: hub.names[0] };
  return pullsOf(hub)
    .filter((pull) => !pull.closed && pull.changes.head.sha === head.sha)
    .map((pull) => ({
      id: pull.pullId,
      number: pull.number,
      url: apiUrl(hub, `/pulls/${pull.number}`),
      head: { ref: pull.headRef, sha: head.sha, repo },
      base: { ref: pull.baseRef, sha: pull.baseSha, repo },
    }));
}

export function checkSuiteJson(hub: Hub, suite: CheckSuite): object {
  const runs = latestRuns(hub.checkRuns.filter((run) => run.suite === suite));
  const all = (status: string) => runs.every((run) => run.status === status);
  const worst = WORST_FIRST.find((conclusion) => runs.some((run) => run.conclusion === conclusion)) ?? "neutral";
  const [branch] = [...hub.refs].find(([ref, sha]) => ref.startsWith("refs/heads/") && sha === suite.head.sha) ?? [];
  return {
    id: suite.id,
    node_id: nodeId("CheckSuite", suite.id),
    head_branch: branch?.replace("refs/heads/", "") ?? null,
    head_sha: suite.head.sha,
    head_commit: simpleCommitJson(suite.head),
    status: ["completed", "queued"].find(all) ?? "in_progress",
    conclusion: all("completed") ? worst : null,
    before: suite.head.parents[0] ?? null,
    after: suite.head.sha,
    url: apiUrl(hub, `/check-suites/${suite.id}`),
    check_runs_url: apiUrl(hub, `/check-suites/${suite.id}/check-runs`),
    latest_check_runs_count: runs.length,
    pull_requests: pullsJson(hub, suite),
    app: appJson(hub, suite.bot),
    created_at: suite.createdAt,
    updated_at: suite.createdAt,
  };
}

export function checkRunJson(hub: Hub, run: CheckRun): object {
  const url = apiUrl(hub, `/check-runs/${run.id}`);
  return {
    id: run.id,
    node_id: nodeId("CheckRun", run.id),
    name: run.name,
    head_sha: run.suite.head.sha,
    external_id: run.externalId,
    url,
    html_url: webUrl(hub, `/runs/${run.id}`),
    details_url: run.detailsUrl ?? hub.origin,
    status: run.status,
    conclusion: run.conclusion,
    started_at: run.startedAt,
    completed_at: run.completedAt,
    output: { ...run.output, annotations_count: run.annotations.length, annotations_url: `${url}/annotations` },
    check_suite: { id: run.suite.id },
    app: appJson(hub, run.suite.bot),
    pull_requests: pullsJson(hub, run.suite),
  };
}

export function annotationJson(hub: Hub, run: CheckRun, annotation: Annotation): object {
  const blob_href = webUrl(hub, `/blob/${run.suite.head.sha}/${encodePath(annotation.path)}`);
  return { start_column: null, end_column: null, title: null, raw_details: null, ...annotation, blob_href };
}
