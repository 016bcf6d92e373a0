import { type Account, APP, APP_PERMISSIONS, BOT, type Hub, hasRole, OWNER, TEAM } from "../state.ts";
import { nodeId } from "./links.ts";

const SUBSCRIPTIONS = [
  "check_run",
  "check_suite",
  "create",
  "delete",
  "issue_comment",
  "issues",
  "merge_group",
  "pull_request",
  "pull_request_review",
  "pull_request_review_comment",
  "push",
  "repository",
];

export function userJson(hub: Hub, { id, login, type }: Account): object {
  const url = `${hub.origin}/users/${encodeURIComponent(login)}`;
  return {
    login,
    id,
    node_id: nodeId(type, id),
    avatar_url: `${hub.origin}/avatars/${id}`,
    gravatar_id: "",
    url,
    html_url: type === "Bot" ? `${hub.origin}/apps/${APP.slug}` : `${hub.origin}/${login}`,
    followers_url: `${url}/followers`,
    following_url: `${url}/following{/other_user}`,
    gists_url: `${url}/gists{/gist_id}`,
    starred_url: `${url}/starred{/owner}{/repo}`,
    subscriptions_url: `${url}/subscriptions`,
    organizations_url: `${url}/orgs`,
    repos_url: `${url}/repos`,
    events_url: `${url}/events{/privacy}`,
    received_events_url: `${url}/received_events`,
    type,
    user_view_type: "public",
    site_admin: false,
  };
}

export function profileJson(hub: Hub, account: Account): object {
  return {
    ...userJson(hub, account),
    ...{ name: null, company: null, blog: "", location: null, email: null, hireable: null, bio: null },
    ...{ public_repos: 0, public_gists: 0, followers: 0, following: 0 },
    created_at: hub.createdAt,
    updated_at: hub.createdAt,
  };
}

/** Says nothing about permission: the reviewer's membership is private, and no change of role shows here. */
export function associationOf({ login }: Account): string {
  return { maintainer: "MEMBER", reviewer: "CONTRIBUTOR" }[login] ?? "NONE";
}

export function noReplyEmail({ id, login }: Account): string {
  return `${id}+${login}@users.noreply.github.com`;
}

export function abilitiesJson(account: Account): object {
  const has = hasRole.bind(null, account);
  return { admin: has("admin"), maintain: has("maintain"), push: has("write"), triage: has("triage"), pull: true };
}

export function organizationJson(hub: Hub): object {
  const url = `${hub.origin}/orgs/${OWNER.login}`;
  return {
    login: OWNER.login,
    id: OWNER.id,
    node_id: nodeId(OWNER.type, OWNER.id),
    url,
    ...Object.fromEntries(["repos", "events", "hooks", "issues"].map((name) => [`${name}_url`, `${url}/${name}`])),
    members_url: `${url}/members{/member}`,
    public_members_url: `${url}/public_members{/member}`,
    avatar_url: `${hub.origin}/avatars/${OWNER.id}`,
    description: null,
  };
}

export function teamJson(hub: Hub): object {
  const url = `${hub.origin}/organizations/${OWNER.id}/team/${TEAM.id}`;
  return {
    ...TEAM,
    node_id: nodeId("Team", TEAM.id),
    name: TEAM.slug,
    description: null,
    type: "organization",
    privacy: "closed",
    permission: "push",
    parent: null,
    url,
    html_url: `${hub.origin}/orgs/${OWNER.login}/teams/${TEAM.slug}`,
    members_url: `${url}/members{/member}`,
    repositories_url: `${url}/repos`,
  };
}

export function appJson(hub: Hub): object {
  return {
    id: APP.id,
    client_id: APP.clientId,
    slug: APP.slug,
    node_id: nodeId("App", APP.id),
    owner: userJson(hub, OWNER),
    name: APP.slug,
    description: null,
    external_url: hub.origin,
    html_url: `${hub.origin}/apps/${APP.slug}`,
    created_at: hub.createdAt,
    updated_at: hub.createdAt,
    permissions: APP_PERMISSIONS,
    events: SUBSCRIPTIONS,
  };
}

export const viaAppJson = (hub: Hub, account: Account): object | null => (account === BOT ? appJson(hub) : null);

export function installationJson(hub: Hub): object {
  return {
    id: APP.installationId,
    account: userJson(hub, OWNER),
    repository_selection: "selected",
    access_tokens_url: `${hub.origin}/app/installations/${APP.installationId}/access_tokens`,
    repositories_url: `${hub.origin}/installation/repositories`,
    html_url: `${hub.origin}/organizations/${OWNER.login}/settings/installations/${APP.installationId}`,
    app_id: APP.id,
    app_slug: APP.slug,
    target_id: OWNER.id,
    target_type: OWNER.type,
    permissions: APP_PERMISSIONS,
    events: SUBSCRIPTIONS,
    created_at: hub.createdAt,
    updated_at: hub.createdAt,
    single_file_name: null,
    suspended_by: hub.installation === "suspended" ? userJson(hub, OWNER) : null,
    suspended_at: hub.installation === "suspended" ? hub.createdAt : null,
  };
}
