import { branchPrefixOf } from "../config/settings.ts";
import type { News } from "../run/absorb/absorb.ts";
import type { PlanHistory } from "../run/absorb/approval.ts";
import { approvingTeams } from "../run/approvers.ts";
import { beginRun, commentsBefore } from "../run/begin-run.ts";
import type { Delivery } from "../run/event.ts";
import { type Input, newInputs } from "../run/inputs.ts";
import type { Request } from "../run/intent.ts";
import { issueKey } from "../run/issue.ts";
import { frozenLinks, linkedNumbers, MAX_LINKS, requestTexts } from "../run/links.ts";
import { movedBranch } from "../run/result.ts";
import { hasLiveRun, type IssueRecord, type Run, resultsOf } from "../run/run.ts";
import type { Facts } from "../run/situation.ts";
import type { Snapshot } from "../run/snapshot.ts";
import type { Store } from "../store/store.ts";
import type { Expected, Forge } from "./ports.ts";

/** A snapshot, and the record as of that snapshot. Jobs go on while it is read. */
export async function readFacts(
  store: Store,
  forge: Forge,
  record: IssueRecord,
  deliveries: Delivery[],
): Promise<{ record: IssueRecord; snapshot: Snapshot }> {
  const { ref, run } = record;
  const shown = await forge.readSnapshot(ref.number, run?.intent ?? null, expectedOf(record, deliveries));
  const paths =
    (hasLiveRun(record) && shown.branch?.plan?.plan?.tasks.flatMap(({ files }) => files.map(({ path }) => path))) || [];
  const plans = paths.length > 0 ? await store.issues.plansTouching(ref.repositoryId, paths) : [];
  const basic = { ...shown, otherPlans: plans.filter(({ issue }) => issue !== ref.number) };
  const facts = hasLiveRun(record) && { ...record, snapshot: basic };
  const snapshot = facts
    ? { ...basic, ...(await readTeams(forge, facts)), ...(await readMergeChecks(forge, facts)) }
    : basic;
  if (!run) return { record, snapshot };

  // The snapshot may show a commit that was made meanwhile, which must be known as the app's own. But a result that
  // says a commit has landed must not be newer than the snapshot, or that commit would seem to have been removed.
  const since = (await store.jobs.results(issueKey(ref), run.number)).slice(run.results.length);
  const results = [...run.results, ...since.filter(({ kind }) => kind === "committed")];
  return { record: { ...record, run: { ...run, results } }, snapshot };
}

function expectedOf(record: IssueRecord, deliveries: Delivery[]): Expected {
  const made = record.run?.results.findLast(movedBranch)?.commit ?? null;
  const labels = deliveries.flatMap(({ event }) => (event.kind === "labelled" && !hasLiveRun(record) ? event : []));
  return { head: made === record.inbox.known?.ownCommit ? null : made, labels };
}

async function readTeams(forge: Forge, facts: Facts): Promise<Pick<Snapshot, "teams">> {
  const { branch, pull } = facts.snapshot;
  const teams = approvingTeams(facts);
  if (teams.length === 0 || !branch?.plan || facts.run.intent.approval?.planBlob === branch.plan.blob) return {};
  const approvers = new Set(pull?.reviews.flatMap(({ by, state }) => (state === "approved" ? by : [])));
  const entries = [...approvers].map(async (login) => [login, await forge.teamsOf(login, teams)] as const);
  return { teams: Object.fromEntries(await Promise.all(entries)) };
}

async function readMergeChecks(forge: Forge, { run, snapshot }: Facts): Promise<Pick<Snapshot, "mergeChecks">> {
  const { branch, pull } = snapshot;
  const wasCarriedOut = run.intent.approval !== null && resultsOf(run, "summarised").length > 0;
  return wasCarriedOut && branch && pull?.state === "open"
    ? { mergeChecks: await forge.readMergeChecks(pull.number, branch) }
    : {};
}

export async function readNews(
  forge: Forge,
  record: IssueRecord,
  deliveries: Delivery[],
  snapshot: Snapshot,
): Promise<News> {
  const inputs = newInputs(record, deliveries, snapshot);
  const authors = inputs.flatMap(({ kind, by }) => (kind === "bot-feedback" ? [] : by));
  const maintainers = await forge.maintainersAmong(authors);
  const counted = inputs.filter(({ by }) => maintainers.has(by));
  return { deliveries, inputs, maintainers, planHistory: await readPlanHistory(forge, record, counted, snapshot) };
}

async function readPlanHistory(
  forge: Forge,
  { run }: IssueRecord,
  inputs: Input[],
  { branch }: Snapshot,
): Promise<PlanHistory> {
  const commits = inputs.flatMap((input) => (input.kind === "approval" && input.commit) || []);
  const blobAt = new Map<string, string | null>();
  if (!run || !branch || commits.length === 0) return { blobAt, lastChange: null };

  const { planPath } = run.intent;
  for (const commit of commits) blobAt.set(commit, await forge.planBlobAt(commit, planPath));
  return { blobAt, lastChange: await forge.lastChangeTo(planPath, branch.head) };
}

export async function readRunToBegin(
  forge: Forge,
  record: IssueRecord,
  request: Request,
  snapshot: Snapshot,
): Promise<Run> {
  const commenters = commentsBefore(request, snapshot).map(({ by }) => by);
  const [maintainers, branches] = await Promise.all([
    forge.maintainersAmong(commenters),
    forge.branchHeads(branchPrefixOf(snapshot.settingsFile.settings)).then((heads) => [...heads.keys()]),
  ]);
  const run = beginRun(record, request, snapshot, { maintainers, branches });

  const texts = [request.issue.title, ...requestTexts(run.intent)];
  const numbers = linkedNumbers(texts, snapshot.repositoryUrl).filter((number) => number !== record.ref.number);
  if (numbers.length === 0) return run;
  const read = await Promise.all(numbers.slice(0, MAX_LINKS).map((number) => forge.readLinked(number)));
  const linked = read.filter((each) => each !== null);
  const people = linked.flatMap(({ comments }) => comments.flatMap(({ from, by }) => (from === "person" ? by : [])));
  const links = frozenLinks(numbers, linked, request.at, await forge.maintainersAmong(people));
  return { ...run, intent: { ...run.intent, ...links } };
}
