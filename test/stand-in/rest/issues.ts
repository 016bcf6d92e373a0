import { z } from "zod";
import {
  announceLabel,
  closeIssue,
  editIssue,
  labelsNamed,
  newIssue,
  reopenIssue,
  setLabels,
} from "../actions/issues.ts";
import { Description, Title } from "../actions/posts.ts";
import { reopenPull } from "../actions/pulls.ts";
import { arranged, paged } from "../http/paging.ts";
import { parse } from "../http/refusal.ts";
import { actor, authorOr, type Call, created, ok, REPO, type Reply, route } from "../http/route.ts";
import { renderedJson } from "../json/html.ts";
import { issueEventJson, issueJson } from "../json/issues.ts";
import { hasRole, isPull, sameName } from "../state.ts";
import { emitChange } from "../webhooks/events.ts";
import { LabelNames } from "./labels.ts";
import { ISSUES_OR_PULLS, inState, issueIn } from "./lookup.ts";

const NewIssue = z.object({ title: Title, body: Description.nullish(), labels: LabelNames.optional() });
const IssueEdit = NewIssue.partial().extend({
  state: z.enum(["open", "closed"]).optional(),
  state_reason: z.enum(["completed", "not_planned", "duplicate", "reopened"]).nullish(),
});

function createIssue(call: Call): Reply {
  const { hub } = call;
  const user = actor(call);
  const { title, body, labels = [] } = parse(NewIssue, call.body);
  const issue = newIssue(hub, user, title, body ?? "");
  // GitHub drops the labels, without a word, of someone who may not set them.
  if (hasRole(user, "triage")) issue.labels = labelsNamed(hub, labels);
  hub.issues.push(issue);
  emitChange(hub, issue, "opened", user);
  for (const label of issue.labels) announceLabel(hub, issue, user, "labeled", label);
  return created(issueJson(hub, issue));
}

async function updateIssue(call: Call): Promise<Reply> {
  const { hub } = call;
  const issue = issueIn(call);
  const edit = parse(IssueEdit, call.body);
  const user = authorOr(call, issue.user, edit.title === undefined && edit.body === undefined ? "triage" : "write");
  if (edit.state === "open") await (isPull(issue) ? reopenPull(hub, issue, user) : reopenIssue(hub, issue, user));
  editIssue(hub, issue, user, edit);
  if (edit.labels && hasRole(user, "triage")) setLabels(hub, issue, user, labelsNamed(hub, edit.labels));
  if (edit.state === "closed") closeIssue(hub, issue, user, edit.state_reason ?? undefined);
  return ok(issueJson(hub, issue));
}

/** Pull requests are listed too. */
function listIssues(call: Call): Reply {
  const names = call.query("labels")?.split(",").filter(Boolean) ?? [];
  const issues = inState(call, call.hub.issues)
    .filter(({ labels }) => names.every((name) => labels.some((label) => sameName(label.name, name.trim()))))
    .filter(({ user }) => sameName(user.login, call.query("creator") ?? user.login));
  return paged(call, arranged(call, issues, "desc"), (issue) => issueJson(call.hub, issue));
}

export const issueRoutes = [
  route(`POST ${REPO}/issues`, "issues", createIssue),
  route(`GET ${REPO}/issues`, "issues", listIssues),
  route(`GET ${REPO}/issues/{issue_number}`, "issues", (call) => {
    const issue = issueIn(call);
    return ok({ ...issueJson(call.hub, issue), ...renderedJson(call, issue) });
  }),
  route(`PATCH ${REPO}/issues/{issue_number}`, ISSUES_OR_PULLS, updateIssue),
  route(`GET ${REPO}/issues/{issue_number}/events`, ISSUES_OR_PULLS, (call) =>
    paged(call, issueIn(call).events, (event) => issueEventJson(call.hub, event)),
  ),
];
