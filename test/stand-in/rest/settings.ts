import { findLabel, setLabels } from "../actions/issues.ts";
import { found } from "../http/refusal.ts";
import { type Call, NO_CONTENT, ok, pusher, REPO, type Reply, route } from "../http/route.ts";
import { fullName } from "../state.ts";
import { ISSUES_OR_PULLS } from "./lookup.ts";

/** The one ruleset, which `rejectRefUpdates` turns on. */
function getRuleset({ hub, caller, param }: Call): Reply {
  found(hub.switches.rejectRefUpdates && param("ruleset_id") === "1" ? hub : undefined);
  return ok({
    id: 1,
    name: "People only",
    target: "branch",
    source_type: "Repository",
    source: fullName(hub),
    enforcement: "active",
    current_user_can_bypass: caller.kind === "person" ? "always" : "never",
  });
}

function deleteLabel(call: Call): Reply {
  const { hub } = call;
  const user = pusher(call);
  const label = found(findLabel(hub, call.param("name")));
  const isOther = (other: unknown): boolean => other !== label;
  for (const issue of hub.issues) setLabels(hub, issue, user, issue.labels.filter(isOther));
  hub.labels = hub.labels.filter(isOther);
  return NO_CONTENT;
}

export const settingsRoutes = [
  route("GET /app/hook/config", { only: "jwt" }, ({ hub }) =>
    ok({ url: hub.webhookUrl, content_type: "json", secret: "********", insecure_ssl: "0" }),
  ),
  route(`GET ${REPO}/rulesets/{ruleset_id}`, "metadata", getRuleset),
  route(`DELETE ${REPO}/labels/{name}`, ISSUES_OR_PULLS, deleteLabel),
];
