import { listChecks, writeCheck } from "../github/checks.ts";
import type { Api } from "../github/connect.ts";
import { orRefusal } from "../github/errors.ts";
import { readSettings } from "../github/files.ts";
import { branchHeads, defaultBranchHead } from "../github/lookups.ts";
import { createLabel } from "../github/perform.ts";
import { freePass } from "../render/checks.ts";
import { labelDescription } from "../render/messages.ts";
import { BRANCH_PREFIX } from "../run/begin-run.ts";
import type { Delivery, RepositoryEvent } from "../run/event.ts";
import { issueKey } from "../run/issue.ts";
import type { IssueRecord } from "../run/run.ts";
import type { Store } from "../store/store.ts";

type OtherHead = Extract<RepositoryEvent, { kind: "other-head" }>;

/** What concerns no one issue: the label after an installation, and the required check on other pull requests. */
export async function tendRepository(
  store: Store,
  api: Api,
  record: IssueRecord,
  deliveries: Delivery[],
): Promise<void> {
  if (deliveries.length === 0) return;
  const { settings } = await readSettings(api, await defaultBranchHead(api));
  for (const { event } of deliveries) {
    if (event.kind === "installed") await createLabel(api, settings.label, labelDescription);
    if (event.kind === "other-head" && settings.requiredCheck) await giveFreePass(store, api, record, event);
  }
}

async function giveFreePass(
  store: Store,
  api: Api,
  { ref }: IssueRecord,
  { commit, branch }: OtherHead,
): Promise<void> {
  // A check belongs to a commit, not to a pull request, so a pass on a copy of a plan branch would count for the original.
  const live = await store.issues.liveRuns(ref.repositoryId);
  for (const { issue, number, intent } of live) {
    const results = await store.jobs.results(issueKey(issue), number);
    const made = results.some((result) => result.kind === "committed" && result.commit === commit);
    if (made || intent.branch === branch || intent.observed.commits.includes(commit)) return;
  }
  // A push to a plan branch may not have been looked at yet.
  const heads = await branchHeads(api, BRANCH_PREFIX);
  if (live.some(({ intent }) => heads.get(intent.branch) === commit)) return;

  const shown = await listChecks(api, commit);
  if (shown.some(({ name }) => name === freePass.name)) return;
  await orRefusal(writeCheck(api, { commit, check: freePass, externalId: "free-pass" }, undefined));
}
