import { z } from "zod";
import { timestamp } from "../git/commits.ts";
import { grants, mintInstallationToken, suspended } from "../http/auth.ts";
import { counted, paged } from "../http/paging.ts";
import { found, parse, Refusal } from "../http/refusal.ts";
import { actor, type Call, created, NO_CONTENT, ok, REPO, type Reply, route } from "../http/route.ts";
import { abilitiesJson, appJson, installationJson, profileJson, teamUrl, userJson } from "../json/accounts.ts";
import { repositoryJson } from "../json/repository.ts";
import { APP, findAccount, OWNER, REPOSITORY, type Scope, sameName } from "../state.ts";

const TokenRequest = z.object({
  repository_ids: z.array(z.int()).default([]),
  repositories: z.array(z.string()).default([]),
  permissions: z.record(z.string(), z.enum(["read", "write"])).default({}),
});

function mintToken({ hub, body, param }: Call): Reply {
  if (Number(param("installation_id")) !== APP.installationId || hub.installation === "deleted")
    throw new Refusal(404, "Not Found");
  if (hub.installation === "suspended") throw suspended();
  const { repository_ids: ids, repositories: names, permissions: asked } = parse(TokenRequest, body);
  if (ids.some((id) => id !== REPOSITORY.id) || names.some((name) => !sameName(name, hub.names[0]))) {
    throw new Refusal(
      422,
      "There is at least one repository that does not exist or is not accessible to the parent installation.",
    );
  }
  if (Object.entries(asked).some(([scope, level]) => !grants(hub.permissions, scope as Scope, level))) {
    throw new Refusal(422, "The permissions requested are not granted to this installation.");
  }
  const permissions = Object.keys(asked).length > 0 ? { ...asked, metadata: "read" as const } : hub.permissions;
  const { token, expiresAt } = mintInstallationToken(hub, permissions);
  const repositories = ids.length + names.length > 0 ? [repositoryJson(hub)] : undefined;
  return created({
    token,
    expires_at: timestamp(expiresAt),
    permissions,
    repository_selection: "selected",
    repositories,
  });
}

function readPermission(call: Call): Reply {
  actor(call, "write");
  const login = call.param("username");
  const account = found(findAccount(call.hub, login), `${login} is not a user`);
  const role_name = account.type === "Bot" ? "" : account.role;
  const coarse = { admin: "admin", maintain: "write", write: "write", triage: "read", read: "read", "": "none" };
  const permissions = account.type === "Bot" ? undefined : abilitiesJson(account);
  return ok({
    permission: coarse[role_name],
    role_name,
    user: { ...userJson(call.hub, account), role_name, permissions },
  });
}

function readMembership(call: Call): Reply {
  const { hub, param } = call;
  actor(call);
  const slug = param("team_slug").toLowerCase();
  const members = sameName(param("org"), OWNER.login) ? hub.teams.get(slug) : undefined;
  const { login } = found(members?.find((member) => sameName(member.login, param("username"))));
  return ok({ url: `${teamUrl(hub, slug)}/memberships/${login}`, role: "member", state: "active" });
}

/** Reading a public repository is no explicit access. */
const hasExplicitAccess = (call: Call): boolean => actor(call).role !== "read" && call.hub.installation !== "deleted";

function listUsersRepositories(call: Call): Reply {
  found(hasExplicitAccess(call) && Number(call.param("installation_id")) === APP.installationId ? call : undefined);
  const permissions = abilitiesJson(actor(call));
  return counted(call, "repositories", [call.hub], (hub) => ({ ...repositoryJson(hub), permissions }));
}

export const appRoutes = [
  route("GET /app", { only: "jwt" }, ({ hub }) => ok({ ...appJson(hub), installations_count: 1 })),
  route("GET /app/installations", { only: "jwt" }, (call) =>
    paged(call, call.hub.installation === "deleted" ? [] : [call.hub], installationJson),
  ),
  route(`GET ${REPO}/installation`, { only: "jwt" }, ({ hub }) => ok(installationJson(hub))),
  route("POST /app/installations/{installation_id}/access_tokens", { only: "jwt" }, mintToken),
  route("GET /installation/repositories", { only: "installation" }, (call) =>
    counted(call, "repositories", [call.hub], repositoryJson),
  ),
  route("DELETE /installation/token", { only: "installation" }, ({ hub, caller }) => {
    if (caller.kind === "installation") hub.tokens.delete(caller.token);
    return NO_CONTENT;
  }),
  route("GET /user", { only: "person" }, (call) => ok(profileJson(call.hub, actor(call)))),
  route("GET /user/installations", { only: "person" }, (call) =>
    counted(call, "installations", hasExplicitAccess(call) ? [call.hub] : [], installationJson),
  ),
  route("GET /user/installations/{installation_id}/repositories", { only: "person" }, listUsersRepositories),
  route("GET /users/{username}", "metadata", ({ hub, param }) =>
    ok(profileJson(hub, found(findAccount(hub, param("username"))))),
  ),
  route(`GET ${REPO}`, "metadata", ({ hub, caller }) => {
    const permissions = caller.kind === "person" ? abilitiesJson(caller.account) : undefined;
    return ok({ ...repositoryJson(hub), permissions, network_count: 0, subscribers_count: 0 });
  }),
  route(`GET ${REPO}/collaborators/{username}/permission`, "metadata", readPermission),
  route("GET /orgs/{org}/teams/{team_slug}/memberships/{username}", "members", readMembership),
];
