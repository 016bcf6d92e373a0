import { z } from "zod";
import { findLabel, labelsNamed, setLabels } from "../actions/issues.ts";
import { paged } from "../http/paging.ts";
import { found, parse, Refusal } from "../http/refusal.ts";
import { actor, type Call, created, NO_CONTENT, ok, pusher, REPO, type Reply, route } from "../http/route.ts";
import { labelJson } from "../json/issues.ts";
import { type Label, sameName } from "../state.ts";
import { ISSUES_OR_PULLS, issueIn } from "./lookup.ts";

const Name = z.string().trim().min(1).max(50);
export const LabelNames = z.array(z.union([Name, z.object({ name: Name }).transform(({ name }) => name)]));
const LabelList = z.union([LabelNames, z.object({ labels: LabelNames.default([]) }).transform(({ labels }) => labels)]);
const NewLabel = z.object({
  name: Name,
  color: z
    .string()
    .regex(/^[0-9a-f]{6}$/i)
    .default("ededed"),
  description: z.string().max(100).nullable().default(null),
});

const ISSUE_LABELS = `${REPO}/issues/{issue_number}/labels`;

function createLabel(call: Call): Reply {
  const { hub } = call;
  pusher(call);
  const label = { id: hub.nextId(), ...parse(NewLabel, call.body) };
  if (findLabel(hub, label.name)) {
    throw new Refusal(422, "Validation Failed", [{ resource: "Label", code: "already_exists", field: "name" }]);
  }
  hub.labels.push(label);
  return created(labelJson(hub, label));
}

function relabel(call: Call, change: (current: Label[]) => Label[]): Reply {
  const issue = issueIn(call);
  setLabels(call.hub, issue, actor(call, "triage"), change(issue.labels));
  return ok(issue.labels.map((label) => labelJson(call.hub, label)));
}

const given = ({ hub, body }: Call): Label[] => labelsNamed(hub, parse(LabelList, body));
const list = (call: Call, labels: Label[]): Reply => paged(call, labels, (label) => labelJson(call.hub, label));

export const labelRoutes = [
  route(`GET ${REPO}/labels`, ISSUES_OR_PULLS, (call) => list(call, call.hub.labels)),
  route(`POST ${REPO}/labels`, ISSUES_OR_PULLS, createLabel),
  route(`GET ${REPO}/labels/{name}`, ISSUES_OR_PULLS, ({ hub, param }) =>
    ok(labelJson(hub, found(findLabel(hub, param("name"))))),
  ),
  route(`GET ${ISSUE_LABELS}`, ISSUES_OR_PULLS, (call) => list(call, issueIn(call).labels)),
  route(`POST ${ISSUE_LABELS}`, ISSUES_OR_PULLS, (call) => relabel(call, (current) => [...current, ...given(call)])),
  route(`PUT ${ISSUE_LABELS}`, ISSUES_OR_PULLS, (call) => relabel(call, () => given(call))),
  route(`DELETE ${ISSUE_LABELS}`, ISSUES_OR_PULLS, (call) => {
    relabel(call, () => []);
    return NO_CONTENT;
  }),
  route(`DELETE ${ISSUE_LABELS}/{name}`, ISSUES_OR_PULLS, (call) =>
    relabel(call, (current) => {
      const label = found(
        current.find(({ name }) => sameName(name, call.param("name"))),
        "Label does not exist",
      );
      return current.filter((other) => other !== label);
    }),
  ),
];
