import { branchPrefixOf } from "../config/settings.ts";
import type { Written } from "../git/branch-writer.ts";
import { freePass } from "../render/checks.ts";
import { labelDescription } from "../render/messages.ts";
import type { Effect } from "../run/effect.ts";
import type { Delivery, RepositoryEvent } from "../run/event.ts";
import { type IssueRef, issueKey } from "../run/issue.ts";
import { readEach } from "../store/errors.ts";
import type { Store } from "../store/store.ts";
import type { Forge } from "./ports.ts";
import { TRIES_PER_WRITE } from "./timing.ts";

type OtherHead = Extract<RepositoryEvent, { kind: "other-head" }>;

/** What concerns no one issue: the label after an installation, and the required check on other pull requests. */
export async function decideForRepository(
  store: Store,
  forge: Forge,
  ref: IssueRef,
  deliveries: Delivery[],
  failedPasses: number,
): Promise<void> {
  if (deliveries.length === 0) return;
  const { settings } = await forge.readSettings();
  for (const { event } of deliveries) {
    const label: Effect = { kind: "create-label", key: "label", label: settings.label, description: labelDescription };
    const outcome =
      (event.kind === "installed" && (await forge.perform(ref.number, label))) ||
      (event.kind === "other-head" &&
        settings.requiredCheck &&
        (await passWithoutPlan(store, forge, ref, event, branchPrefixOf(settings))));
    // No run's status could show these refusals. A failed pass is logged and tried again.
    const isRetried = outcome && outcome.kind === "refused" && !outcome.final && failedPasses + 1 < TRIES_PER_WRITE;
    if (isRetried) throw new Error(`GitHub refused a write: ${outcome.reason}`);
  }
}

async function passWithoutPlan(
  store: Store,
  forge: Forge,
  ref: IssueRef,
  { commit, branch }: OtherHead,
  prefix: string,
): Promise<Written<unknown> | undefined> {
  // A check belongs to a commit, not to a pull request, so a pass on a copy of a plan branch would count for the original.
  const unreadable: Error[] = [];
  const note = (error: Error): void => void unreadable.push(error);
  const live = await store.issues.liveRuns(ref.repositoryId, note);
  if (live.some(({ intent }) => intent.branch === branch || intent.observed.commits.includes(commit))) return;
  const results = await readEach(live, ({ issue, number }) => store.jobs.results(issueKey(issue), number), note);
  if (results.flat().some((result) => result.kind === "committed" && result.commit === commit)) return;
  // A push to a plan branch may not have been looked at yet.
  const older = live.map(({ intent }) => intent.branch).filter((name) => !name.startsWith(prefix));
  const heads = new Map(
    (await Promise.all([prefix, ...older].map((each) => forge.branchHeads(each)))).flatMap((each) => [...each]),
  );
  if (live.some(({ intent }) => heads.get(intent.branch) === commit)) return;
  // Any plan branch may be that of a run which cannot be read.
  if (unreadable.length > 0 && [...heads.values()].includes(commit)) return;

  const shown = await forge.listChecks(commit);
  if (shown.some(({ name }) => name === freePass.name)) return;
  return forge.show({ kind: "check", commit, check: freePass, externalId: "free-pass", replaces: undefined });
}
