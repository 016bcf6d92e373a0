import {
  type Account,
  APP,
  APP_PERMISSIONS,
  appOf,
  type Hub,
  hasRole,
  OWNER,
  type Permissions,
  TEAM,
} from "../state.ts";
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

const eventsFor = ({ statuses }: Permissions): string[] => (statuses ? [...SUBSCRIPTIONS, "status"] : SUBSCRIPTIONS);

export function userJson(hub: Hub, account: Account): object {
  const { id, login, type } = account;
  const url = `${hub.origin}/users/${encodeURIComponent(login)}`;
  return {
    login,
    id,
    node_id: nodeId(type, id),
    avatar_url: `${hub.origin}/avatars/${id}`,
    gravatar_id: "",
    url,
    html_url: type === "Bot" ? `${hub.origin}/apps/${appOf(account).slug}` : `${hub.origin}/${login}`,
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

const teamId = (hub: Hub, slug: string): number => TEAM.id + [...hub.teams.keys()].indexOf(slug);
export const teamUrl = (hub: Hub, slug: string): string =>
  `${hub.origin}/organizations/${OWNER.id}/team/${teamId(hub, slug)}`;

export function teamJson(hub: Hub, slug: string): object {
  const [id, url] = [teamId(hub, slug), teamUrl(hub, slug)];
  return {
    id,
    slug,
    node_id: nodeId("Team", id),
    name: slug,
    description: null,
    type: "organization",
    privacy: "closed",
    permission: "push",
    parent: null,
    url,
    html_url: `${hub.origin}/orgs/${OWNER.login}/teams/${slug}`,
    members_url: `${url}/members{/member}`,
    repositories_url: `${url}/repos`,
  };
}

/** The App that `bot` acts for: by default, the app under test. */
export function appJson(hub: Hub, bot?: Account): object {
  const { id, slug } = appOf(bot);
  return {
    id,
    client_id: bot?.app ? `Iv23li${id}` : APP.clientId,
    slug,
    node_id: nodeId("App", id),
    owner: userJson(hub, OWNER),
    name: slug,
    description: null,
    external_url: hub.origin,
    html_url: `${hub.origin}/apps/${slug}`,
    created_at: hub.createdAt,
    updated_at: hub.createdAt,
    permissions: bot?.app?.permissions ?? APP_PERMISSIONS,
    events: bot?.app ? [] : eventsFor(APP_PERMISSIONS),
  };
}

export const viaAppJson = (hub: Hub, account: Account): object | null =>
  account.type === "Bot" ? appJson(hub, account) : null;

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
    permissions: hub.permissions,
    events: eventsFor(hub.permissions),
    created_at: hub.createdAt,
    updated_at: hub.createdAt,
    single_file_name: null,
    suspended_by: hub.installation === "suspended" ? userJson(hub, OWNER) : null,
    suspended_at: hub.installation === "suspended" ? hub.createdAt : null,
  };
}
