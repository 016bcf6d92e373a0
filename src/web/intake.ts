import type { Logger } from "pino";
import { z } from "zod";
import { isServed, type Owners } from "../config/server-settings.ts";
import type { Engine } from "../engine/engine.ts";
import { type Login, WHOLE_REPOSITORY } from "../run/issue.ts";
import { readEach } from "../store/errors.ts";
import type { IssueStore } from "../store/issues.ts";
import { changesIn } from "./webhook-changes.ts";
import { changed, type Recipients, readers, repositoryPayload, toIssue, user, withId } from "./webhook-recipients.ts";

type IntakeParts = {
  engine: Engine;
  issues: IssueStore;
  /** Null if GitHub was out of reach at the start. The app's own webhooks then cause a pass, but start nothing. */
  appLogin: Login | null;
  owners: Owners;
  log: Logger;
  onNewPermissions?(): void;
};

/** Resolves once the webhook is stored, and only then may it be acknowledged. Throws a `ZodError` for a malformed one. */
export type Intake = (webhook: { id: string; name: string; payload: unknown }) => Promise<void>;

const anyPayload = z.object({ action: z.string().default(""), installation: withId, sender: user.nullish() });
const repositoryList = z.array(withId.extend({ full_name: z.string() })).default([]);
const installationPayload = z.object({ repositories: repositoryList, repositories_added: repositoryList });

const installationWebhooks = ["installation", "installation_repositories"] as const;
export const webhookNames = [...installationWebhooks, ...(Object.keys(readers) as (keyof typeof readers)[])];

export function createIntake({ engine, issues, appLogin, owners, log, onNewPermissions }: IntakeParts): Intake {
  const appName = appLogin?.replace(/\[bot\]$/, "");
  const ignored = new Set<string>();
  return async ({ id, name, payload }) => {
    if (!webhookNames.some((known) => known === name)) return;
    const { action, installation, sender } = anyPayload.parse(payload);
    const isInstallation = name.startsWith("installation");

    async function deliver(repositoryId: number, owner: string, repo: string, recipients: Recipients): Promise<void> {
      if (!isServed(owners, owner)) {
        if (!ignored.has(owner))
          log.warn({ owner }, "This account's webhooks are ignored: PLANFIRST_OWNERS does not name it");
        return void ignored.add(owner);
      }
      const changes = changesIn(name, payload);
      const stored = (await recipients(issues, repositoryId)).map(({ number, event, quietMs }) => {
        const issue = { installationId: installation.id, repositoryId, owner, repo, number };
        return engine.receive(issue, { id, event: changes.length > 0 ? { ...event, changes } : event }, quietMs);
      });
      await Promise.all(stored);
    }

    if (action === "new_permissions_accepted") onNewPermissions?.();
    if (isInstallation && ["suspend", "unsuspend", "deleted", "removed", "new_permissions_accepted"].includes(action)) {
      const refs = (await readEach(await issues.inProgress(), (key) => issues.load(key))).flatMap(
        (each) => each?.ref ?? [],
      );
      const own = refs.filter(
        ({ installationId, owner }) => installationId === installation.id && isServed(owners, owner),
      );
      await Promise.all(own.map((ref) => engine.receive(ref, { id, event: changed })));
    }
    // The app's own writes tell it nothing new.
    if (sender?.login === appLogin) return;

    if (!isInstallation) {
      const { repository } = repositoryPayload.parse(payload);
      const now = new Date().toISOString();
      const envelope = { action, by: sender?.login ?? "", byPerson: sender?.type === "User", now, repository, appName };
      const recipients = readers[name as keyof typeof readers](payload, envelope);
      if (recipients) await deliver(repository.id, repository.owner.login, repository.name, recipients);
    } else if (action === "created" || action === "added") {
      const { repositories, repositories_added } = installationPayload.parse(payload);
      for (const repository of [...repositories, ...repositories_added]) {
        const [owner = "", repo = ""] = repository.full_name.split("/");
        await deliver(repository.id, owner, repo, toIssue(WHOLE_REPOSITORY, { kind: "installed" }));
      }
    }
  };
}
