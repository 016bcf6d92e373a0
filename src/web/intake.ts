import { isServed, type Owners } from "../config/server-settings.ts";
import type { Engine } from "../engine/engine.ts";
import type { Event } from "../run/event.ts";
import { type IssueRef, issueKey, type Login, WHOLE_REPOSITORY } from "../run/issue.ts";
import { readEach } from "../store/errors.ts";
import type { IssueStore } from "../store/issues.ts";
import { accessChange, type Notification, translate, webhookNames } from "./translate.ts";

type IntakeParts = {
  engine: Engine;
  issues: IssueStore;
  /** Null if GitHub was out of reach at the start. The app's own webhooks then cause a pass, but start nothing. */
  appLogin: Login | null;
  owners: Owners;
};

/** Resolves once the webhook is stored, and only then may it be acknowledged. Throws a `ZodError` for a malformed one. */
export type Intake = (webhook: { id: string; name: string; payload: unknown }) => Promise<void>;

export function createIntake({ engine, issues, appLogin, owners }: IntakeParts): Intake {
  return async ({ id, name, payload }) => {
    if (!webhookNames.some((known) => known === name)) return;
    for (const notification of translate(name, payload, new Date().toISOString(), appLogin)) {
      if (!isServed(owners, notification.repository.owner)) continue;
      for (const { number, event } of await recipients(issues, notification)) {
        await engine.receive({ ...notification.repository, number }, { id, event }, notification.quietMs);
      }
    }
    const installationId = accessChange(name, payload);
    for (const issue of installationId === null ? [] : await inProgressUnder(issues, installationId)) {
      if (isServed(owners, issue.owner)) await engine.receive(issue, { id, event: { kind: "changed" } });
    }
  };
}

async function inProgressUnder(issues: IssueStore, installationId: number): Promise<IssueRef[]> {
  const records = await readEach(await issues.inProgress(), (key) => issues.load(key));
  return records.flatMap((record) => (record?.ref.installationId === installationId ? [record.ref] : []));
}

async function recipients(
  issues: IssueStore,
  { repository: { repositoryId }, address, event }: Notification,
): Promise<{ number: number; event: Event }[]> {
  switch (address.kind) {
    case "issue":
      return [{ number: address.number, event }];
    case "live-issue":
      return (await issues.isActive(issueKey({ repositoryId, ...address }))) ? [{ number: address.number, event }] : [];
    case "pull": {
      const number = await issues.issueOfPull(repositoryId, address.number);
      if (number !== null) return [{ number, event }];
      return address.otherwise ? [{ number: WHOLE_REPOSITORY, event: address.otherwise }] : [];
    }
    case "branch":
      return (await issues.liveRuns(repositoryId))
        .filter(({ intent }) => address.name === null || address.name === intent.branch)
        .map(({ issue }) => ({ number: issue.number, event }));
    case "suite":
      return (await issues.liveRuns(repositoryId))
        .filter(({ intent }) => intent.observed.commits.includes(address.commit))
        .map(({ issue: { number }, number: run }) => {
          const check = { issue: number, run, target: null };
          return { number, event: { kind: "clicked", by: address.by, at: address.at, button: "retry", check } };
        });
  }
}
