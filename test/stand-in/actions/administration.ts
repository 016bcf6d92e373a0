import { issueJson } from "../json/issues.ts";
import { repositoryJson } from "../json/repository.ts";
import { type Account, APP_PERMISSIONS, type Hub, isPull, OWNER, REPOSITORY } from "../state.ts";
import { emit, emitInstallation } from "../webhooks/events.ts";

export type InstallationChange = "suspend" | "unsuspend" | "deleted" | "new_permissions_accepted";

export function changeInstallation(hub: Hub, action: InstallationChange, by: Account): void {
  if (action === "new_permissions_accepted") hub.permissions = APP_PERMISSIONS;
  else hub.installation = ({ suspend: "suspended", unsuspend: "active", deleted: "deleted" } as const)[action];
  emitInstallation(hub, action, by);
}

export function rename(hub: Hub, name: string, by: Account): void {
  const [from] = hub.names;
  hub.names = [name, ...hub.names.filter((old) => old !== name)];
  emit(hub, "repository.renamed", by, { changes: { repository: { name: { from } } } });
}

export function removeIssue(hub: Hub, number: number, how: "transferred" | "deleted", by: Account): void {
  const issue = hub.issues[number - 1];
  if (!issue || isPull(issue) || issue.gone) throw new Error(`The stand-in has no issue #${number}.`);
  issue.gone = how;
  const elsewhere = { id: REPOSITORY.id + 1, name: "elsewhere", full_name: `${OWNER.login}/elsewhere` };
  const changes = {
    new_issue: { ...issueJson(hub, issue), id: hub.nextId(), number: 1 },
    new_repository: { ...repositoryJson(hub), ...elsewhere },
  };
  emit(hub, `issues.${how}`, by, { issue: issueJson(hub, issue), ...(how === "transferred" && { changes }) });
}
