import { installationJson, organizationJson, userJson } from "../json/accounts.ts";
import { issueJson } from "../json/issues.ts";
import { nodeId } from "../json/links.ts";
import { pullJson } from "../json/pulls.ts";
import { repositoryJson } from "../json/repository.ts";
import { type Account, APP, fullName, type Hub, type Issue, isPull, REPOSITORY } from "../state.ts";

export const EVENTS = [
  "installation.created",
  "installation.deleted",
  "installation.new_permissions_accepted",
  "installation.suspend",
  "installation.unsuspend",
  "repository.renamed",
  "issues.deleted",
  "issues.transferred",
  "issues.opened",
  "issues.edited",
  "issues.labeled",
  "issues.unlabeled",
  "issues.closed",
  "issues.reopened",
  "issue_comment.created",
  "issue_comment.edited",
  "issue_comment.deleted",
  "pull_request.opened",
  "pull_request.edited",
  "pull_request.labeled",
  "pull_request.unlabeled",
  "pull_request.closed",
  "pull_request.reopened",
  "pull_request.synchronize",
  "pull_request.ready_for_review",
  "pull_request.converted_to_draft",
  "pull_request.review_requested",
  "pull_request.review_request_removed",
  "pull_request_review.submitted",
  "pull_request_review.edited",
  "pull_request_review.dismissed",
  "pull_request_review_comment.created",
  "pull_request_review_comment.edited",
  "pull_request_review_comment.deleted",
  "push",
  "create",
  "delete",
  "check_run.created",
  "check_run.completed",
  "check_run.rerequested",
  "check_run.requested_action",
  "check_suite.rerequested",
  "status",
  "merge_group.checks_requested",
] as const;

export type EventName = (typeof EVENTS)[number];
type ActionOf<Event extends string, Name = EventName> = Name extends `${Event}.${infer Action}` ? Action : never;

export function emit(hub: Hub, name: EventName, sender: Account, fields: object): void {
  const [event = name, action] = name.split(".");
  hub.deliver(event, {
    action,
    repository: repositoryJson(hub),
    organization: organizationJson(hub),
    sender: userJson(hub, sender),
    installation: { id: APP.installationId, node_id: nodeId("Installation", APP.installationId) },
    ...fields,
  });
}

/** Sends `pull_request` for a pull request, and `issues` for any other issue. */
export function emitChange(
  hub: Hub,
  issue: Issue,
  action: ActionOf<"pull_request">,
  sender: Account,
  fields: object = {},
): void {
  if (isPull(issue)) {
    emit(hub, `pull_request.${action}`, sender, {
      number: issue.number,
      pull_request: pullJson(hub, issue),
      ...fields,
    });
  } else {
    emit(hub, `issues.${action as ActionOf<"issues">}`, sender, { issue: issueJson(hub, issue), ...fields });
  }
}

export function emitInstallation(hub: Hub, action: ActionOf<"installation">, sender: Account): void {
  const [{ id }, [name]] = [REPOSITORY, hub.names];
  hub.deliver("installation", {
    action,
    installation: installationJson(hub),
    repositories: [{ id, node_id: nodeId("Repository", id), name, full_name: fullName(hub), private: false }],
    requester: null,
    sender: userJson(hub, sender),
  });
}
