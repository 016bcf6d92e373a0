import { labelJson } from "../json/issues.ts";
import { type Account, type Hub, type Issue, isPull, type Label, sameName } from "../state.ts";
import { emitChange } from "../webhooks/events.ts";
import { editPost, newPost, touch } from "./posts.ts";

export function newIssue(hub: Hub, user: Account, title: string, body: string): Issue {
  const number = hub.issues.length + 1;
  return {
    ...newPost(hub, user, body),
    number,
    title,
    closed: null,
    stateReason: null,
    gone: null,
    labels: [],
    comments: [],
    events: [],
  };
}

export function recordEvent(hub: Hub, issue: Issue, event: string, actor: Account, details: object = {}): void {
  touch(issue);
  issue.events.push({ id: hub.nextId(), event, actor, createdAt: issue.updatedAt, details });
}

export function editIssue(hub: Hub, issue: Issue, by: Account, edit: { title?: string; body?: string | null }): void {
  const { title = issue.title, body = issue.body } = edit;
  const changes = { ...editPost(issue, body ?? ""), ...(title !== issue.title && { title: { from: issue.title } }) };
  if (changes.title) recordEvent(hub, issue, "renamed", by, { rename: { from: issue.title, to: title } });
  issue.title = title;
  if (changes.title || changes.body) emitChange(hub, issue, "edited", by, { changes });
}

export function closeIssue(hub: Hub, issue: Issue, by: Account, reason = "completed"): void {
  if (issue.closed) return;
  recordEvent(hub, issue, "closed", by);
  issue.closed = { at: issue.updatedAt, by };
  issue.stateReason = isPull(issue) ? null : reason;
  emitChange(hub, issue, "closed", by);
}

export function reopenIssue(hub: Hub, issue: Issue, by: Account): void {
  if (!issue.closed) return;
  recordEvent(hub, issue, "reopened", by);
  issue.closed = null;
  issue.stateReason = isPull(issue) ? null : "reopened";
  emitChange(hub, issue, "reopened", by);
}

export const findLabel = (hub: Hub, name: string): Label | undefined =>
  hub.labels.find((label) => sameName(label.name, name));

/** Using a label that does not exist creates it. */
export function labelsNamed(hub: Hub, names: string[]): Label[] {
  const labels = names.map((name) => {
    const known = findLabel(hub, name);
    if (known) return known;
    const label = { id: hub.nextId(), name, color: "ededed", description: null };
    hub.labels.push(label);
    return label;
  });
  return [...new Set(labels)];
}

export function setLabels(hub: Hub, issue: Issue, by: Account, labels: Label[]): void {
  const before = issue.labels;
  issue.labels = [...new Set(labels)];
  for (const label of before) if (!labels.includes(label)) announceLabel(hub, issue, by, "unlabeled", label);
  for (const label of issue.labels) if (!before.includes(label)) announceLabel(hub, issue, by, "labeled", label);
}

export function announceLabel(
  hub: Hub,
  issue: Issue,
  by: Account,
  action: "labeled" | "unlabeled",
  label: Label,
): void {
  recordEvent(hub, issue, action, by, { label: { name: label.name, color: label.color } });
  emitChange(hub, issue, action, by, { label: labelJson(hub, label) });
}
